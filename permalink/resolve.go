package permalink

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/wordpress/wordpress/internal/page"
	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/site"
)

const maxMoves = 10

// Client is what Resolve needs of a WordpressClient.
type Client interface {
	rest.Doer
	SiteURL() string
}

// Resolve says what a path or URL of the site shows to a visitor. One that shows nothing is [rest.ErrNotFound].
func Resolve(ctx context.Context, client Client, pathOrURL string, opts ...rest.Option) (*Target, error) {
	base, err := url.Parse(client.SiteURL())
	if err != nil {
		return nil, err
	}
	r := newResolver(sitepin.Hold(ctx), client, base, opts)
	target, err := r.resolve(pathOrURL)
	if err != nil {
		return nil, fmt.Errorf("wordpress: resolving %.100q: %w", redact.URL(pathOrURL), err)
	}
	return target, nil
}

// resolver serves one call, and reads each of the site's descriptions at most once.
type resolver struct {
	ctx    context.Context
	client rest.Doer
	site   *url.URL
	// origin is where pages are asked for: the site's, or the same with or without www.
	origin   url.URL
	opts     []rest.Option
	previews bool

	index       func() (*site.Index, error)
	collections func() ([]collection, error)
}

func newResolver(ctx context.Context, client rest.Doer, base *url.URL, opts []rest.Option) *resolver {
	r := &resolver{ctx: ctx, client: client, site: base, origin: *base}
	r.opts = slices.Clip(append(slices.Clip(opts), rest.Param("_fields"), rest.Param("_embed"), rest.Param("context")))
	r.previews = new(rest.Request).With(opts...).Value(previewsKey{}) != nil
	r.index = sync.OnceValues(func() (*site.Index, error) {
		return site.NewIndexes(client).Get(ctx, append(r.opts, rest.Fields("home", "gmt_offset", "timezone_string", "show_on_front", "page_for_posts"))...)
	})
	r.collections = sync.OnceValues(r.readCollections)
	return r
}

func (r *resolver) resolve(typed string) (*Target, error) {
	start, prefix, err := r.start(typed)
	if err != nil {
		return nil, err
	}
	id, isPreview := start.number("preview_id", "p", "page_id"), start.has("preview")
	for _, name := range []string{"preview", "preview_id", "preview_nonce", "_thumbnail_id"} {
		start.query.Del(name)
	}
	if r.previews && isPreview && id != 0 {
		return r.preview(id)
	}
	target, err := r.follow(start)
	if errors.Is(err, rest.ErrNotFound) && r.previews && id != 0 {
		return r.preview(id)
	}
	if err == nil && target.MovedTo != "" && target.Kind != Elsewhere {
		target.MovedTo = prefix + target.MovedTo
	}
	return target, err
}

// start returns the address that was typed, and the site's own path if that came before it.
func (r *resolver) start(typed string) (a address, prefix string, err error) {
	u, err := parseTyped(typed, r.site.Host)
	if err != nil {
		return a, "", fmt.Errorf("%w: %w", rest.ErrNotFound, err)
	}
	inside, _ := below(u, r.site.EscapedPath())
	if u.Host != "" {
		if inside, err = r.onSite(u); err != nil {
			return a, "", err
		} else if inside == nil {
			return a, "", fmt.Errorf("%w: %w", rest.ErrNotFound, rest.ErrOtherOrigin)
		}
	}
	if a, err = newAddress(inside); err != nil {
		return a, "", fmt.Errorf("%w: %w", rest.ErrNotFound, err)
	}
	prefix = strings.TrimSuffix(strings.TrimRight(u.EscapedPath(), "/"), strings.TrimRight(inside.EscapedPath(), "/"))
	return a, prefix, nil
}

