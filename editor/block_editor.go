package editor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/wordpress/wordpress/rest"
)

const blockEditorRoute = "/wp-block-editor/v1"

// URLDetails is what a web page says about itself. Icon and Image are addresses.
type URLDetails struct {
	Title       string `json:"title"`
	Description string `json:"description"`
	Icon        string `json:"icon"`
	Image       string `json:"image"`

	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// NavigationFallback names the navigation post that a navigation block shows when it has none of its own.
type NavigationFallback struct {
	ID int64 `json:"id"`

	Links    json.RawMessage            `json:"_links,omitzero"`
	Embedded json.RawMessage            `json:"_embedded,omitzero"`
	Extra    map[string]json.RawMessage `json:"_extra,omitzero"`
}

// BlockEditorService serves the block editor's helper routes.
type BlockEditorService struct{ client rest.Doer }

// NewBlockEditor returns the service for /wp-block-editor/v1.
func NewBlockEditor(client rest.Doer) *BlockEditorService { return &BlockEditorService{client} }

// URLDetails has the site fetch a page and describe it. A page that the site cannot fetch is [rest.ErrNotFound].
func (s *BlockEditorService) URLDetails(ctx context.Context, address string, opts ...rest.Option) (*URLDetails, error) {
	req := rest.Request{Route: blockEditorRoute + "/url-details", Query: url.Values{"url": {address}}}
	return rest.Send[URLDetails](ctx, s.client, req, opts...)
}

// NavigationFallback returns the newest published navigation post. If there is none WordPress
// creates one, so the reply is never cached. WordPress 6.1 lacks the route.
func (s *BlockEditorService) NavigationFallback(ctx context.Context, opts ...rest.Option) (*NavigationFallback, error) {
	req := rest.Request{Route: blockEditorRoute + "/navigation-fallback", NoCache: true}
	return rest.Send[NavigationFallback](ctx, s.client, req, opts...)
}

// ExportTheme streams a ZIP file of the active theme, with the site's templates and styles
// written into it, to w. It returns the number of bytes written, and after an error they are not a whole file.
// The writer must not call the client.
func (s *BlockEditorService) ExportTheme(ctx context.Context, w io.Writer, opts ...rest.Option) (int64, error) {
	if w == nil {
		return 0, errors.New("wordpress: exporting the theme needs a writer")
	}
	archive := &zipFilter{out: w}
	req := (&rest.Request{
		Route: blockEditorRoute + "/export",
		// After a PHP warning, the file is labelled as HTML.
		Header: http.Header{"Accept": {"application/zip, application/json, text/html;q=0.1"}},
		Output: archive,
	}).With(opts...)
	resp, err := s.client.Do(ctx, req)
	if err != nil {
		return archive.written, err
	}
	if archive.written == 0 {
		if len(resp.Body) == 0 {
			resp.Body = archive.stray
		}
		if err := resp.Err(); err != nil {
			return 0, err
		}
		return 0, fmt.Errorf("wordpress: %s: %w", req, errNoZip)
	}
	switch whole, noisy := archive.complete(), len(archive.stray) > 0; {
	case !whole && noisy:
		return archive.written, fmt.Errorf("wordpress: %s: the ZIP file is cut short, because %d bytes of stray output such as a PHP warning took the place of its end: %w",
			req, len(archive.stray), io.ErrUnexpectedEOF)
	case !whole:
		return archive.written, fmt.Errorf("wordpress: %s: the ZIP file is cut short after %d bytes: %w", req, archive.written, io.ErrUnexpectedEOF)
	case noisy:
		resp.Warn(rest.Warning{Message: fmt.Sprintf("skipped %d bytes of stray output before the ZIP file", len(archive.stray))})
	}
	return archive.written, nil
}
