package wire

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"sync"
)

// inMemory is how much of a stream is held without a file.
const inMemory = 1 << 20

// spool holds a stream that had to be read to learn its length.
type spool struct {
	mu       sync.Mutex // a reader that blocks can outlive the call
	size     int64
	head     []byte
	file     *os.File // the rest, or nil
	unlinked bool
	closed   bool
}

// fill returns when ctx ends even if content does not.
func (s *spool) fill(ctx context.Context, content io.Reader, watch *watcher) error {
	done := make(chan error, 1)
	watch.background(func() error {
		_, err := io.Copy(s, &incoming{Reader: content, watch: watch, streamed: true})
		return err
	}, func(err error) { done <- err })
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (s *spool) Write(p []byte) (n int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return 0, os.ErrClosed
	}
	if s.size += int64(len(p)); s.size <= inMemory {
		s.head = append(s.head, p...)
		return len(p), nil
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "wordpress-upload-"); err == nil {
			// Without a name it goes even if the process is killed. Windows allows that only once it is closed.
			s.unlinked = os.Remove(s.file.Name()) == nil
		}
	}
	if err == nil {
		n, err = s.file.Write(p)
	}
	if err != nil {
		return n, fmt.Errorf("holding it in a temporary file to learn its length: %w", err)
	}
	return n, nil
}

// open is for after fill.
func (s *spool) open() io.Reader {
	if s.file == nil {
		return bytes.NewReader(s.head)
	}
	return io.MultiReader(bytes.NewReader(s.head), io.NewSectionReader(s.file, 0, s.size-int64(len(s.head))))
}

func (s *spool) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed = true; s.file != nil {
		_ = s.file.Close()
		if !s.unlinked {
			_ = os.Remove(s.file.Name())
		}
	}
}
