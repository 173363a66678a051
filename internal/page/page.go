// Package page reduces a page of the site to what says which content it shows.
package page

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

// Header asks [Stage] for a [Digest] in place of the page. As a header it counts in the cache's key. It is not sent.
const Header = "X-Wpgo-Digest"

// Digest is what a visitor's request for a page led to.
type Digest struct {
	Status   int    `json:"status"`
	Location string `json:"location,omitzero"`
	// API and Item are the addresses that the page gives for the REST API, and for its own item there.
	API  string `json:"api,omitzero"`
	Item string `json:"item,omitzero"`
	// File reports a reply that is not HTML, such as a feed.
	File bool `json:"file,omitzero"`
	// Body reports that the page has a body element, whose classes follow.
	Body    bool     `json:"body,omitzero"`
	Classes []string `json:"classes,omitzero"`
	// User reports a page made for a logged-in user, since the caller's transport added credentials.
	User bool `json:"user,omitzero"`
}

// Stage answers with status 200 and a small JSON body, so that the stages above can share and keep a page, a redirect or a 404.
func Stage(next pipeline.Handler) pipeline.Handler {
	return func(ctx context.Context, call pipeline.Call) (pipeline.Reply, error) {
		if call.Request.URL == "" || call.Request.Header[Header] == nil {
			return next(ctx, call)
		}
		return digestOf(ctx, call, next)
	}
}

func digestOf(ctx context.Context, call pipeline.Call, next pipeline.Handler) (pipeline.Reply, error) {
	req := new(*call.Request)
	req.Header = maps.Clone(req.Header)
	delete(req.Header, Header)
	got, err := next(ctx, call.With(req))
	if err != nil || got.StatusCode >= http.StatusBadRequest && got.StatusCode != http.StatusNotFound && got.StatusCode != http.StatusGone {
		return got, err
	}
	digest := read(got.Response)
	digest.User = reply.IsLoggedIn(got.Header) && (call.MaybeSigned || slices.Contains(digest.Classes, "logged-in"))
	got.Body, err = json.Marshal(digest)
	got.StatusCode, got.Header = http.StatusOK, http.Header{"Content-Type": {"application/json"}}
	return got, err
}

var (
	linkValue = regexp.MustCompile(`<([^>]*)>([^<]*)`)
	linkParam = regexp.MustCompile(`(\w+)="([^"]*)"`)
)

func read(resp *rest.Response) Digest {
	d := Digest{Status: resp.StatusCode, Location: resp.Header.Get("Location"), File: !reply.Labelled(resp.Header, "html")}
	for _, link := range linkValue.FindAllStringSubmatch(strings.Join(resp.Header["Link"], ","), -1) {
		attrs := map[string]string{"href": link[1]}
		for _, param := range linkParam.FindAllStringSubmatch(link[2], -1) {
			attrs[param[1]] = param[2]
		}
		d.noteLink(attrs)
	}
	// Page caches that store files lose the headers, and the head repeats them.
	for tokens := html.NewTokenizer(bytes.NewReader(resp.Body)); !d.File && !d.Body && tokens.Next() != html.ErrorToken; {
		tag := tokens.Token()
		if tag.Type != html.StartTagToken && tag.Type != html.SelfClosingTagToken {
			continue
		}
		attrs := map[string]string{}
		for _, attr := range tag.Attr {
			attrs[attr.Key] = attr.Val
		}
		switch tag.Data {
		case "link":
			d.noteLink(attrs)
		case "body":
			d.Body, d.Classes = true, strings.Fields(attrs["class"])
		}
	}
	return d
}

func (d *Digest) noteLink(attrs map[string]string) {
	switch href := attrs["href"]; {
	case attrs["rel"] == "https://api.w.org/" && d.API == "":
		d.API = href
	case attrs["rel"] == "alternate" && attrs["type"] == "application/json" && d.Item == "" && d.API != "" && strings.HasPrefix(href, d.API):
		d.Item = href
	}
}
