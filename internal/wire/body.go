package wire

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

// watcher holds a try's timeout and passes on its progress.
type watcher struct {
	timeout time.Duration
	timer   *time.Timer // nil without a timeout
	report  func(rest.Progress)

	mu      sync.Mutex // the transport reads a request's body on a goroutine of its own
	stopped bool
}

// moved reports progress. A transfer that may take any time also gets its timeout anew.
func (w *watcher) moved(progress rest.Progress, extend bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stopped {
		return
	}
	if w.report != nil {
		w.report(progress)
	}
	if extend && w.timer != nil {
		w.timer.Reset(w.timeout)
	}
}

func (w *watcher) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stopped = true
	if w.timer != nil {
		w.timer.Stop()
	}
}

type watchedReader struct {
	io.ReadCloser
	watch    *watcher
	progress rest.Progress
	extend   bool
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	if n > 0 {
		r.progress.Bytes += int64(n)
		r.watch.moved(r.progress, r.extend)
	}
	return n, err
}

// slowToSend is the size from which a body in memory counts as an upload.
const slowToSend = 64 << 10

func attachBody(out *http.Request, body any, watch *watcher) {
	upload := func(content io.ReadCloser, size int64) io.ReadCloser {
		return &watchedReader{ReadCloser: content, watch: watch, progress: rest.Progress{Upload: true, Total: size}, extend: true}
	}
	switch body := body.(type) {
	case rest.Bytes:
		if len(body.Data) == 0 {
			return
		}
		out.ContentLength = int64(len(body.Data))
		// net/http uses this to move to another connection when nothing was sent on the first.
		out.GetBody = func() (io.ReadCloser, error) {
			content := io.NopCloser(bytes.NewReader(body.Data))
			if watch.report == nil && len(body.Data) < slowToSend {
				return content, nil
			}
			return upload(content, int64(len(body.Data))), nil
		}
		out.Body, _ = out.GetBody()
	case rest.Stream:
		if body.Size != 0 {
			out.ContentLength, out.Body = body.Size, upload(interruptible(out.Context(), body), body.Size)
		}
	}
}

// interruptible reads a stream through a pipe, because net/http waits for
// a body's Read to return even after the request's context has ended.
func interruptible(ctx context.Context, stream rest.Stream) io.ReadCloser {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { _ = reader.CloseWithError(ctx.Err()) })
	return &lazyPipe{PipeReader: reader, fill: sync.OnceFunc(func() {
		go func() {
			// The wrapper hides WriteTo, which would hand over a whole buffer before any progress is told.
			_, err := io.Copy(writer, struct{ io.Reader }{stream.Reader})
			if err != nil {
				err = fmt.Errorf("reading the request body: %w", err)
			}
			_ = writer.CloseWithError(err)
		}()
	})}
}

// lazyPipe leaves the stream untouched unless there is a connection to send it on.
type lazyPipe struct {
	*io.PipeReader
	fill func()
}

func (p *lazyPipe) Read(b []byte) (int, error) {
	p.fill()
	return p.PipeReader.Read(b)
}

// receive returns the reply's body, or streams it to the request's Output.
func (x *exchange) receive(raw *http.Response, watch *watcher) ([]byte, error) {
	defer raw.Body.Close()
	// A page with status 200 is a login form or a challenge, not the file.
	streamed := x.req.Output != nil && reply.IsSuccess(raw.StatusCode) &&
		(!reply.Labelled(raw.Header, "html") || strings.Contains(x.req.Header.Get("Accept"), "text/html"))
	var content io.Reader = raw.Body
	if streamed || watch.report != nil {
		content = &watchedReader{ReadCloser: raw.Body, watch: watch, progress: rest.Progress{Total: raw.ContentLength}, extend: streamed}
	}
	if streamed {
		return x.stream(raw, content)
	}
	if raw.ContentLength > x.MaxResponseBytes && x.req.Method != http.MethodHead {
		return nil, x.tooLarge()
	}
	body, err := x.readAll(content)
	if err == nil && x.req.Output != nil && reply.IsSuccess(raw.StatusCode) {
		// A PHP warning leaves any reply labelled as a page.
		if kind := reply.Classify(raw.StatusCode, raw.Header, body, reply.Whole).Kind; kind != reply.HTML && kind != reply.Refusal {
			_, err = output{x}.Write(body)
			return nil, err
		}
	}
	return body, err
}

// stream copies a reply to the request's Output, unless it is a WordPress error sent with status 200.
func (x *exchange) stream(raw *http.Response, content io.Reader) ([]byte, error) {
	buffered := bufio.NewReader(content)
	head, err := buffered.Peek(1)
	if err == nil {
		head, _ = buffered.Peek(buffered.Buffered())
	}
	if bytes.HasPrefix(head, []byte(`{"code"`)) && reply.Labelled(raw.Header, "json") {
		if head, err = buffered.Peek(buffered.Size()); errors.Is(err, io.EOF) && reply.Classify(raw.StatusCode, raw.Header, head, reply.Whole).Kind == reply.Refusal {
			return head, nil
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	_, err = io.Copy(output{x}, struct{ io.Reader }{buffered})
	return nil, err
}

// output ends the retries at the first byte that is offered to the caller's writer.
type output struct{ x *exchange }

func (o output) Write(p []byte) (int, error) {
	o.x.final = true
	n, err := o.x.req.Output.Write(p)
	if err != nil {
		// Not wrapped: a broken pipe here must not look like the site's failure.
		return n, outputError{err}
	}
	return n, nil
}

type outputError struct{ cause error }

func (e outputError) Error() string        { return "writing the reply to Output: " + e.cause.Error() }
func (e outputError) Is(target error) bool { return errors.Is(e.cause, target) }
func (e outputError) As(target any) bool   { return errors.As(e.cause, target) }

type chunk = [32 << 10]byte

var chunks = sync.Pool{New: func() any { return new(chunk) }}

// readAll gathers a reply in pooled chunks, so that it is allocated once, at its size, which PHP does not state.
func (x *exchange) readAll(content io.Reader) ([]byte, error) {
	parts := make([][]byte, 0, 8)
	defer func() {
		for _, part := range parts {
			chunks.Put((*chunk)(part[:cap(part)]))
		}
	}()
	for total := int64(0); ; {
		if len(parts) == 0 || len(parts[len(parts)-1]) == len(chunk{}) {
			parts = append(parts, chunks.Get().(*chunk)[:0])
		}
		last := parts[len(parts)-1]
		n, err := content.Read(last[len(last):cap(last)])
		parts[len(parts)-1] = last[:len(last)+n]
		switch total += int64(n); {
		case total > x.MaxResponseBytes:
			return nil, x.tooLarge()
		case err == io.EOF:
			return bytes.Join(parts, nil), nil
		case err != nil:
			return nil, fmt.Errorf("reading the reply: %w", err)
		}
	}
}

func (x *exchange) tooLarge() error {
	return fmt.Errorf("the reply is %w: over %d bytes (see WithMaxResponseBytes)", rest.ErrTooLarge, x.MaxResponseBytes)
}
