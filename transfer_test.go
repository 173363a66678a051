package wordpress_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/rest"
)

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// opaque hides all that would tell a reader's length.
func opaque(text string) io.Reader { return io.MultiReader(strings.NewReader(text)) }

func inForm(content rest.Stream) rest.Multipart {
	return rest.Multipart{Files: []rest.File{{Field: "file", Name: "a.txt", Stream: content}}}
}

func posting(body any) wordpress.Request {
	return wordpress.Request{Method: http.MethodPost, Route: "/a", Body: body}
}

var large = strings.Repeat("0123456789abcde\n", 3<<16)

func TestPanicDuringATransferReachesTheCaller(t *testing.T) {
	server, _ := countingServer(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, "{}")
	})
	client := fakesite.Build(t, wordpress.Bootstrap(server.URL).WithMaxConcurrentRequests(1))
	crash := func([]byte) (int, error) { panic("bug") }
	for name, req := range map[string]wordpress.Request{
		"upload progress":   {Method: "POST", Route: "/a", Body: 1, OnProgress: func(rest.Progress) { panic("bug") }},
		"download progress": {Route: "/a", OnProgress: func(rest.Progress) { panic("bug") }},
		"writer":            {Route: "/a", Output: writerFunc(crash)},
		"spooled reader":    posting(readerFunc(crash)),
		"streamed reader":   posting(inForm(rest.Stream{Reader: readerFunc(crash), Size: 2 << 20})),
	} {
		func() {
			defer func() { expect.Equal[any](t, name, recover(), "bug") }()
			_, _ = client.Raw(t.Context(), req)
		}()
		fakesite.Call(t, client, "GET /a")
	}
}

func TestCallersOwnTimeIsNotTheSites(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := fakesite.New(func(r request) reply { return reply{Stream: drip(r.Context(), 3)} })
		client := fakesite.Build(t, site.Bootstrap().WithAPIRoot(fakesite.API))
		slow := writerFunc(func(p []byte) (int, error) { time.Sleep(time.Hour); return len(p), nil })
		expect.Must(client.Raw(t.Context(), wordpress.Request{Route: "/a", Output: slow}))(t)
		expect.Must(client.Raw(t.Context(), posting(1), rest.OnProgress(func(rest.Progress) { time.Sleep(time.Hour) })))(t)
	})
}

func TestReplyLivesWhileItArrivesFastEnough(t *testing.T) {
	for perSecond, want := range map[int]error{8 << 10: nil, 4 << 10: context.DeadlineExceeded} {
		synctest.Test(t, func(t *testing.T) {
			site := fakesite.New(func(r request) reply {
				seconds := drip(r.Context(), 300)
				return reply{Stream: readerFunc(func(p []byte) (int, error) {
					n, err := seconds.Read(p)
					return n * perSecond, err
				})}
			})
			if _, err := fakesite.Try(t.Context(), fakesite.Build(t, site.Bootstrap()), "GET /a"); !errors.Is(err, want) {
				t.Errorf("at %d bytes a second: got %v", perSecond, err)
			}
		})
	}
}

// The fake site takes the whole body at once, as a socket's buffers do.
func TestUploadGetsTimeForWhatTheNetworkStillHolds(t *testing.T) {
	for size, want := range map[int]time.Duration{1 << 10: 30 * time.Second, 2 << 20: 90 * time.Second, 5 << 20: 150 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			client := fakesite.Build(t, fakesite.Script(reply{Delay: time.Hour}).Bootstrap().WithAPIRoot(fakesite.API))
			began := time.Now()
			_, err := client.Raw(t.Context(), posting(bytes.NewReader(make([]byte, size))))
			fakesite.WantError(t, err, context.DeadlineExceeded)
			expect.Equal(t, "waited", time.Since(began), want)
		})
	}
}

func TestStreamOfUnknownSizeGoesWithALengthAndLeavesNoFile(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	site := fakesite.Script(reply{})
	client := fakesite.Build(t, site.Bootstrap().WithAPIRoot(fakesite.API))
	for i, text := range []string{"", "small", large} {
		expect.Must(client.Raw(t.Context(), posting(opaque(text))))(t)
		got := site.Requests()[i]
		expect.Equal(t, "length and content", []any{got.ContentLength, got.Body == text}, []any{int64(len(text)), true})
	}

	_, err := client.Raw(t.Context(), posting(io.MultiReader(opaque(large), iotest.ErrReader(io.ErrUnexpectedEOF))))
	fakesite.WantError(t, err, io.ErrUnexpectedEOF, "reading the request body")
	ctx, cancel := context.WithCancel(t.Context())
	_, err = client.Raw(ctx, posting(io.MultiReader(opaque(large), readerFunc(func([]byte) (int, error) {
		cancel()
		<-t.Context().Done()
		return 0, io.EOF
	}))))
	fakesite.WantError(t, err, context.Canceled)
	expect.Equal(t, "files left", len(expect.Must(os.ReadDir(folder))(t)), 0)
	site.WantCount(t, 3)

	t.Setenv("TMPDIR", filepath.Join(folder, "missing"))
	_, err = client.Raw(t.Context(), posting(opaque(large)))
	fakesite.WantError(t, err, os.ErrNotExist, "temporary file")
	expect.Must(client.Raw(t.Context(), posting(inForm(rest.Stream{Reader: opaque(large), Size: int64(len(large))}))))(t)
}

func TestStreamOfAnotherSizeThanStatedNeverArrivesWhole(t *testing.T) {
	site := fakesite.Script(reply{})
	client := fakesite.Build(t, site.Bootstrap().WithAPIRoot(fakesite.API))
	for _, text := range []string{"small", large} {
		for _, size := range []int64{int64(len(text)) - 1, int64(len(text)) + 1} {
			file := strings.NewReader(text)
			for _, body := range []any{
				rest.Stream{Reader: file, Size: size}, rest.Stream{Reader: bytes.NewBufferString(text), Size: size},
				rest.Stream{Reader: opaque(text), Size: size}, inForm(rest.Stream{Reader: opaque(text), Size: size}),
			} {
				_, err := client.Raw(t.Context(), posting(body))
				fakesite.WantError(t, err, nil, "its Size")
			}
			expect.Equal(t, "left in the file", file.Len(), len(text))
		}
	}
	site.WantCount(t, 0)
}

func TestReplyCompressedTwiceIsAnErrorThatSaysSo(t *testing.T) {
	server, _ := countingServer(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Encoding", "gzip")
		outer := gzip.NewWriter(w)
		inner := gzip.NewWriter(outer)
		_, _ = io.WriteString(inner, "[1]")
		_, _ = inner.Close(), outer.Close()
	})
	_, err := fakesite.Build(t, wordpress.Bootstrap(server.URL)).Posts.Get(t.Context(), 1)
	fakesite.WantError(t, err, rest.ErrNotWordPress, "still compressed with gzip")
}
