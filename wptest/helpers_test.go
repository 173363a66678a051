package wptest_test

import (
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/wordpress/wordpress/wptest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// eachKindOfSite runs a test over a socket and in process.
func eachKindOfSite(t *testing.T, test func(*testing.T, *wptest.Server)) {
	t.Run("socket", func(t *testing.T) { test(t, wptest.NewServer(t)) })
	t.Run("in process", func(t *testing.T) { test(t, wptest.NewServer(t, wptest.InProcess())) })
}

// adminRequest builds a request from a line such as "GET /wp/v2/posts", and a JSON body.
func adminRequest(t *testing.T, site *wptest.Server, line, body string) *http.Request {
	t.Helper()
	method, route, _ := strings.Cut(line, " ")
	address := site.URL + "/wp-json" + route
	if strings.HasPrefix(route, "/graphql") {
		address = site.URL + route
	}
	req, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Content-Type", "application/json")
	req.SetBasicAuth(site.Admin.Username, site.Admin.AppPassword)
	return req
}

// send uses the socket if the site has one.
func send(site *wptest.Server, req *http.Request) (answer, error) {
	if strings.HasPrefix(site.URL, "http://") {
		return exchange(http.DefaultClient, req)
	}
	return exchange(site.HTTPClient(), req)
}

// expectReply makes a request as the administrator and checks the reply, written as in a conformance script.
func expectReply(t *testing.T, site *wptest.Server, line, body, picks, want string) {
	t.Helper()
	expectOf(t, site, adminRequest(t, site, line, body), picks, want)
}

func expectOf(t *testing.T, site *wptest.Server, req *http.Request, picks, want string) {
	t.Helper()
	got, err := send(site, req)
	if err != nil {
		t.Fatal(err)
	}
	if summary := got.summary(picks); summary != want {
		t.Errorf("%s %s\n got %s\nwant %s", req.Method, req.URL.RequestURI(), summary, want)
	}
}

// watchedTest keeps the failures that a site reports.
type watchedTest struct {
	testing.TB
	mu       sync.Mutex
	failures []string
}

func (w *watchedTest) Error(args ...any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.failures = append(w.failures, fmt.Sprintln(args...))
}

func (w *watchedTest) Fatal(args ...any) {
	w.Error(args...)
	runtime.Goexit()
}

func (w *watchedTest) reported() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.Join(w.failures, "\n")
}
