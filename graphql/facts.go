package graphql

import (
	"sync"
	"sync/atomic"
	"time"
)

const (
	// factsLifetime lets a long-lived client notice a plugin that was installed or a limit that was raised.
	factsLifetime = time.Hour
	// maxUnstorable bounds memory when documents are built at run time.
	maxUnstorable = 1000
)

// siteFacts is what replies have shown about one site. A wrong fact costs requests, never a result.
type siteFacts struct {
	url     string
	expires time.Time

	endpoint    atomic.Pointer[string]
	batchLimit  atomic.Int64 // 0 until the site refuses a batch
	noPersisted atomic.Bool

	mu         sync.Mutex
	unstorable map[string]bool // hashes of queries that the site failed to store
}

// facts starts afresh when the client has been pointed at another site.
func (s *Service) facts() *siteFacts {
	var url string
	if client, ok := s.client.(interface{ SiteURL() string }); ok {
		url = client.SiteURL()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if now := time.Now(); s.site == nil || s.site.url != url || now.After(s.site.expires) {
		s.site = &siteFacts{url: url, expires: now.Add(factsLifetime), unstorable: map[string]bool{}}
	}
	return s.site
}

func (f *siteFacts) mayStore(hash string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return !f.noPersisted.Load() && !f.unstorable[hash]
}

func (f *siteFacts) cannotStore(hash string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.unstorable) >= maxUnstorable {
		clear(f.unstorable)
	}
	f.unstorable[hash] = true
}
