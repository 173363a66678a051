package soak

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// An event is a fault or a feature without which a run proves too little.
type event struct {
	name      string
	http2Only bool
	count     atomic.Int64
}

// events is filled before the test begins.
var events []*event

func newEvent(name string) *event {
	e := &event{name: name}
	events = append(events, e)
	return e
}

func newHTTP2Event(name string) *event {
	e := newEvent(name)
	e.http2Only = true
	return e
}

func (e *event) occursIn(p protocol) bool { return p == secureHTTP2 || !e.http2Only }

func (e *event) note() { e.count.Add(1) }

func (e *event) noteIf(happened bool) {
	if happened {
		e.note()
	}
}

func missingEvents(p protocol) (names []string) {
	for _, e := range events {
		if e.occursIn(p) && e.count.Load() == 0 {
			names = append(names, e.name)
		}
	}
	return names
}

func eventTable(p protocol) string {
	var table strings.Builder
	for _, e := range events {
		if e.occursIn(p) {
			fmt.Fprintf(&table, "\n%8d  %s", e.count.Load(), e.name)
		}
	}
	return table.String()
}

// A check is one of the client's promises, under its name in docs/reliability.md.
type check string

const (
	checkCreates    check = "creates"
	checkUpdates    check = "updates"
	checkEdits      check = "edits"
	checkVisitors   check = "visitors"
	checkPrivacy    check = "privacy"
	checkWalks      check = "walks"
	checkReplies    check = "replies"
	checkFreshness  check = "freshness"
	checkLimit      check = "limit"
	checkDeadlines  check = "deadlines"
	checkGoroutines check = "goroutines"
	checkSlots      check = "slots"
	checkHeap       check = "heap"
)

// findings keeps the first breach of each check and counts the rest. Unlike a
// testing.T, it can be told of one by a goroutine that outlives the test.
type findings struct {
	mu       sync.Mutex
	breaches map[check]breach
}

type breach struct {
	first string
	count int
}

func (f *findings) add(c check, format string, args ...any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	b := f.breaches[c]
	if b.count++; b.count == 1 {
		b.first = fmt.Sprintf(format, args...)
	}
	f.breaches[c] = b
}

func (f *findings) none() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.breaches) == 0
}

func (f *findings) report(t *testing.T) {
	t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, c := range slices.Sorted(maps.Keys(f.breaches)) {
		t.Errorf("check %q failed (%d in all), first: %s", c, f.breaches[c].count, f.breaches[c].first)
	}
}
