package media

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/internal/reply"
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
	if item.SourceURL == "" {
		return 0, fmt.Errorf("wordpress: media item %d has no source_url to download from", id)
	}
	return s.download(ctx, lookup.URL, item.SourceURL, w, opts)
}

// DownloadURL streams the file at an address, such as [Item.SourceURL] or [Item.SizeURL], to w, and returns
// the number of bytes written. A nil error means that w got the whole file as it is stored. An error page, a login
// form or a firewall's challenge is an error, and is not written. Nothing is written twice: a transfer that breaks
// off is an error, whatever the retry policy.
//
// The file may be on a CDN, so it is asked for without credentials. Only if the site's own origin turns that down
// is it asked for again with them. A private address other than the site's own gives [rest.ErrPrivateAddress].
func (s *Service) DownloadURL(ctx context.Context, address string, w io.Writer, opts ...rest.Option) (int64, error) {
	var site string
	if s.site != nil {
		site = s.site.SiteURL()
	}
	return s.download(sitepin.Hold(ctx), site, address, w, opts)
}

func (s *Service) download(ctx context.Context, site, address string, w io.Writer, opts []rest.Option) (int64, error) {
	if address = strings.TrimSpace(address); address == "" || w == nil {
		return 0, errors.New("wordpress: a download needs an address and a writer")
	}
	// Plugins make addresses relative to the host, where the client would start from the site's folder.
	if base, err := url.Parse(site); err == nil && base.Host != "" && strings.HasPrefix(address, "/") && !strings.HasPrefix(address, "//") {
		address = base.Scheme + "://" + base.Host + address
	}
	// WordPress does not escape a file's name, and old ones have percent signs, some of which look like escapes.
	literal := address
	if name, query, _ := strings.Cut(address, "?"); strings.Contains(name, "%") {
		literal = strings.TrimSuffix(strings.ReplaceAll(name, "%", "%25")+"?"+query, "?")
		if _, err := url.PathUnescape(name); err != nil {
			address = literal
		}
	}
	out := &fileWriter{Writer: w, binary: isBinary(address)}
	resp, err := s.fetch(ctx, address, out, opts)
	if resp != nil && resp.StatusCode == http.StatusNotFound && literal != address {
		if _, again := s.fetch(ctx, literal, out, opts); again == nil || out.written > 0 {
			err = again
		}
	}
	return out.written, err
}

// fetch returns the reply, if there was one, even with an error.
func (s *Service) fetch(ctx context.Context, address string, out *fileWriter, opts []rest.Option) (*rest.Response, error) {
	named := (&rest.Request{URL: address, Output: out}).With(opts...)
	named.Query = nil // parameters are for the API, and would break a signed address
	anonymous := named.With(rest.Anonymous())
	anonymous.RequireAuth = false
	resp, err := s.client.Do(ctx, anonymous)
	if err != nil {
		return nil, err
	}
	refusal := out.finish(named, resp)
	if refusal == nil || named.Anonymous || out.written > 0 || !wantsLogin(resp) {
		return resp, refusal
	}
	again, err := s.client.Do(ctx, named.With(rest.RequireAuth()))
	switch {
	case err == nil:
		return again, out.finish(named, again)
	case errors.Is(err, rest.ErrOtherOrigin):
		refusal = fmt.Errorf("%w; the file is on another host, so the client %w with your credentials: "+
			"if you trust that host with them, Derive a client for it and download through that", refusal, rest.ErrOtherOrigin)
	case !errors.Is(err, rest.ErrUnauthorized):
		return nil, err
	}
	if named.Capture != nil {
		*named.Capture = resp
	}
	return resp, refusal
}

func wantsLogin(resp *rest.Response) bool {
	return resp.StatusCode == http.StatusUnauthorized || resp.StatusCode == http.StatusForbidden ||
		resp.StatusCode == http.StatusOK && len(resp.Body) > 0 // a page, which the client kept from the writer
}

func extensionOf(address string) string {
	name, _, _ := strings.Cut(address, "?")
	return strings.ToLower(path.Ext(name))
}

// isPage reports a file that is itself HTML.
func isPage(address string) bool {
	return extensionOf(address) == ".html" || extensionOf(address) == ".htm"
}

var binaryExtensions = strings.Fields(`.jpg .jpeg .png .gif .webp .avif .heic .bmp .tif .tiff .ico .mp4 .m4v .webm .mov .avi
	.mp3 .m4a .wav .ogg .flac .pdf .zip .gz .tgz .7z .docx .xlsx .pptx .odt .woff .woff2 .ttf .otf`)

// isBinary reports a file that can be neither empty nor a page.
func isBinary(address string) bool { return slices.Contains(binaryExtensions, extensionOf(address)) }

// fileWriter passes on what can be the file.
type fileWriter struct {
	io.Writer
	binary  bool
	written int64
}

// Write looks at the first bytes, since a page or a JSON refusal may come under any Content-Type.
func (w *fileWriter) Write(p []byte) (int, error) {
	if w.binary && w.written == 0 && (bytes.HasPrefix(p, []byte(`{"`)) || strings.HasPrefix(http.DetectContentType(p), "text/html")) {
		return 0, fmt.Errorf("a web page or a message came instead of the file: %w", rest.ErrNotWordPress)
	}
	n, err := w.Writer.Write(p)
	w.written += int64(n)
	return n, err
}

// finish says why a reply is not the file, if it is not. The client holds every page back, so it writes one that is the file.
func (w *fileWriter) finish(req *rest.Request, resp *rest.Response) error {
	isFile := resp.StatusCode == http.StatusOK || resp.StatusCode == http.StatusNonAuthoritativeInfo || resp.StatusCode == http.StatusPartialContent
	labelledPage := reply.Labelled(resp.Header, "html")
	switch {
	case isFile && labelledPage && isPage(req.URL) && isPage(resp.URL):
		_, err := w.Write(resp.Body)
		return err
	case resp.Err() != nil:
		return resp.Err()
	case !isFile:
		return fmt.Errorf("wordpress: %s: status %d came instead of the file, as from a firewall's challenge: %w", req, resp.StatusCode, rest.ErrNotWordPress)
	case len(resp.Body) > 0, w.written == 0 && (labelledPage || w.binary):
		return fmt.Errorf("wordpress: %s: a web page or an empty reply came instead of the file: %w", req, rest.ErrNotWordPress)
	}
	return nil
}
