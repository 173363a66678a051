package soak

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/rest"
)

const (
	blockadeLimit = 4
	shortDeadline = 10 * time.Millisecond
)

// blockade counts the slots of an idle client by filling them with requests that the proxy holds.
// Nothing else can end a wait then, so a call that overlooks its deadline hangs instead of being a little late.
func (s *soak) blockade() {
	configure := func(timeout time.Duration) {
		s.settings.apply(&era{limit: blockadeLimit, user: s.settings.users[0]}, func(b *wordpress.Bootstrapper) {
			withoutStages(b).WithoutAuth().WithRequestDeduplication().WithTimeout(timeout)
		})
	}
	configure(0)
	ctx := context.WithValue(s.life, eraKey{}, s.settings.era.Load())
	get := func(ctx context.Context, route string, opts ...rest.Option) error {
		_, err := s.client.Raw(ctx, rest.Request{Route: route}, opts...)
		return err
	}
	timesOut := func(what string, call func() error) {
		ended := s.clock.finishes(patience, func() {
			if err := call(); !errors.Is(err, context.DeadlineExceeded) {
				s.found.add(checkDeadlines, "a call %s ended with %v, not by its deadline", what, err)
			}
		})
		if !ended {
			s.found.add(checkDeadlines, "a call %s outlasted its deadline", what)
		}
	}
	impatient := func(route string, opts ...rest.Option) func() error {
		return func() error {
			ctx, cancel := context.WithTimeout(ctx, shortDeadline)
			defer cancel()
			return get(ctx, route, opts...)
		}
	}

	// These must give their slots back.
	timesOut("to a stalled site", impatient(stalledRoute, rest.NoCache()))
	timesOut("alone in a shared request", impatient(stalledRoute))

	g := &gate{open: make(chan struct{})}
	s.proxy.gate.Store(g)
	var held sync.WaitGroup
	for i := range 2 * blockadeLimit {
		held.Go(func() { _ = get(ctx, gatedRoute, rest.Param("n", strconv.Itoa(i))) })
	}
	if s.clock.await(patience, func() bool { return g.arrived.Load() >= blockadeLimit }) {
		timesOut("in the queue", impatient(stalledRoute, rest.NoCache()))
		timesOut("sharing another's request", impatient(gatedRoute, rest.Param("n", "0")))
		timesOut("waiting for a login", impatient(stalledRoute, rest.As(renewedWhenRefused("newcomer"))))
		configure(shortDeadline)
		timesOut("bounded only by WithTimeout", func() error { return get(ctx, stalledRoute) })
	}
	switch n := g.arrived.Load(); {
	case n < blockadeLimit:
		s.found.add(checkSlots, "an idle client has %d of its %d slots", n, blockadeLimit)
	case n > blockadeLimit:
		s.found.add(checkLimit, "the proxy holds %d requests, under a limit of %d", n, blockadeLimit)
	}
	close(g.open)
	if !s.clock.finishes(patience, held.Wait) {
		s.found.add(checkSlots, "queued calls got no slot when the requests before them had ended")
	}
}