// onSite returns u as seen from the site, or nil. A headless site's links have another host, which its index names.
func (r *resolver) onSite(u *url.URL) (*url.URL, error) {
	if inside, ok := below(u, r.site.EscapedPath()); ok && sameHost(u.Host, r.site.Host) {
		return inside, nil
	}
	index, err := r.index()
	if err != nil {
		return nil, err
	}
	if home, err := url.Parse(index.Home); err == nil && sameHost(u.Host, home.Host) {
		if inside, ok := below(u, home.EscapedPath()); ok {
			return inside, nil
		}
	}
	return nil, nil
}

// follow goes where the site's redirects lead, as long as that is one of its pages.
func (r *resolver) follow(start address) (*Target, error) {
	at, status := start, http.StatusMovedPermanently
	for range maxMoves {
		shown, err := r.visit(at)
		if err != nil {
			return nil, err
		}
		if shown != nil && shown.Status/100 == 3 {
			step, err := r.move(at, shown.Location)
			if err != nil {
				return nil, err
			}
			if shown.Status != http.StatusMovedPermanently && shown.Status != http.StatusPermanentRedirect && !step.hidden {
				status = http.StatusFound
			}
			if step.away != "" {
				return &Target{Kind: Elsewhere, MovedTo: step.away, MovedStatus: status}, nil
			} else if !step.hidden {
				at = step.to
				continue
			}
			shown = nil
		}
		target, err := r.describe(at, shown)
		if err != nil {
			return nil, err
		}
		if target.MovedTo == "" && at.String() != start.String() {
			target.MovedTo = at.String()
		}
		if target.MovedTo != "" {
			target.MovedStatus = status
		}
		return target, nil
	}
	return nil, fmt.Errorf("stopped after %d redirects, probably a redirect loop", maxMoves)
}

// visit returns nil for a page that cannot be seen as a visitor would.
func (r *resolver) visit(a address) (*page.Digest, error) {
	if a.runsScript() {
		return nil, nil
	}
	req := (&rest.Request{URL: r.origin.String() + a.String(), NoFollow: true}).
		With(append(r.opts, rest.Anonymous(), rest.Header("Accept", "text/html"), rest.Header(page.Header, "1"))...)
	req.Query, req.RequireAuth = nil, false
	shown, err := rest.Send[page.Digest](r.ctx, r.client, *req)
	if err != nil || shown.User {
		return nil, err
	}
	return shown, nil
}

// step is where a redirect leads.
type step struct {
	to     address
	away   string // a URL that is not one of the site's pages
	hidden bool   // the site shows no pages, and sends every visitor to its headless front end
}

func (r *resolver) move(from address, location string) (step, error) {
	asked, _ := url.Parse(r.origin.String() + from.String()) // it has just been requested
	u, err := asked.Parse(location)
	if err != nil || location == "" || u.Scheme != "http" && u.Scheme != "https" {
		return step{}, errors.New("the site redirects it to something that is not a web address")
	}
	inside, err := r.onSite(u)
	if err != nil {
		return step{}, err
	}
	if inside == nil {
		if hidden, err := r.frontLeadsTo(u.Host); hidden || err != nil {
			return step{hidden: true}, err
		}
		return step{away: withoutUnique(u)}, nil
	}
	to, err := newAddress(inside)
	switch {
	case err != nil:
		return step{away: withoutUnique(u)}, nil
	case sameHost(u.Host, r.site.Host) && (u.Host != r.origin.Host || u.Scheme == "https" && r.origin.Scheme == "http"):
		r.origin.Scheme, r.origin.Host = u.Scheme, u.Host
	case to.String() == from.String():
		return step{hidden: true}, nil
	case !sameHost(u.Host, r.site.Host) && to.path == "/":
		hidden, err := r.frontLeadsTo(u.Host)
		return step{to: to, hidden: hidden}, err
	}
	return step{to: to}, nil
}

// frontLeadsTo reports whether even the front page redirects to another host.
func (r *resolver) frontLeadsTo(host string) (bool, error) {
	front, err := r.visit(address{path: "/"})
	if err != nil || front == nil {
		return false, err
	}
	u, err := url.Parse(front.Location)
	return err == nil && u.Host == host && !sameHost(host, r.site.Host), nil
}
