package media_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/rest"
)

func TestDownloadFromACDNIsAnonymous(t *testing.T) {
	var seen []string
	cdn := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen = append(seen, r.URL.RequestURI()+r.Header.Get("Authorization")+r.Header.Get("X-Api-Key"))
		if r.URL.Path == "/closed.txt" {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = io.WriteString(w, "content")
	}))
	defer cdn.Close()
	library, _ := scripted(t, map[string]http.HandlerFunc{
		"/wp-json/wp/v2/media/7": answer(http.StatusOK, `{"source_url":"`+cdn.URL+`/a.txt?signature=1"}`),
	}, cdn.URL)

	var got strings.Builder
	written, err := library.Download(t.Context(), 7, &got, rest.RequireAuth(), rest.Edit(), rest.Header("X-Api-Key", "key"))
	equal(t, []any{written, got.String(), err}, []any{int64(7), "content", nil})

	var refusal *rest.Response
	written, err = library.DownloadURL(t.Context(), cdn.URL+"/closed.txt", &got, rest.Capture(&refusal))
	equal(t, []any{written, errors.Is(err, rest.ErrForbidden), refusal.StatusCode}, []any{int64(0), true, http.StatusForbidden})
	fakesite.WantError(t, err, rest.ErrOtherOrigin, "Derive")
	equal(t, seen, []string{"/a.txt?signature=1", "/closed.txt"})
}

func TestDownloadLogsInWhereTheSiteDemandsIt(t *testing.T) {
	const loginPage = "<!DOCTYPE html><html><body>Log in</body></html>"
	for _, status := range []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusOK} {
		library, _ := scripted(t, map[string]http.HandlerFunc{
			"/wp-json/wp/v2/media/7": answer(http.StatusOK, `{"source_url":"/private.txt"}`),
			"/private.txt": func(w http.ResponseWriter, r *http.Request) {
				if _, _, loggedIn := r.BasicAuth(); loggedIn {
					_, _ = io.WriteString(w, "content")
					return
				}
				w.Header().Set("Content-Type", "text/html")
				w.WriteHeader(status)
				_, _ = io.WriteString(w, loginPage)
			},
		})
		var got strings.Builder
		if _, err := library.Download(t.Context(), 7, &got, rest.Anonymous()); err == nil {
			t.Errorf("status %d: a visitor got the file", status)
		}
		_, err := library.Download(t.Context(), 7, &got)
		equal(t, []any{got.String(), err}, []any{"content", nil})
	}
}

func TestAnHTMLFileCanBeDownloaded(t *testing.T) {
	const page = "<html><body>Saved</body></html>"
	library, address := scripted(t, map[string]http.HandlerFunc{"/saved.HTML": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) }})
	var got strings.Builder
	_, err := library.DownloadURL(t.Context(), address+"/saved.HTML?v=2", &got)
	equal(t, []any{got.String(), err}, []any{page, nil})
}

func TestABrokenDownloadFailsAndWritesNothingTwice(t *testing.T) {
	library, address := scripted(t, map[string]http.HandlerFunc{"/a.txt": func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, "begun")
	}})
	var got strings.Builder
	written, err := library.DownloadURL(t.Context(), address+"/a.txt", &got)
	equal(t, []any{written, got.String(), errors.Is(err, io.ErrUnexpectedEOF)}, []any{int64(5), "begun", true})
}

func serving(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestDownloadGivesTheFilesOwnBytesOrAnError(t *testing.T) {
	var buffer bytes.Buffer
	packer := gzip.NewWriter(&buffer)
	_, _ = io.WriteString(packer, "content")
	_ = packer.Close()
	const kind, encoding, page, fails = "Content-Type", "Content-Encoding", "<!DOCTYPE html><html><body>Wait</body></html>", "an error"
	packed := buffer.String()
	for name, tc := range map[string]struct {
		handler http.HandlerFunc
		want    string
	}{
		"backup.tar.gz":   {serving(200, packed, kind, "application/x-tar", encoding, "gzip"), packed},
		"by-type":         {serving(200, packed, kind, "application/x-gzip", encoding, "gzip"), packed},
		"by-name":         {serving(200, packed, kind, "text/plain", encoding, "gzip", "Content-Disposition", `attachment; filename="a.gz"`), packed},
		"offloaded.css":   {serving(200, packed, kind, "text/css", encoding, "gzip"), "content"},
		"brotli.css":      {serving(200, "\x1b", kind, "text/css", encoding, "br"), fails},
		"empty.txt":       {serving(200, "", kind, "text/plain"), ""},
		"empty.jpg":       {serving(200, "", kind, "image/jpeg"), fails},
		"empty-page.txt":  {serving(200, "", kind, "text/html"), fails},
		"challenge.txt":   {serving(202, "", kind, "text/html"), fails},
		"later.txt":       {serving(202, "soon", kind, "text/plain"), fails},
		"nothing.txt":     {serving(204, ""), fails},
		"part.txt":        {serving(206, "cont", "Content-Range", "bytes 0-3/7"), fails},
		"whole.txt":       {serving(206, "content", "Content-Range", "bytes 0-6/7"), "content"},
		"mislabelled.jpg": {serving(200, page, kind, "image/jpeg"), fails},
		"message.pdf":     {serving(200, `{"error":"expired"}`, kind, "application/json"), fails},
		"markup.txt":      {serving(200, page, kind, "text/plain"), page},
		"challenge.html":  {serving(202, page), fails},
		"members.html":    {serving(302, "", "Location", "/wp-login.php"), fails},
	} {
		library, _ := scripted(t, map[string]http.HandlerFunc{"/" + name: tc.handler, "/wp-login.php": serving(200, page)})
		var got strings.Builder
		if _, err := library.DownloadURL(t.Context(), "/"+name, &got); err != nil {
			got.WriteString(fails)
		}
		if got.String() != tc.want {
			t.Errorf("%s: got %q, want %q", name, &got, tc.want)
		}
	}
}

func TestARangeCanBeAskedFor(t *testing.T) {
	library, _ := scripted(t, map[string]http.HandlerFunc{"/a.txt": serving(206, "tent", "Content-Range", "bytes 3-6/7")})
	var got strings.Builder
	_, err := library.DownloadURL(t.Context(), "/a.txt", &got, rest.Header("Range", "bytes=3-"))
	equal(t, []any{got.String(), err}, []any{"tent", nil})
}

func TestDownloadTakesAddressesAsSitesGiveThem(t *testing.T) {
	for address, stored := range map[string]string{
		"/blog/logo.txt":                 "/blog/logo.txt",
		"/blog/50%-off.txt":              "/blog/50%-off.txt",
		fakesite.URL + "/5%-a%20b.txt?v": "/5%-a%20b.txt",
		fakesite.URL + "/a%20b.txt":      "/a b.txt",
		fakesite.URL + "/old%20name.txt": "/old%20name.txt",
		"//example.test/café.txt":        "/café.txt",
	} {
		site := fakesite.New(func(r fakesite.Request) fakesite.Reply {
			if r.URL.Path != stored {
				return fakesite.Page(http.StatusNotFound)
			}
			return fakesite.Reply{Body: "content"}
		})
		var got strings.Builder
		_, err := fakesite.Build(t, site.Bootstrap().WithSite(fakesite.URL+"/blog")).Media.DownloadURL(t.Context(), address, &got)
		equal(t, []any{address, got.String(), err}, []any{address, "content", nil})
	}
}
