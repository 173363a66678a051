package abilities_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/abilities"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
	"github.com/wordpress/wordpress/wptest"
)

type note struct {
	Text string `json:"text"`
}

func TestRunPicksItsMethodAndRemembersIt(t *testing.T) {
	risky := echo("shop/task", anyObject)
	risky.Destructive = true
	for _, tc := range []struct {
		method  string
		ability wptest.Ability
	}{
		{"GET", readonly(echo("shop/task", anyObject))},
		{"DELETE", destructive(echo("shop/task", anyObject))},
		{"POST", echo("shop/task", anyObject)},
		{"POST", risky},
	} {
		site := wptest.NewServer(t)
		site.RegisterAbility(tc.ability)
		client := connect(t, site)
		for range 2 {
			var out note
			expect.NoError(t, client.Abilities.Run(t.Context(), " Shop/Task ", note{"a&b=c"}, &out, rest.Fields("text")))
			expect.Equal(t, "result", out, note{"a&b=c"})
		}
		expect.Equal(t, "calls", calls(site), []string{"GET shop/task", tc.method + " shop/task/run", tc.method + " shop/task/run"})
	}
}

func TestRunKeepsWhatItLearnsToOneSite(t *testing.T) {
	first, second := wptest.NewServer(t), wptest.NewServer(t)
	first.RegisterAbility(readonly(echo("shop/task", anyObject)))
	second.RegisterAbility(echo("shop/task", anyObject))
	client := connect(t, first)
	expect.NoError(t, client.Abilities.Run(t.Context(), "shop/task", note{}, nil))
	expect.NoError(t, client.Reconfigure(func(b *wordpress.Bootstrapper) {
		b.WithSite(second.URL).WithAuth(auth.AppPassword(second.Admin.Username, second.Admin.AppPassword))
	}))
	expect.NoError(t, client.Abilities.Run(t.Context(), "shop/task", note{}, nil))
	expect.Equal(t, "calls", calls(second), []string{"GET shop/task", "POST shop/task/run"})
}

func TestRunFindsTheMethodWithoutALogin(t *testing.T) {
	site := wptest.NewServer(t)
	site.RegisterAbility(destructive(echo("shop/task", anyObject)))
	client := connect(t, site)
	for range 2 {
		expect.NoError(t, client.Abilities.Run(t.Context(), "shop/task", note{"x"}, nil, rest.Anonymous()))
	}
	expect.Equal(t, "calls", calls(site), []string{
		"GET shop/task", "POST shop/task/run", "GET shop/task/run", "DELETE shop/task/run", "DELETE shop/task/run",
	})
	err := client.Abilities.Run(t.Context(), "shop/task", map[string]any{"text": nil}, nil, rest.Anonymous())
	if !errors.Is(err, abilities.ErrNotExpressible) {
		t.Errorf("got %v, want ErrNotExpressible", err)
	}
}

func TestRunWorksWhereDescriptionsAreSwitchedOff(t *testing.T) {
	site := wptest.NewServer(t)
	site.RegisterAbility(readonly(echo("shop/task", anyObject)))
	site.Inject(wptest.Fault{Method: "GET", Route: "/wp-abilities/v1/abilities/shop/task", Status: 404, Code: "rest_no_route"})
	var out note
	expect.NoError(t, connect(t, site).Abilities.Run(t.Context(), "shop/task", note{"x"}, &out))
	expect.Equal(t, "result", out, note{"x"})
}

func TestInputMeantForABodyNeverShowsInAURL(t *testing.T) {
	site := wptest.NewServer(t)
	site.RegisterAbility(echo("shop/sign-up", anyObject))
	expect.NoError(t, connect(t, site).Abilities.Run(t.Context(), "shop/sign-up", map[string]string{"password": "hunter2"}, nil, rest.Anonymous()))
	expect.Equal(t, "calls", calls(site), []string{"GET shop/sign-up", "POST shop/sign-up/run"})
}

