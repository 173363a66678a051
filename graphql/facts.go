package graphql

import (
	"sync"
	"sync/atomic"
)

// maxUnstorable bounds memory when documents are built at run time.
const maxUnstorable = 1000

// siteFacts is what replies have shown about one site. A wrong fact costs requests, never a result.
type siteFacts struct {
	endpoint    atomic.Pointer[string]
	batchLimit  atomic.Int64 // 0 until the site refuses a batch
	noPersisted atomic.Bool

	mu         sync.Mutex
	unstorable map[string]bool // hashes of queries that the site failed to store
}

func (f *siteFacts) mayStore(hash string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return !f.noPersisted.Load() && !f.unstorable[hash]
}

func (f *siteFacts) cannotStore(hash string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.unstorable == nil || len(f.unstorable) >= maxUnstorable {
		f.unstorable = map[string]bool{}
	}
	f.unstorable[hash] = true
}
