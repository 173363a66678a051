package wordpress_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

var atOnce = &retry.Policy{BaseDelay: retry.NoDelay}

func TestRequestPolicyOverridesTheClientsBothWays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := fakesite.Script(fakesite.Page(503))
		plain, retrying := fakesite.Build(t, site.Bootstrap()), fakesite.Build(t, site.Bootstrap().WithRetryPolicy(retry.Standard()))
		expect.Equal(t, "attempts", []int{
			fakesite.Call(t, plain, "GET /a").Attempts, fakesite.Call(t, plain, "GET /a", rest.Retry(retry.Standard())).Attempts,
			fakesite.Call(t, retrying, "GET /a").Attempts, fakesite.Call(t, retrying, "GET /a", rest.Retry(retry.None())).Attempts,
			fakesite.Call(t, retrying, "POST /a").Attempts,
		}, []int{1, 3, 3, 1, 1})
		site.WantCount(t, 9)
	})
}

func TestRetryingTransportDoesNotMultiplyTries(t *testing.T) {
	for policy, want := range map[*retry.Policy]int{atOnce: 3, retry.None(): 1, nil: 3} {
		site := fakesite.Script(fakesite.Page(503))
		client := fakesite.Build(t, site.Bootstrap().WithHTTPClient(&http.Client{Transport: retry.NewTransport(site, atOnce)}))
		fakesite.Call(t, client, "GET /a", rest.Retry(policy))
		site.WantCount(t, want)
	}
}

func TestErrorWithoutAResponseTellsAttemptsAndDuration(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := fakesite.Script(reply{Delay: time.Hour})
		client := fakesite.Build(t, site.Bootstrap().WithRetryPolicy(&retry.Policy{Jitter: retry.NoJitter}))
		_, err := fakesite.Try(t.Context(), client, "GET /a")
		fakesite.WantError(t, err, context.DeadlineExceeded, "30s", "WithAttemptTimeout")
		failed, _ := errors.AsType[*rest.CallError](err)
		expect.Equal(t, "attempts and duration", []any{failed.Attempts, failed.Duration}, []any{3, 91500 * time.Millisecond})
	})
}

func TestOneClockForTheWholeCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := fakesite.New(func(r request) reply {
			if strings.HasSuffix(r.URL.Path, "/slow") {
				return reply{Delay: time.Hour}
			}
			return reply{Status: 429, Header: map[string]string{"Retry-After": "6"}}
		})
		client := fakesite.Build(t, site.Bootstrap().WithRetryPolicy(retry.Standard()).WithTimeout(10*time.Second))
		resp := fakesite.Call(t, client, "GET /a")
		expect.Equal(t, "the last real response", []any{resp.StatusCode, resp.Attempts, resp.Duration}, []any{429, 2, 6 * time.Second})

		began := time.Now()
		_, err := fakesite.Try(t.Context(), client, "GET /slow")
		fakesite.WantError(t, err, context.DeadlineExceeded, "WithTimeout")
		expect.Equal(t, "waited", time.Since(began), 10*time.Second)

		ctx, cancel := context.WithCancelCause(t.Context())
		time.AfterFunc(time.Second, func() { cancel(io.ErrClosedPipe) })
		_, err = fakesite.Try(ctx, client, "GET /a")
		fakesite.WantError(t, err, context.Canceled)
		fakesite.WantError(t, err, io.ErrClosedPipe)
		expect.Equal(t, "waited", time.Since(began), 11*time.Second)
	})
}

func cutAfter(text string) io.Reader {
	return io.MultiReader(strings.NewReader(text), iotest.ErrReader(io.ErrUnexpectedEOF))
}

func TestBodyCutShortIsRetried(t *testing.T) {
	client := fakesite.Build(t, fakesite.Script(reply{Stream: cutAfter("[1,")}, reply{Body: "[1,2]"}).Bootstrap().WithRetryPolicy(atOnce))
	expect.Equal(t, "body", string(fakesite.Call(t, client, "GET /a").Body), "[1,2]")
}

func TestDownloadIsRetriedOnlyUntilItsFirstByte(t *testing.T) {
	site := fakesite.Script(fakesite.Page(503), reply{Stream: cutAfter("")}, reply{Stream: cutAfter("abc")}, reply{Body: "abcdef"})
	client := fakesite.Build(t, site.Bootstrap().WithRetryPolicy(&retry.Policy{MaxAttempts: 9, BaseDelay: retry.NoDelay}).WithMaxResponseBytes(60))
	var file bytes.Buffer
	_, err := client.Raw(t.Context(), wordpress.Request{URL: "/file", Output: &file})
	fakesite.WantError(t, err, io.ErrUnexpectedEOF)
	expect.Equal(t, "written", file.String(), "abc")
	site.WantCount(t, 3)
}

func TestStreamsAreSentOnceWhateverTheStrategy(t *testing.T) {
	always := &retry.Policy{Strategy: retry.StrategyFunc(func(a retry.Attempt) (time.Duration, bool) { return 0, a.Number < 3 })}
	for body, want := range map[*wordpress.Request]int{
		{Body: rest.Bytes{Data: []byte("x")}}:               3,
		{Body: rest.Stream{Reader: strings.NewReader("x")}}: 1,
		{Body: strings.NewReader("x")}:                      1,
		{Body: rest.Multipart{}}:                            1,
	} {
		site := fakesite.Script(fakesite.Page(503))
		body.Method, body.Route = "PUT", "/a"
		_, _ = fakesite.Build(t, site.Bootstrap().WithAPIRoot(fakesite.API).WithRetryPolicy(always)).Do(t.Context(), body)
		site.WantCount(t, want)
	}
}