func TestResultsAreCachedOnlyWhenAsked(t *testing.T) {
	site := wptest.NewServer(t)
	runs := 0
	site.RegisterAbility(wptest.Ability{Name: "shop/count", ReadOnly: true, Run: func(context.Context, json.RawMessage) (any, error) {
		runs++
		return runs, nil
	}})
	site.RegisterAbility(destructive(echo("shop/clear", anyObject)))
	client := connect(t, site, func(b *wordpress.Bootstrapper) { b.WithCache(cache.Options{TTL: time.Hour}) })
	count := func(opts ...rest.Option) (n int) {
		expect.NoError(t, client.Abilities.Run(t.Context(), "shop/count", nil, &n, opts...))
		return n
	}
	cached := rest.CacheFor(time.Hour)

	expect.Equal(t, "counts", []int{count(), count(), count(cached), count(cached)}, []int{1, 2, 3, 3})
	expect.NoError(t, client.Abilities.Run(t.Context(), "shop/clear", nil, nil, cached))
	expect.Equal(t, "count after a write", count(cached), 4)
}

func TestRunDecodesAnyResult(t *testing.T) {
	site := wptest.NewServer(t)
	site.RegisterAbility(echo("shop/echo", `{"type":["null","number","string","boolean","array"],"default":null}`))
	client := connect(t, site)
	for _, want := range []any{nil, "<b>text</b>", "", false, 1.5, []any{"a b"}} {
		var got any = "stale"
		if want != nil {
			got = nil
		}
		expect.NoError(t, client.Abilities.Run(t.Context(), "shop/echo", want, &got))
		expect.Equal(t, "result", got, want)
	}
}

func TestABlankPageIsNotANullResult(t *testing.T) {
	site := wptest.NewServer(t)
	site.RegisterAbility(echo("shop/task", anyObject))
	site.Handle("POST /wp-abilities/v1/abilities/shop/task/run", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
	})
	if err := connect(t, site).Abilities.Run(t.Context(), "shop/task", nil, nil); !errors.Is(err, rest.ErrOutcomeUnknown) {
		t.Errorf("got %v, want ErrOutcomeUnknown", err)
	}
}

func TestAFailureAfterTheAbilityBeganIsOfUnknownOutcome(t *testing.T) {
	site := wptest.NewServer(t)
	badOutput := echo("shop/bad-output", anyObject)
	badOutput.OutputSchema = json.RawMessage(`{"type":"integer"}`)
	throws := wptest.Ability{Name: "shop/throws", Run: func(context.Context, json.RawMessage) (any, error) { return nil, errors.New("boom") }}
	site.RegisterAbility(badOutput)
	site.RegisterAbility(throws)
	throws.Name = "shop/reads"
	site.RegisterAbility(readonly(throws))
	site.RegisterAbility(echo("shop/picky", `{"type":"integer"}`))
	client := connect(t, site)

	for name, unknown := range map[string]bool{"shop/bad-output": true, "shop/throws": true, "shop/reads": false, "shop/picky": false} {
		err := client.Abilities.Run(t.Context(), name, nil, nil)
		if err == nil || errors.Is(err, rest.ErrOutcomeUnknown) != unknown {
			t.Errorf("%s: got %v, want an error whose outcome is unknown: %v", name, err, unknown)
		}
	}
}

func TestALostPostIsNotRunAgain(t *testing.T) {
	site := wptest.NewServer(t)
	site.RegisterAbility(echo("shop/buy", anyObject))
	site.Inject(wptest.Fault{Method: "POST", DropReply: true})
	client := connect(t, site, func(b *wordpress.Bootstrapper) { b.WithRetryPolicy(retry.Standard()) })
	if err := client.Abilities.Run(t.Context(), "shop/buy", nil, nil); !errors.Is(err, rest.ErrOutcomeUnknown) {
		t.Errorf("got %v, want ErrOutcomeUnknown", err)
	}
	expect.Equal(t, "calls", calls(site), []string{"GET shop/buy", "POST shop/buy/run"})
}

func TestAResultThatCannotBeStoredIsRefusedBeforeTheRun(t *testing.T) {
	site := wptest.NewServer(t)
	mentions(t, connect(t, site).Abilities.Run(t.Context(), "shop/buy", nil, note{}), "pointer")
	expect.Equal(t, "requests", len(site.Requests()), 0)
}
