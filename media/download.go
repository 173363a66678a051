package media

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

// Download streams an item's file to w, and returns the number of bytes written. See [Service.DownloadURL].
func (s *Service) Download(ctx context.Context, id int64, w io.Writer, opts ...rest.Option) (int64, error) {
	ctx = sitepin.Hold(ctx)
	var lookup *rest.Response
	item, err := s.Get(ctx, id, append(service.Lookup(opts, "source_url"), rest.Capture(&lookup))...)
	if err != nil {
		return 0, err
	}
	address := item.SourceURL
	if address == "" {
		return 0, fmt.Errorf("wordpress: media item %d has no source_url to download from", id)
	}
	// Plugins make addresses relative to the host, where the client would start from the site's folder.
	if base, err := url.Parse(lookup.URL); err == nil && strings.HasPrefix(address, "/") {
		if absolute, err := base.Parse(address); err == nil {
			address = absolute.String()
		}
	}
	return s.DownloadURL(ctx, address, w, opts...)
}

// DownloadURL streams the file at an address, such as [Item.SourceURL] or [Item.SizeURL], to w,
// and returns the number of bytes written. An error page or a login form is an error, and is not
// written. Nothing is written twice: a transfer that breaks off is an error, whatever the retry policy.
//
// The file may be on a CDN, so it is asked for without credentials.
// Only if the site's own origin turns that down is it asked for again with them.
func (s *Service) DownloadURL(ctx context.Context, address string, w io.Writer, opts ...rest.Option) (int64, error) {
	if address = strings.TrimSpace(address); address == "" || w == nil {
		return 0, errors.New("wordpress: a download needs an address and a writer")
	}
	ctx = sitepin.Hold(ctx)
	out := &countingWriter{Writer: w}
	named := (&rest.Request{URL: address, Output: out}).With(opts...)
	named.Query = nil // parameters are for the API, and would break a signed address
	if isPage(address) {
		named.Header.Set("Accept", "text/html, */*")
	}

	anonymous := named.With(rest.Anonymous())
	anonymous.RequireAuth = false
	resp, err := s.client.Do(ctx, anonymous)
	if err == nil && !named.Anonymous && wantsLogin(resp) {
		resp, err = s.askAgain(ctx, named, resp)
	}
	if err != nil {
		return out.written, err
	}
	if err := resp.Err(); err != nil || len(resp.Body) == 0 {
		return out.written, err
	}
	return 0, fmt.Errorf("wordpress: %s: a web page came instead of the file: %w", named, rest.ErrNotWordPress)
}

// askAgain repeats a download with credentials. If there are none, or the client will not
// send them to that address, the first reply stands.
func (s *Service) askAgain(ctx context.Context, req *rest.Request, first *rest.Response) (*rest.Response, error) {
	resp, err := s.client.Do(ctx, req.With(rest.RequireAuth()))
	if !errors.Is(err, rest.ErrOtherOrigin) && !errors.Is(err, rest.ErrUnauthorized) {
		return resp, err
	}
	if req.Capture != nil {
		*req.Capture = first
	}
	return first, nil
}

func wantsLogin(resp *rest.Response) bool {
	return resp.StatusCode == http.StatusUnauthorized || resp.StatusCode == http.StatusForbidden ||
		resp.StatusCode == http.StatusOK && len(resp.Body) > 0 // a page, which the client kept from the writer
}

// isPage reports a file that is itself HTML.
func isPage(address string) bool {
	name, _, _ := strings.Cut(address, "?")
	extension := strings.ToLower(path.Ext(name))
	return extension == ".html" || extension == ".htm"
}

type countingWriter struct {
	io.Writer
	written int64
}

func (w *countingWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.written += int64(n)
	return n, err
}
