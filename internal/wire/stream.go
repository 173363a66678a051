package wire

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/rest"
)

const readingBody = "reading the request body"

// stream is a streamed body whose length is known.
type stream struct {
	size   int64
	parts  []part
	spools []*spool
	// passing reports a part that is too long to keep, and so cannot be sent twice.
	passing bool
	feeder  feeder
}

// part is one of the readers that make up a stream.
type part struct {
	size int64
	open func() (io.Reader, error) // from its start
}

// measure finds the length of the body, for which it may have to read it. A reader may be silent for timeout.
func (s *stream) measure(callCtx context.Context, given pipeline.Streams, timeout time.Duration) error {
	ctx, cancel := context.WithCancelCause(callCtx)
	defer cancel(nil)
	watch := watch(timeout, nil, cancel)
	defer watch.stop()
	for _, content := range given {
		p, err := s.partOf(ctx, content, len(given) > 1, watch)
		if err == nil && content.Size > 0 && p.size != content.Size {
			err = sizeError(content.Size, p.size)
		}
		if err != nil {
			return callerError{readingBody, causeOf(callCtx, ctx, err)}
		}
		s.parts, s.size = append(s.parts, p), s.size+p.size
	}
	return nil
}

func (s *stream) partOf(ctx context.Context, content rest.Stream, inForm bool, watch *watcher) (part, error) {
	if p, err := seekable(content.Reader); p.size > 0 || err != nil {
		return p, err
	}
	if sized, ok := content.Reader.(interface{ Len() int }); ok {
		return s.passOn(content.Reader, int64(sized.Len())), nil
	}
	// PHP discards a form's file that ends early. Any other body it would take as it came, so its Size is checked first.
	if inForm && content.Size > inMemory {
		return s.passOn(content.Reader, content.Size), nil
	}
	if content.Size > 0 {
		content.Reader = &exact{Reader: content.Reader, size: content.Size}
	}
	held := new(spool)
	s.spools = append(s.spools, held)
	if err := held.fill(ctx, content.Reader, watch); err != nil {
		return part{}, err
	}
	return part{held.size, func() (io.Reader, error) { return held.open(), nil }}, nil
}

// seekable leaves content where it was. Its size is 0 for a pipe, and for the files of /proc and of devices.
func seekable(content io.Reader) (p part, err error) {
	seeker, ok := content.(io.Seeker)
	if !ok {
		return p, nil
	}
	start, err := seeker.Seek(0, io.SeekCurrent)
	if err != nil {
		return p, nil
	}
	end, err := seeker.Seek(0, io.SeekEnd)
	if err != nil {
		return p, nil
	}
	p = part{max(end-start, 0), func() (io.Reader, error) {
		_, err := seeker.Seek(start, io.SeekStart)
		return content, err
	}}
	_, err = p.open()
	return p, err
}

var errSpent = errors.New("too much of the request body has been read to send it again")

// passOn returns a part that is read as it is sent. It keeps its first bytes, since
// a server that turns a request away does so before it has taken much of it.
func (s *stream) passOn(content io.Reader, size int64) part {
	s.passing = s.passing || size > headSize
	kept := new(head)
	return part{size, func() (io.Reader, error) {
		if kept.overflowed {
			return nil, errSpent
		}
		return io.MultiReader(bytes.NewReader(kept.data), io.TeeReader(content, kept)), nil
	}}
}

const headSize = 2 * inMemory

type head struct {
	data       []byte
	overflowed bool
}

func (h *head) Write(p []byte) (int, error) {
	if h.overflowed = h.overflowed || len(h.data)+len(p) > headSize; h.overflowed {
		h.data = nil
	} else {
		h.data = append(h.data, p...)
	}
	return len(p), nil
}

// open returns the body from its start. The reader that it returned before must no longer be in use.
func (s *stream) open() (io.Reader, error) {
	readers := make([]io.Reader, len(s.parts))
	for i, p := range s.parts {
		content, err := p.open()
		if err != nil {
			return nil, callerError{readingBody, err}
		}
		readers[i] = &exact{Reader: content, size: p.size}
	}
	return io.MultiReader(readers...), nil
}

func (s *stream) close() {
	for _, held := range s.spools {
		held.close()
	}
}

// exact fails unless its reader has size bytes. It holds the last of them back until
// it has seen the end, so that no server gets a request that looks complete.
type exact struct {
	io.Reader
	size, read int64
}

func (e *exact) Read(p []byte) (int, error) {
	n, err := e.Reader.Read(p)
	if e.read += int64(n); e.read == e.size && err == nil {
		var more int
		more, err = io.ReadFull(e.Reader, make([]byte, 1))
		e.read += int64(more)
	}
	switch {
	case e.read > e.size, err == io.EOF && e.read < e.size:
		return 0, sizeError(e.size, e.read)
	case err != nil && err != io.EOF:
		return 0, err
	}
	return n, err
}

func sizeError(stated, found int64) error {
	if found > stated {
		return fmt.Errorf("it is longer than its Size of %d bytes", stated)
	}
	return fmt.Errorf("it has %d bytes, fewer than its Size of %d", found, stated)
}
