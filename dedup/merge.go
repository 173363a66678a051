package dedup

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

const (
	// gatherFor is how long the first Get waits for others: little beside the time that WordPress takes to start.
	gatherFor = 3 * time.Millisecond
	maxMerged = 100
)

// mergeable are the routes whose lists are known to give an item just as its own route does.
var mergeable = regexp.MustCompile(`^/wp/v2/(posts|pages|media|categories|tags|users|comments)/[1-9][0-9]{0,17}$`)

// MergeStage reads the items that typed calls ask for at about the same time in one list request. Whatever
// that does not give, the call asks for by itself, so its errors are its own. It is for the client's own chain.
func MergeStage(writes *atomic.Uint64) pipeline.Stage {
	return func(next pipeline.Handler) pipeline.Handler {
		return (&merger{writes: writes, next: next, gathering: map[string]*party{}}).handle
	}
}

type merger struct {
	writes *atomic.Uint64
	next   pipeline.Handler

	mu        sync.Mutex
	gathering map[string]*party
}

// party is the calls that one list request serves. They agree in everything but the id, credentials included.
type party struct {
	cancel context.CancelFunc
	full   chan struct{}
	done   chan struct{}

	// Guarded by the merger's mutex.
	ids     []string
	waiting int

	// Set before done is closed.
	tally    pipeline.Tally
	list     *rest.Response
	items    map[string][]byte
	panicked any
}

func (m *merger) handle(ctx context.Context, call pipeline.Call) (pipeline.Reply, error) {
	if !canMerge(call) {
		return m.next(ctx, call)
	}
	collection, id := path.Split(call.Request.Route)
	list := new(*call.Request)
	list.Route = strings.TrimSuffix(collection, "/")
	key := flightKey(list, m.writes.Load(), call.Generation)
	p := m.join(ctx, call.With(list), key, id)
	defer m.leave(p, key)
	select {
	case <-ctx.Done():
		return pipeline.Reply{}, ctx.Err()
	case <-p.done:
	}
	if p.panicked != nil {
		panic(p.panicked)
	}
	if p.items[id] == nil {
		return m.next(ctx, call)
	}
	totals := p.tally.Now()
	call.Tally.Add(totals.Tries, totals.Queued)
	resp := &rest.Response{StatusCode: http.StatusOK, Header: p.list.Header.Clone(), Body: bytes.Clone(p.items[id]), URL: p.list.URL, Shared: true}
	for _, name := range [...]string{"X-Wp-Total", "X-Wp-Totalpages", "Link", "Content-Length", "Etag", "Last-Modified", "Allow"} {
		delete(resp.Header, name) // they are the list's
	}
	return pipeline.Reply{Response: resp}, nil
}

// canMerge leaves out the calls that can see the reply itself, since its headers would differ.
func canMerge(call pipeline.Call) bool {
	req := call.Request
	switch {
	case req.Value(reply.ItemKey{}) == nil, !pipeline.IsShareable(req), req.Capture != nil, req.Header["If-None-Match"] != nil, !mergeable.MatchString(req.Route):
		return false
	case call.MaybeSigned: // the transport may take each caller's user from its context
		return false
	case call.HasCredentials() && strings.HasPrefix(req.Route, "/wp/v2/comments/"): // a list shows users their comments on posts that they may not read
		return false
	}
	for name := range req.Query {
		if name != "context" && name != "_embed" && (name != "_fields" || !slices.Contains(phpform.Names(req.Query, name), "id")) {
			return false
		}
	}
	return true
}

func (m *merger) join(ctx context.Context, call pipeline.Call, key, id string) *party {
	m.mu.Lock()
	defer m.mu.Unlock()
	p := m.gathering[key]
	if p == nil {
		p = &party{full: make(chan struct{}), done: make(chan struct{})}
		ctx, p.cancel = context.WithCancel(context.WithoutCancel(ctx))
		call.Tally, call.Waiter = &p.tally, nil
		m.gathering[key] = p
		go m.serve(ctx, call, key, p)
	}
	if p.waiting++; !slices.Contains(p.ids, id) {
		p.ids = append(p.ids, id)
	}
	if len(p.ids) == maxMerged {
		m.close(p, key)
		close(p.full)
	}
	return p
}

func (m *merger) leave(p *party, key string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if p.waiting--; p.waiting == 0 {
		m.close(p, key)
		p.cancel()
	}
}

func (m *merger) close(p *party, key string) {
	if m.gathering[key] == p {
		delete(m.gathering, key)
	}
}

func (m *merger) serve(ctx context.Context, call pipeline.Call, key string, p *party) {
	defer func() {
		p.panicked = recover() // one in the user's hooks belongs on the user's goroutines
		close(p.done)
	}()
	select {
	case <-time.After(gatherFor):
	case <-p.full:
	case <-ctx.Done():
		return
	}
	m.mu.Lock()
	m.close(p, key)
	m.mu.Unlock()
	if len(p.ids) < 2 {
		return
	}
	query := url.Values{"include": {strings.Join(p.ids, ",")}, "per_page": {strconv.Itoa(len(p.ids))}}
	// A list leaves out drafts unless asked, and refuses to be asked by one who may not edit.
	if route := call.Request.Route; call.HasCredentials() && (route == "/wp/v2/posts" || route == "/wp/v2/pages") {
		if query.Set("status", "any"); m.read(ctx, call, query, p) != http.StatusBadRequest {
			return
		}
		query.Del("status")
	}
	m.read(ctx, call, query, p)
}

// read returns the list's status, or 0 if there was no reply.
func (m *merger) read(ctx context.Context, call pipeline.Call, query url.Values, p *party) int {
	req := call.Request.Clone()
	for name, values := range query {
		req.Query[name] = values
	}
	req.RetryPolicy = nil // after a failure, each call retries by its own policy and deadline
	got, err := m.next(ctx, call.With(req))
	if err != nil {
		return 0
	}
	reading := pipeline.Classify(got.Response, reply.Whole)
	if got.Private || got.Diverted || got.StatusCode != http.StatusOK || reading.Kind != reply.Data {
		return got.StatusCode
	}
	items := map[string][]byte{}
	for item := range phpjson.Elements(reading.Payload.JSON) {
		id := phpjson.IDOf(item)
		if !slices.Contains(p.ids, id) {
			return got.StatusCode // the query was not applied, so its context may not have been either
		}
		if !isNumbered(item) {
			items[id] = item
		}
	}
	p.list, p.items = got.Response, items
	return got.StatusCode
}

var (
	counted = regexp.MustCompile(`-[0-9]{1,6}$`)
	// steady are the names whose number comes from the content.
	steady = regexp.MustCompile(`^(wp-image|wp-att|avatar|(gallery-)?columns|wp-embed-aspect-[0-9]+|has-background-dim)-[0-9]+$`)
)

// isNumbered reports HTML with a class or id such as wp-block-gallery-2. WordPress counts those on through a whole request, so alone they would differ.
func isNumbered(item []byte) bool {
	for _, opening := range [...]string{` class=\"`, ` id=\"`, ` id='`} {
		for _, after, found := bytes.Cut(item, []byte(opening)); found; _, after, found = bytes.Cut(after, []byte(opening)) {
			for name := range bytes.FieldsSeq(after[:max(bytes.IndexAny(after, `\'"`), 0)]) {
				if counted.Match(name) && !steady.Match(name) {
					return true
				}
			}
		}
	}
	return false
}
