package soak

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
)

var (
	pageKept   = newEvent("user's reply that the page cache kept")
	pageServed = newEvent("hit in the page cache")
)

// pageCache goes by the URL alone, and ignores Cache-Control in both directions. It keeps the latest replies.
type pageCache struct {
	found *findings

	mu    sync.Mutex
	pages [128]cachedPage
	next  int
}

type cachedPage struct {
	address       string
	authorization string // of the request that it answered
	reply         *httptest.ResponseRecorder
}

func (p cachedPage) isPrivate() bool { return p.reply.Header().Get("Expires") != "" }

// fetch returns a reply that must not be changed.
func (c *pageCache) fetch(site http.Handler, r *http.Request) *httptest.ResponseRecorder {
	asked := cachedPage{address: r.URL.RequestURI(), authorization: r.Header.Get("Authorization"), reply: httptest.NewRecorder()}
	if kept, hit := c.find(asked.address); hit && r.Method == http.MethodGet {
		pageServed.note()
		if kept.isPrivate() && kept.authorization != asked.authorization {
			c.found.add(checkPrivacy, "the page cache gave a user's reply at %s to someone else", asked.address)
		}
		return kept.reply
	}
	site.ServeHTTP(asked.reply, r)
	if r.Method == http.MethodGet && asked.reply.Code == http.StatusOK {
		pageKept.noteIf(asked.isPrivate())
		if asked.isPrivate() && isGuessable(r) {
			c.found.add(checkPrivacy, "the page cache holds a user's reply at %s, which anyone can ask for", asked.address)
		}
		c.keep(asked)
	}
	return asked.reply
}

var wordPressParams = strings.Fields("_fields context include order orderby page per_page search status")

// isGuessable reports an address that is no more than the question that it asks.
func isGuessable(r *http.Request) bool {
	const shortestSecret = 16
	for name, values := range r.URL.Query() {
		if !slices.Contains(wordPressParams, name) && len(values[0]) >= shortestSecret {
			return false
		}
	}
	return true
}

func (c *pageCache) find(address string) (cachedPage, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, page := range &c.pages {
		if page.address == address {
			return page, true
		}
	}
	return cachedPage{}, false
}

func (c *pageCache) keep(page cachedPage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pages[c.next], c.next = page, (c.next+1)%len(c.pages)
}