func TestPredicateCanReadTheBody(t *testing.T) {
	client := fakesite.Build(t, fakesite.Script(reply{Body: `"busy"`}, reply{Body: `"done"`}).Bootstrap().WithRetryPolicy(&retry.Policy{
		BaseDelay: retry.NoDelay,
		Transient: func(a retry.Attempt) bool {
			body, _ := io.ReadAll(a.Response.Body)
			return string(body) == `"busy"`
		},
	}))
	expect.Equal(t, "body", string(fakesite.Call(t, client, "GET /a").Body), `"done"`)
}

func TestNetHTTPDoesNotReplayAKeyedWrite(t *testing.T) {
	var writes atomic.Int64
	server, _ := countingServer(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && r.Header.Get("Idempotency-Key") == "k" {
			writes.Add(1)
			panic(http.ErrAbortHandler)
		}
		_, _ = io.WriteString(w, "{}")
	})
	client := fakesite.Build(t, wordpress.Bootstrap(server.URL).WithRetryPolicy(atOnce))
	fakesite.Call(t, client, "GET /warm")
	_, err := fakesite.Try(t.Context(), client, "POST /a", rest.Header("Idempotency-Key", "k"))
	fakesite.WantError(t, err, rest.ErrOutcomeUnknown)
	expect.Equal(t, "writes", writes.Load(), 1)

	_, _ = fakesite.Try(t.Context(), client, "POST /a", rest.Header("Idempotency-Key", "k"),
		rest.Retry(&retry.Policy{BaseDelay: retry.NoDelay, TrustIdempotencyKey: true}))
	expect.Equal(t, "writes when the key is trusted", writes.Load(), 4)
}

func TestRejectedCertificateIsNeitherRetriedNorUncertain(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	_, err := fakesite.Try(t.Context(), fakesite.Build(t, wordpress.Bootstrap(server.URL).WithRetryPolicy(atOnce)), "PUT /a")
	if failed, ok := errors.AsType[*rest.CallError](err); !ok || failed.Attempts != 1 || errors.Is(err, rest.ErrOutcomeUnknown) {
		t.Errorf("got %v", err)
	}
}

func TestWhichWritesMayHaveRun(t *testing.T) {
	for name, test := range map[string]struct {
		reply   reply
		unknown bool
	}{
		"no reply":             {reply{Err: io.EOF}, true},
		"reply cut short":      {reply{Status: 201, Stream: cutAfter(`{"id"`)}, true},
		"gateway page":         {fakesite.Page(504), true},
		"gateway JSON":         {reply{Status: 502, Body: `{"code":"upstream","message":"x"}`}, true},
		"PHP fatal":            {fakesite.Refusal(500, "internal_server_error"), true},
		"redirect to a page":   {fakesite.Redirect(302, "/thanks"), true},
		"see other":            {fakesite.Redirect(303, "/x/wp-json/wp/v2/posts"), true},
		"redirect to far page": {fakesite.Redirect(302, "https://other.test/thanks"), true},
		"page with status 200": {fakesite.Page(200), true},
		"empty 200":            {reply{Stream: http.NoBody}, true},
		"meta not stored":      {fakesite.Refusal(500, "rest_meta_database_error"), true},
		"connection refused":   {reply{Err: &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}}, false},
		"refusal":              {fakesite.Refusal(400, "rest_invalid_param"), false},
		"refusal sent as 500":  {fakesite.Refusal(500, "existing_user_login"), false},
		"maintenance":          {fakesite.Refusal(503, "wp_die"), false},
		"firewall":             {fakesite.Page(403), false},
		"site moved":           {fakesite.Redirect(301, "https://other.test/wp-json/wp/v2/posts"), false},
	} {
		site := fakesite.Script(test.reply)
		_, err := fakesite.Build(t, site.Bootstrap().WithAPIRoot(fakesite.API).WithRetryPolicy(atOnce)).Posts.Create(t.Context(), posts.Input{})
		if err == nil || errors.Is(err, rest.ErrOutcomeUnknown) != test.unknown {
			t.Errorf("%s: got %v, want unknown outcome: %v", name, err, test.unknown)
		}
		site.WantCount(t, 1)
	}
}

func TestRetriedDeleteSucceedsOnlyAfterAnUnknownOutcome(t *testing.T) {
	gone := fakesite.Refusal(404, "rest_post_invalid_id")
	for name, test := range map[string]struct {
		first, second reply
		succeeds      bool
	}{
		"lost reply, then gone":     {reply{Err: io.EOF}, gone, true},
		"gateway, then in trash":    {fakesite.Page(502), fakesite.Refusal(410, "rest_already_trashed"), true},
		"gone from the start":       {gone, gone, false},
		"rate limited, then gone":   {fakesite.Page(429), gone, false},
		"lost reply, then no route": {reply{Err: io.EOF}, fakesite.Refusal(404, "rest_no_route"), false},
		"lost reply, then 404 page": {reply{Err: io.EOF}, fakesite.Page(404), false},
	} {
		err := fakesite.Build(t, fakesite.Script(test.first, test.second).Bootstrap().WithRetryPolicy(atOnce)).Posts.Delete(t.Context(), 7)
		if (err == nil) != test.succeeds {
			t.Errorf("%s: Delete gave %v", name, err)
		}
	}
}
