package wire

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"sync"

	"github.com/wordpress/wordpress/rest"
)

// slowToSend is the size from which a body in memory counts as an upload.
const slowToSend = 64 << 10

// attachBody gives out the request's body, always with its length: Apache loses a chunked one on the way to PHP.
// For a stream it returns the only way to get the body anew.
func (x *exchange) attachBody(out *http.Request, watch *watcher) (rewind func() (io.ReadCloser, error), err error) {
	switch body, _ := x.req.Body.(rest.Bytes); {
	case x.stream != nil && x.stream.size > 0:
		rewind = (&upload{ctx: out.Context(), watch: watch, size: x.stream.size, open: x.stream.open, feeder: &x.stream.feeder}).next
		out.ContentLength = x.stream.size
		out.Body, err = rewind()
	case len(body.Data) > 0:
		out.ContentLength = int64(len(body.Data))
		if watch.report == nil && len(body.Data) < slowToSend {
			out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body.Data)), nil }
		} else {
			open := func() (io.Reader, error) { return bytes.NewReader(body.Data), nil }
			out.GetBody = (&upload{ctx: out.Context(), watch: watch, size: out.ContentLength, open: open, feeder: new(feeder)}).next
		}
		out.Body, err = out.GetBody()
	}
	return rewind, err
}

// upload feeds a body to the transport from a goroutine of its own. net/http waits for a body's
// Read to return even after the request's context has ended, and does not survive a panic in it.
type upload struct {
	ctx   context.Context
	watch *watcher
	size  int64
	open  func() (io.Reader, error)
	*feeder
}

// A feeder lets one feed at a time read a body, across all its tries.
type feeder struct {
	turn sync.Mutex
	last *feed
}

// next returns the body from its start, once the feed before it has let go of the caller's reader.
func (u *upload) next() (io.ReadCloser, error) {
	u.turn.Lock()
	defer u.turn.Unlock()
	if u.ctx.Err() != nil {
		return nil, context.Cause(u.ctx) // the body may be the next try's by now
	}
	if u.last != nil {
		_ = u.last.Close()
		select {
		case <-u.last.ended:
		case <-u.ctx.Done():
			return nil, context.Cause(u.ctx)
		}
	}
	content, err := u.open()
	if err != nil {
		return nil, err
	}
	reader, writer := io.Pipe()
	f := &feed{PipeReader: reader, watch: u.watch, ended: make(chan struct{})}
	context.AfterFunc(u.ctx, func() { _ = writer.CloseWithError(context.Cause(u.ctx)) })
	f.start = func() {
		u.watch.background(func() error { return u.copy(writer, content) }, func(err error) {
			_ = writer.CloseWithError(err)
			close(f.ended)
		})
	}
	u.last = f
	return f, nil
}

// copy tells of the last bytes before it hands them over, since the reply may then end the try at any moment.
func (u *upload) copy(w io.Writer, content io.Reader) error {
	buffer := chunks.Get().(*chunk)
	defer chunks.Put(buffer)
	for sent := int64(0); ; {
		n, err := content.Read(buffer[:])
		if n > 0 {
			sent += int64(n)
			u.watch.tell(rest.Progress{Upload: true, Bytes: sent, Total: u.size})
			if _, err := w.Write(buffer[:n]); err != nil {
				return err
			}
		}
		if err == io.EOF {
			return nil
		} else if err != nil {
			return callerError{readingBody, err}
		}
	}
}

// feed leaves the content untouched unless there is a connection to send it on.
type feed struct {
	*io.PipeReader
	watch *watcher
	sent  int64
	start func()
	once  sync.Once
	ended chan struct{}
}

func (f *feed) Read(p []byte) (int, error) {
	f.once.Do(f.start)
	n, err := f.PipeReader.Read(p)
	if n > 0 {
		f.sent += int64(n)
		f.watch.renew(f.sent)
	}
	return n, err
}

func (f *feed) Close() error {
	f.once.Do(func() { close(f.ended) })
	return f.PipeReader.Close()
}
