package cache

import (
	"context"
	"math"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/maypok86/otter/v2"
)

const defaultMaxBytes = 64 << 20

// NewMemoryStore returns a store of at most maxBytes, or 64 MiB if that is not positive. A client makes
// its own; use this one to put many clients under one bound. It holds no goroutine and needs no closing.
func NewMemoryStore(maxBytes int64) Store {
	if maxBytes <= 0 {
		maxBytes = defaultMaxBytes
	}
	return &memoryStore{maxBytes: maxBytes, invalidated: map[string]generation{}}
}

type memoryStore struct {
	maxBytes int64
	create   sync.Once
	entries  atomic.Pointer[otter.Cache[string, *Entry]] // made on first use, to keep idle clients small

	// Generations live outside otter, which may refuse or evict anything.
	mu          sync.RWMutex
	latest      uint64
	invalidated map[string]generation
}

// generation numbers grow across all scopes, so the greatest of several stands for them all.
type generation struct {
	number uint64
	text   string
}

func (m *memoryStore) Get(_ context.Context, lookup Lookup) (Found, error) {
	current := generation{text: "0"}
	m.mu.RLock()
	for _, scope := range lookup.Scopes {
		if g := m.invalidated[scope]; g.number > current.number {
			current = g
		}
	}
	m.mu.RUnlock()
	found := Found{Generation: current.text}
	if entries := m.entries.Load(); entries != nil {
		found.Entry, _ = entries.GetIfPresent(lookup.Key)
	}
	return found, nil
}

func (m *memoryStore) Set(_ context.Context, key string, entry *Entry) error {
	m.create.Do(func() {
		// Otter's own expiry and executor would each cost a goroutine.
		m.entries.Store(otter.Must(&otter.Options[string, *Entry]{
			MaximumWeight: uint64(m.maxBytes),
			Weigher:       weigh,
			Executor:      func(task func()) { task() },
		}))
	})
	m.entries.Load().Set(key, entry)
	return nil
}

func (m *memoryStore) Invalidate(_ context.Context, scopes []string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.latest++
	for _, scope := range scopes {
		m.invalidated[scope] = generation{m.latest, strconv.FormatUint(m.latest, 10)}
	}
	return nil
}

func weigh(key string, entry *Entry) uint32 {
	const perEntry, perHeader = 512, 80 // structs, maps and otter's node
	size := perEntry + len(key) + len(entry.Body)
	for name, values := range entry.Header {
		size += perHeader + len(name)
		for _, value := range values {
			size += len(value)
		}
	}
	return uint32(min(int64(size), math.MaxUint32))
}
