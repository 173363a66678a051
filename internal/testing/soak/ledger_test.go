package soak

import "sync"

// createHeader repeats a create's slug, so that the proxy counts even a request that it never reads.
const createHeader = "X-Create"

var createLost = newEvent("create stored, but its caller told that the outcome is unknown")

// create is what became of one call of Create.
type create struct {
	arrived int // at the proxy
	expired int // refused for its token, which is the one reason to send it again
	stored  int
	told    outcome
}

type outcome int

const (
	notTold outcome = iota
	toldCreated
	toldNotRun
	toldUnknown
)

// ledger holds the creates of one round, by slug.
type ledger struct {
	mu      sync.Mutex
	creates map[string]create
}

func (l *ledger) update(slug string, change func(*create)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.creates == nil {
		l.creates = map[string]create{}
	}
	c := l.creates[slug]
	change(&c)
	l.creates[slug] = c
}

// audit checks and forgets the creates so far. No request may be under way.
func (l *ledger) audit(found *findings) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for slug, c := range l.creates {
		switch {
		case c.stored > 1 || c.arrived > 1+min(c.expired, 1):
			found.add(checkCreates, "%s was sent %d times, refused for its token %d times and stored %d times", slug, c.arrived, c.expired, c.stored)
		case c.told == toldCreated && c.stored == 0:
			found.add(checkCreates, "%s succeeded but was not stored", slug)
		case c.told == toldNotRun && c.stored == 1:
			found.add(checkCreates, "%s was stored, but failed without ErrOutcomeUnknown", slug)
		}
		createLost.noteIf(c.told == toldUnknown && c.stored == 1)
	}
	l.creates = nil
}
