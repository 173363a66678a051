package media_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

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
	})

	var got strings.Builder
	written, err := library.Download(t.Context(), 7, &got, rest.RequireAuth(), rest.Edit(), rest.Header("X-Api-Key", "key"))
	equal(t, []any{written, got.String(), err}, []any{int64(7), "content", nil})

	var refusal *rest.Response
	written, err = library.DownloadURL(t.Context(), cdn.URL+"/closed.txt", &got, rest.Capture(&refusal))
	equal(t, []any{written, errors.Is(err, rest.ErrForbidden), refusal.StatusCode}, []any{int64(0), true, http.StatusForbidden})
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
