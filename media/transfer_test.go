package media_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/rest"
)

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

// slowLink is a site that takes and gives a kilobyte after each pause.
type slowLink struct{ pause time.Duration }

const slowSize = 20 << 10

func (l slowLink) RoundTrip(r *http.Request) (*http.Response, error) {
	resp := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Request: r, Body: io.NopCloser(strings.NewReader(index))}
	switch {
	case r.Method == http.MethodPost:
		defer r.Body.Close()
		if _, err := io.Copy(io.Discard, l.throttle(r.Context(), r.Body)); err != nil {
			return nil, err
		}
		resp.Body = io.NopCloser(strings.NewReader(`{"id":7}`))
	case r.URL.Path == "/film.mp4":
		resp.ContentLength, resp.Body = slowSize, io.NopCloser(l.throttle(r.Context(), io.LimitReader(zeros{}, slowSize)))
	}
	return resp, nil
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func (l slowLink) throttle(ctx context.Context, content io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		select {
		case <-time.After(l.pause):
			return content.Read(p[:min(len(p), 1<<10)])
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	})
}

func upload(ctx context.Context, library *media.Service, size int64, opts ...rest.Option) error {
	_, err := library.Upload(ctx, media.File{Name: "film.mp4", Reader: io.LimitReader(zeros{}, size), Size: size}, media.Input{}, opts...)
	return err
}

func download(ctx context.Context, library *media.Service, size int64, opts ...rest.Option) error {
	written, err := library.DownloadURL(ctx, "/film.mp4", io.Discard, opts...)
	if err == nil && written != size {
		return io.ErrUnexpectedEOF
	}
	return err
}

var transfers = map[string]func(context.Context, *media.Service, int64, ...rest.Option) error{"upload": upload, "download": download}

func TestThePerTryTimeoutEndsOnlyATransferThatStalls(t *testing.T) {
	const timeout = 30 * time.Second // the client's default
	for name, transfer := range transfers {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var last rest.Progress
				began := time.Now()
				err := transfer(t.Context(), connect(t, "https://example.test", slowLink{timeout / 3}), slowSize, rest.OnProgress(func(p rest.Progress) {
					if p.Upload == (name == "upload") {
						last = p
					}
				}))
				if took := time.Since(began); err != nil || took < 5*timeout || last.Bytes < slowSize || last.Bytes != last.Total {
					t.Errorf("a slow transfer gave %v after %v, at %+v", err, took, last)
				}

				err = transfer(t.Context(), connect(t, "https://example.test", slowLink{2 * timeout}), slowSize)
				if !errors.Is(err, context.DeadlineExceeded) {
					t.Errorf("a stalled transfer gave %v", err)
				}
			})
		})
	}
}

// BenchmarkTransfer counts all that the process allocates, the server's share included,
// which is an upper bound on what the client holds at any moment.
func BenchmarkTransfer(b *testing.B) {
	const size, limit = 256 << 20, 16 << 20
	library, _ := scripted(b, map[string]http.HandlerFunc{
		uploadPattern: func(w http.ResponseWriter, r *http.Request) {
			if received, _ := io.Copy(io.Discard, r.Body); received > size {
				answer(http.StatusCreated, `{"id":7}`)(w, r)
			}
		},
		"/film.mp4": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", strconv.Itoa(size))
			_, _ = io.CopyN(w, zeros{}, size)
		},
	})
	for name, transfer := range transfers {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(size)
			b.ReportAllocs()
			var before, after runtime.MemStats
			for b.Loop() {
				runtime.ReadMemStats(&before)
				if err := transfer(b.Context(), library, size, rest.OnProgress(func(rest.Progress) {})); err != nil {
					b.Fatal(err)
				}
				runtime.ReadMemStats(&after)
				if allocated := after.TotalAlloc - before.TotalAlloc; allocated > limit {
					b.Fatalf("allocated %d bytes, over the limit of %d", allocated, limit)
				}
			}
		})
	}
}
