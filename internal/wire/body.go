package wire

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

// receive returns the reply's body, or streams it to the request's Output.
func (x *exchange) receive(raw *http.Response, watch *watcher) ([]byte, error) {
	defer raw.Body.Close()
	if x.req.Output != nil {
		return x.receiveOutput(raw, watch)
	}
	return x.readAll(raw, watched(raw, watch, false), watch)
}

func watched(raw *http.Response, watch *watcher, streamed bool) io.Reader {
	if !streamed && watch.report == nil {
		return raw.Body
	}
	return &incoming{Reader: raw.Body, watch: watch, progress: rest.Progress{Total: raw.ContentLength}, streamed: streamed}
}

func (x *exchange) receiveOutput(raw *http.Response, watch *watcher) ([]byte, error) {
	wanted := reply.IsSuccess(raw.StatusCode) &&
		(raw.StatusCode != http.StatusAccepted || x.req.Method != http.MethodGet) // "come back later", or a firewall's challenge
	if wanted && isPart(raw) && x.req.Header.Get("Range") == "" {
		return nil, fmt.Errorf("the server sent only a part (status 206, %q): %w", raw.Header.Get("Content-Range"), io.ErrUnexpectedEOF)
	}
	// A page with status 200 is a login form or a challenge, not the file.
	streamed := wanted && (!reply.Labelled(raw.Header, "html") || strings.Contains(x.req.Header.Get("Accept"), "text/html"))
	content, err := x.decoded(raw, watched(raw, watch, streamed), streamed)
	if err != nil {
		return nil, err
	}
	if streamed {
		return x.copyOut(raw, content, watch)
	}
	body, err := x.readAll(raw, content, watch)
	if err == nil && wanted {
		// A PHP warning leaves any reply labelled as a page.
		if kind := reply.Classify(raw.StatusCode, raw.Header, body, reply.Whole).Kind; kind != reply.HTML && kind != reply.Refusal && kind != reply.Empty {
			_, err = output{x, watch}.Write(body)
			return nil, err
		}
	}
	return body, err
}

func isPart(raw *http.Response) bool {
	if raw.StatusCode != http.StatusPartialContent {
		return false
	}
	var last, size int64
	_, err := fmt.Sscanf(raw.Header.Get("Content-Range"), "bytes 0-%d/%d", &last, &size)
	return err != nil || last != size-1
}

// incoming tells a watcher of the bytes that arrive.
type incoming struct {
	io.Reader
	watch    *watcher
	progress rest.Progress
	streamed bool
}

func (d *incoming) Read(p []byte) (int, error) {
	n, err := d.Reader.Read(p)
	if n > 0 {
		if d.streamed {
			d.watch.renew(0)
		}
		d.progress.Bytes += int64(n)
		d.watch.tell(d.progress)
	}
	return n, err
}

// decoded undoes the compression of a reply that was asked for without any. Object stores keep text files
// compressed and say so in Content-Encoding, but they and Apache say the same of a .gz, which must stay as it is.
func (x *exchange) decoded(raw *http.Response, content io.Reader, isFile bool) (io.Reader, error) {
	switch encoding := strings.ToLower(raw.Header.Get("Content-Encoding")); encoding {
	case "gzip", "x-gzip":
		if x.req.Method == http.MethodHead || raw.ContentLength == 0 ||
			isFile && (isPart(raw) || reply.Labelled(raw.Header, "gzip") || x.isNamed(raw, ".gz", ".tgz", ".svgz")) {
			return content, nil
		}
		return gunzip(content)
	case "br", "zstd", "deflate", "compress":
		if isFile && !x.isNamed(raw, ".br", ".zst", ".z") {
			return nil, fmt.Errorf("the server sent the file compressed with %s, which the client did not ask for and cannot undo", encoding)
		}
	}
	return content, nil
}

// isNamed reports whether a file's address, or the name that it comes under, has one of these extensions.
func (x *exchange) isNamed(raw *http.Response, extensions ...string) bool {
	_, params, _ := mime.ParseMediaType(raw.Header.Get("Content-Disposition")) // most files have none
	return slices.Contains(extensions, strings.ToLower(path.Ext(x.intended.URL.Path))) ||
		slices.Contains(extensions, strings.ToLower(path.Ext(params["filename"])))
}

func gunzip(content io.Reader) (io.Reader, error) {
	unpacked, err := gzip.NewReader(content)
	if err != nil {
		return nil, fmt.Errorf("reading the compressed reply: %w", err)
	}
	return unpacked, nil
}

// copyOut copies a reply to the request's Output, unless it is a WordPress error sent with status 200.
func (x *exchange) copyOut(raw *http.Response, content io.Reader, watch *watcher) ([]byte, error) {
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
	_, err = io.Copy(output{x, watch}, struct{ io.Reader }{buffered})
	return nil, err
}

// output ends the retries at the first byte that is offered to the caller's writer.
type output struct {
	x     *exchange
	watch *watcher
}

func (o output) Write(p []byte) (n int, err error) {
	o.x.final = true
	o.watch.aside(func() { n, err = o.x.req.Output.Write(p) })
	if err != nil {
		return n, callerError{"writing the reply to Output", err}
	}
	return n, nil
}

type chunk = [32 << 10]byte

var chunks = sync.Pool{New: func() any { return new(chunk) }}

// readAll gathers a reply in pooled chunks, so that it is allocated once, at its size, which PHP does not state.
func (x *exchange) readAll(raw *http.Response, content io.Reader, watch *watcher) ([]byte, error) {
	if raw.ContentLength > x.MaxResponseBytes && x.req.Method != http.MethodHead {
		return nil, x.tooLarge()
	}
	parts := make([][]byte, 0, 2)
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
		watch.earn(n)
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
