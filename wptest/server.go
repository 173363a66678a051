package wptest

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime/debug"
	"slices"
	"sync"
	"testing"
	"time"
)

// CodeNotModelled is the error code of the 501 reply to a request that the server does not model.
const CodeNotModelled = "wptest_not_modelled"

// inProcessURL is safe to call without the site's transport: a loopback address needs no DNS and
// skips proxies, and port 1 is reserved for a service that nobody runs.
const inProcessURL = "https://127.0.0.1:1"

// Server is a WordPress site held in memory. It starts with three accounts, the category
// Uncategorized and no posts. It is safe for concurrent use.
type Server struct {
	// URL is the site's address, without a trailing slash. Do not change it.
	URL string
	// Admin, Editor and Subscriber are the accounts the site starts with, numbered 1, 2 and 3.
	Admin, Editor, Subscriber User

	config
	t        testing.TB // nil outside a test
	listener *httptest.Server
	open     context.Context // ends at Close
	close    context.CancelFunc
	running  sync.WaitGroup // in-process requests
	mux      http.ServeMux  // routes from Handle

	mu sync.RWMutex // guards store, and is never held while a user's handler runs
	store

	traffic
}

type config struct {
	inProcess       bool
	plainPermalinks bool
	shuffleTies     bool
	noLog           bool
	clock           func() time.Time
	startZone       *time.Location
	ignoredParams   []string
}

// Option configures a Server.
type Option func(*config)

// InProcess makes NewServer open no socket, which testing/synctest requires. Only
// [Server.HTTPClient] then reaches the site. Its URL is https://127.0.0.1:1,
// so any other client fails to connect without leaving the machine.
func InProcess() Option { return func(c *config) { c.inProcess = true } }

// PlainPermalinks serves the API only at ?rest_route=. As on such a site, /wp-json/ is then the home page.
func PlainPermalinks() Option { return func(c *config) { c.plainPermalinks = true } }

// ShuffleTies orders posts that sort alike differently for every page, as MySQL may, so that a walk
// by date misses some and repeats others. By default ties are ordered by id.
func ShuffleTies() Option { return func(c *config) { c.shuffleTies = true } }

// WithoutRequestLog keeps [Server.Requests] empty, for tests that make very many calls.
func WithoutRequestLog() Option { return func(c *config) { c.noLog = true } }

// WithClock sets the site's clock, which dates posts and tokens. The default is time.Now.
// The function must be safe for concurrent use and must not call the Server.
func WithClock(now func() time.Time) Option { return func(c *config) { c.clock = now } }

// WithTimezone sets the site's time zone. The default is UTC.
func WithTimezone(zone *time.Location) Option { return func(c *config) { c.startZone = zone } }

// IgnoreParams names query parameters and body fields to ignore, as WordPress ignores those it does
// not know. Without it an unknown name fails the test.
func IgnoreParams(names ...string) Option {
	return func(c *config) { c.ignoredParams = append(c.ignoredParams, names...) }
}

// NewServer starts a site on a loopback port and closes it when the test ends.
// A request that the site does not model fails t.
func NewServer(t testing.TB, opts ...Option) *Server {
	t.Helper()
	s := start(t, opts)
	t.Cleanup(s.Close)
	return s
}

// New starts an in-process site outside a test, for examples and demos. Reach it through
// [Server.HTTPClient], as described at [InProcess], and close it when done.
// Where a site from NewServer would stop its test because of bad seed data, this one panics.
func New(opts ...Option) *Server { return start(nil, append(slices.Clip(opts), InProcess())) }

func start(t testing.TB, opts []Option) *Server {
	s := &Server{URL: inProcessURL, t: t, config: config{clock: time.Now, startZone: time.UTC}}
	for _, opt := range opts {
		opt(&s.config)
	}
	s.open, s.close = context.WithCancel(context.Background())
	if !s.inProcess {
		s.listener = httptest.NewUnstartedServer(s)
		s.listener.Config.BaseContext = func(net.Listener) context.Context { return s.open }
		s.URL = "http://" + s.listener.Listener.Addr().String()
	}
	s.install()
	if s.listener != nil {
		s.listener.Start()
	}
	return s
}

// install gives a new site what WordPress's installer would.
func (s *Server) install() {
	s.store = newStore(s.startZone)
	s.routeIndex()
	s.routeTokens()
	s.routeBatch()
	s.routeUsers()
	s.routeComments()
	s.routeSettings()
	s.routeSearch()
	s.routeTypes()
	s.routeStatuses()
	s.routeTaxonomies()
	s.routeAbilities()
	s.routeAbilityCategories()
	s.addPostType(&postType{PostType: PostType{Name: "post", RESTBase: "posts"}, label: "Posts"})
	s.addPostType(&postType{PostType: PostType{Name: "page", RESTBase: "pages", Hierarchical: true}, label: "Pages"})
	s.addPostType(&postType{PostType: PostType{Name: "attachment", RESTBase: "media"}, label: "Media"})
	s.RegisterTaxonomy(Taxonomy{Name: "category", RESTBase: "categories", Hierarchical: true, PostTypes: []string{"post"}})
	s.RegisterTaxonomy(Taxonomy{Name: "post_tag", RESTBase: "tags", PostTypes: []string{"post"}})
	s.RegisterMeta("post", Meta{Key: "footnotes"})
	s.RegisterMeta("page", Meta{Key: "footnotes"})
	s.AddTerm(Term{Name: "Uncategorized"})
	s.Admin = s.AddUser(User{Username: "admin", Role: "administrator"})
	s.Editor = s.AddUser(User{Username: "editor", Role: "editor"})
	s.Subscriber = s.AddUser(User{Username: "subscriber"})
}

// Close stops the site, cuts off delayed replies, cancels the contexts of running handlers and waits
// for them. It may be called twice.
func (s *Server) Close() {
	s.trafficMu.Lock() // no in-process request may begin between here and Wait
	s.close()
	s.trafficMu.Unlock()
	if s.listener != nil {
		s.listener.Close()
	}
	s.running.Wait()
}

// now is the site's time, which WordPress keeps to the second. The caller holds s.mu.
func (s *Server) now() time.Time { return s.local(s.clock()) }

func (s *Server) local(t time.Time) time.Time { return t.Truncate(time.Second).In(s.zone) }

// misuse stops a test that set the site up wrongly.
func (s *Server) misuse(format string, args ...any) {
	message := "wptest: " + fmt.Sprintf(format, args...)
	if s.t == nil {
		panic(message)
	}
	s.t.Fatal(message)
}

// reportPanic, when deferred, fails the test for a panic that net/http would only log.
func (s *Server) reportPanic() {
	cause := recover()
	if cause == nil {
		return
	}
	if cause != http.ErrAbortHandler && s.t != nil { //nolint:errorlint // a panic value, compared as net/http does
		s.t.Error("wptest: a handler panicked:", cause, "\n"+string(debug.Stack()))
		cause = http.ErrAbortHandler
	}
	panic(cause)
}

// notModelled fails the test and returns the reply that says why.
func (s *Server) notModelled(format string, args ...any) *reply {
	message := "wptest does not model " + fmt.Sprintf(format, args...)
	if s.t != nil {
		s.t.Error(message)
	}
	return fail(http.StatusNotImplemented, CodeNotModelled, message)
}
