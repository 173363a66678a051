package soak

import (
	"errors"
	"net/http"
	"sync"

	"github.com/wordpress/wordpress/rest"
)

// writeHeader names a write, so that the proxy counts even a request that it never reads.
const writeHeader = "X-Write"

var (
	createLost   = newEvent("create stored, but its caller told that the outcome is unknown")
	updateAtRisk = newEvent("update of unknown outcome that the second writer changed again")
	writeResent  = newHTTP2Event("write stored after a refused stream or a GOAWAY")
)

// write is what became of one call of Create, Update or Trash.
type write struct {
	arrived    int // at the proxy
	expired    int // refused for its token
	turnedAway int // by HTTP/2, with a promise that it did not run
	stored     int
	overtaken  bool // the second writer changed the post after it
	undid      bool // and then it ran again
	promise    check
	told       outcome
}

type outcome int

const (
	notTold outcome = iota
	toldDone
	toldNotRun
	toldUnknown
)

// ledger holds the writes of one round, by name.
type ledger struct {
	mu     sync.Mutex
	writes map[string]write
}

func (l *ledger) update(name string, change func(*write)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.writes == nil {
		l.writes = map[string]write{}
	}
	w := l.writes[name]
	change(&w)
	l.writes[name] = w
}

// record leaves out the reads that are made on a write's behalf, with its headers.
func (l *ledger) record(r *http.Request, change func(*write)) {
	if name := r.Header.Get(writeHeader); name != "" && r.Method != http.MethodGet {
		l.update(name, change)
	}
}

// tell records what the caller was told.
func (l *ledger) tell(name string, promise check, err error) {
	told := toldNotRun
	if err == nil {
		told = toldDone
	} else if errors.Is(err, rest.ErrOutcomeUnknown) {
		told = toldUnknown
	}
	l.update(name, func(w *write) { w.promise, w.told = promise, told })
}

// audit checks and forgets the writes so far. No request may be under way.
func (l *ledger) audit(found *findings) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for name, w := range l.writes {
		isCreate := w.promise == checkCreates
		switch {
		case w.undid:
			found.add(checkEdits, "%s ran again and undid what the second writer had done since", name)
		case w.stored > 1 || isCreate && w.arrived > 1+min(w.expired, 1)+w.turnedAway:
			found.add(w.promise, "%s was sent %d times, refused for its token %d times, turned away %d times and stored %d times",
				name, w.arrived, w.expired, w.turnedAway, w.stored)
		case w.told == toldDone && w.stored == 0:
			found.add(w.promise, "%s succeeded but was not stored", name)
		case w.told == toldNotRun && w.stored == 1:
			found.add(w.promise, "%s was stored, but failed without ErrOutcomeUnknown", name)
		}
		createLost.noteIf(isCreate && w.told == toldUnknown && w.stored == 1)
		updateAtRisk.noteIf(w.told == toldUnknown && w.overtaken)
		writeResent.noteIf(w.turnedAway > 0 && w.stored == 1)
	}
	l.writes = nil
}
