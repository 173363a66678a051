package rest

import "context"

// prefetcher fetches the requests numbered 0, 1, 2… and hands them over in order,
// keeping up to Request.Parallel of them under way.
type prefetcher[T any] struct {
	ctx     context.Context
	cancel  context.CancelFunc
	client  Doer
	base    *Request
	adjust  func(req *Request, number int)
	started int
	pending []chan prefetched[T]
}

type prefetched[T any] struct {
	page     fetchedPage[T]
	panicked any
}

func newPrefetcher[T any](ctx context.Context, client Doer, base *Request, adjust func(*Request, int)) *prefetcher[T] {
	ctx, cancel := context.WithCancel(ctx)
	return &prefetcher[T]{ctx: ctx, cancel: cancel, client: client, base: base, adjust: adjust}
}

// next returns the next page. Only requests numbered below known are started ahead of need.
func (p *prefetcher[T]) next(known int) fetchedPage[T] {
	for p.base.Parallel > 1 && len(p.pending) < p.base.Parallel && p.started < known {
		req, done := p.request(), make(chan prefetched[T], 1)
		p.pending = append(p.pending, done)
		go func() {
			// A panic in the user's middleware belongs on the user's goroutine.
			result := prefetched[T]{page: fetchedPage[T]{err: context.Canceled}}
			defer func() { result.panicked = recover(); done <- result }()
			result.page = fetchPage[T](p.ctx, p.client, req, true)
		}()
	}
	var page fetchedPage[T]
	if len(p.pending) == 0 {
		page = fetchPage[T](p.ctx, p.client, p.request(), true)
	} else {
		result := <-p.pending[0]
		if p.pending = p.pending[1:]; result.panicked != nil {
			panic(result.panicked)
		}
		page = result.page
		page.early = true
	}
	if p.base.Capture != nil && page.resp != nil {
		*p.base.Capture = page.resp
	}
	return page
}

func (p *prefetcher[T]) request() *Request {
	req := p.base.Clone()
	req.Capture = nil // next sets it, in order
	p.adjust(req, p.started)
	p.started++
	return req
}

// stop cancels the requests under way and waits for them.
func (p *prefetcher[T]) stop() {
	p.cancel()
	for _, done := range p.pending {
		<-done
	}
	p.pending = nil
}
