package address

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html"

	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

const apiRelation = "https://api.w.org/"

// searchInterval keeps a site that answers everything with a page from being searched on every call.
const searchInterval = time.Minute

// search returns the root to use in place of old, which is old itself unless a better one is found.
// Callers take turns, and those who waited use what the first one found.
func (s *stage) search(ctx context.Context, old *Root, call pipeline.Call) *Root {
	site := s.site
	select {
	case site.searching <- struct{}{}:
		defer func() { <-site.searching }()
	case <-ctx.Done():
		return old
	}
	if current := site.Root(); current != old || time.Since(site.searched) < searchInterval {
		return current
	}
	p := &prober{stage: s, ctx: ctx, call: call}
	found := p.find(old)
	site.root.Store(found)
	if found != old || !p.interrupted {
		site.searched = time.Now()
	}
	return found
}

// isDeadEnd reports that reads of both the index and the route of a write show that no API is at root.
// The route is asked too because security plugins hide the index of an API that works.
func (s *stage) isDeadEnd(ctx context.Context, root *Root, call pipeline.Call) bool {
	p := &prober{stage: s, ctx: ctx, call: call}
	result := p.get(root.url, root.locate(call.Request.Route, nil))
	if result.err != nil || !isAbsent(result.resp) {
		return false
	}
	// A visitor who is sent to a login page learns nothing of what a user would get.
	return result.last == nil || strings.Contains(result.last.Path, strings.TrimRight(call.Request.Route, "/")) ||
		strings.TrimRight(result.last.Path, "/") == s.site.url.Path
}

// prober makes the anonymous reads of a search on behalf of a call.
type prober struct {
	*stage
	ctx         context.Context
	call        pipeline.Call
	interrupted bool // a read failed, so the search proved nothing
}

func (p *prober) find(old *Root) *Root {
	found, result := p.verify(old)
	if found != nil {
		return found
	}
	if result.err != nil || !isAbsent(result.resp) {
		return old
	}
	advertised := p.advertised()
	var candidates []*Root
	if advertised != nil && p.site.Trusts(advertised.url) && advertised.String() != old.String() {
		candidates = append(candidates, advertised)
	}
	// These work under every permalink style, even when the web server lacks WordPress's rewrite rules.
	for _, root := range append(candidates, p.site.rootAt("/?rest_route=/"), p.site.rootAt("/index.php?rest_route=/")) {
		if found, _ := p.verify(root); found != nil {
			return found
		}
	}
	if advertised != nil && advertised.String() != old.String() && !p.interrupted && p.site.confirmed.Load() != old && !pipeline.IsOneShot(p.call.Request) {
		advertised.found = time.Now()
		return advertised // its index may be hidden
	}
	return old
}

// verify returns root, or the place on the site to which it redirects, if the API answers there.
func (p *prober) verify(root *Root) (*Root, trip) {
	result := p.get(root.url, root.locate("/", url.Values{"_fields": {"namespaces"}}))
	if result.err != nil || !glance(result.resp).FromAPI() {
		return nil, result
	}
	if result.last != nil {
		if !p.site.Trusts(result.last) {
			return root, result
		}
		moved, query := *result.last, result.last.Query()
		query.Del("_fields")
		query.Del(phpform.UniqueParam)
		moved.RawQuery = query.Encode()
		if candidate := newRoot(&moved); candidate.String() != root.String() {
			root = candidate
		}
	}
	p.site.confirmed.Store(root)
	return root, result
}

// advertised asks the home page only: a 404 page can belong to another WordPress higher up the path.
func (p *prober) advertised() *Root {
	home := p.get(p.site.url, p.site.text+"/")
	if home.err != nil || !reply.IsSuccess(home.resp.StatusCode) {
		return nil
	}
	link := linkInHeader(home.resp.Header)
	if link == "" {
		link = linkInPage(home.resp.Body)
	}
	base, err := url.Parse(home.resp.URL)
	if link == "" || err != nil {
		return nil
	}
	u, err := base.Parse(link)
	if err == nil {
		u, err = checked(u)
	}
	if err != nil {
		return nil
	}
	if u.Scheme == "http" && p.site.url.Scheme == "https" && u.Host == p.site.url.Host {
		u.Scheme = "https" // WordPress behind a proxy that ends TLS does not know its own scheme
	}
	return newRoot(u)
}

func (p *prober) get(at *url.URL, address string) trip {
	header := p.Defaults.Header.Clone()
	if header == nil {
		header = http.Header{}
	}
	pipeline.DropCredentials(header)
	header["User-Agent"] = p.Defaults.UserAgent
	header.Set("Accept", "application/json, text/html;q=0.9")
	req := &rest.Request{Method: http.MethodGet, URL: address, Header: header, RetryPolicy: p.call.Request.RetryPolicy}
	result := p.follow(p.ctx, pipeline.Call{Request: req, Life: p.call.Life, Tally: new(pipeline.Tally)}, at, address)
	if result.err != nil || result.resp.StatusCode >= http.StatusInternalServerError || result.resp.StatusCode == http.StatusTooManyRequests {
		p.interrupted = true
	}
	return result
}

func linkInHeader(header http.Header) string {
	for _, value := range header.Values("Link") {
		for _, link := range strings.Split(value, "<")[1:] {
			target, params, _ := strings.Cut(link, ">")
			words := strings.FieldsFunc(params, func(r rune) bool { return strings.ContainsRune(`;,="' `, r) })
			if slices.Contains(words, apiRelation) {
				return strings.TrimSpace(target)
			}
		}
	}
	return ""
}

func linkInPage(page []byte) string {
	for tokens := html.NewTokenizer(bytes.NewReader(page)); tokens.Next() != html.ErrorToken; {
		name, more := tokens.TagName()
		if string(name) == "body" {
			break // what visitors wrote must not name the root
		}
		attributes := map[string]string{}
		for string(name) == "link" && more {
			var key, value []byte
			key, value, more = tokens.TagAttr()
			attributes[string(key)] = string(value)
		}
		if slices.Contains(strings.Fields(attributes["rel"]), apiRelation) {
			return strings.TrimSpace(attributes["href"])
		}
	}
	return ""
}
