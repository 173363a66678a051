package noreplay

import (
	"io"
	"net/http"
	"sync"
)

// body is a request's body that notes when it is first read.
type body struct {
	delivery   *delivery
	rewind     func() (io.ReadCloser, error)
	repeatable bool // rewind is the request's GetBody

	mu      sync.Mutex
	content io.ReadCloser
	begun   bool
	closed  bool
}

func (b *body) Read(p []byte) (int, error) {
	content, err := b.begin()
	if err != nil {
		return 0, err
	}
	return content.Read(p)
}

// begin reopens a body that was closed unread, as HTTP/2 does before it moves the request to another connection.
func (b *body) begin() (io.Reader, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed && !b.begun {
		content, err := b.rewind()
		if err != nil {
			return nil, err
		}
		b.content, b.closed = content, false
	}
	b.begun = true
	b.delivery.bodyRead.Store(true)
	return b.content, nil
}

func (b *body) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return nil
	}
	b.closed = true
	return b.content.Close()
}

// GetBody returns req's GetBody, even if a [Sender] further up has withheld it from net/http. It may be nil.
func GetBody(req *http.Request) func() (io.ReadCloser, error) {
	b, ours := req.Body.(*body)
	if !ours || !b.repeatable {
		return req.GetBody
	}
	return func() (io.ReadCloser, error) {
		content, err := b.rewind()
		if err != nil {
			return nil, err
		}
		return &body{content: content, delivery: b.delivery, rewind: b.rewind, repeatable: true}, nil
	}
}

// releasing is a reply's body that ends its delivery's context.
type releasing struct {
	io.ReadCloser
	delivery *delivery
}

func (r *releasing) Close() error {
	defer r.delivery.cancel(nil)
	return r.ReadCloser.Close()
}
