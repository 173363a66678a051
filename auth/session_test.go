package auth_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

func jwtWith(claims string) string {
	return "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".c2ln"
}

// poll calls once a second for the given time.
func poll(length time.Duration, once func(second int)) {
	for second := range int(length / time.Second) {
		once(second)
		time.Sleep(time.Second)
	}
}

func TestTokenIsRenewedAheadOfExpiry(t *testing.T) {
	for life, renewal := range map[time.Duration]time.Duration{
		time.Hour:        59 * time.Minute,
		20 * time.Second: 15 * time.Second,
		-time.Hour:       22500 * time.Millisecond, // a clock is wrong
	} {
		synctest.Test(t, func(t *testing.T) {
			tokens := &counter{life: life}
			client := build(t, always(ok).bootstrap(tokens.credentials()))
			for i, wait := range []time.Duration{0, renewal - 1, 1} {
				time.Sleep(wait)
				expect.NoError(t, call(t.Context(), client, me))
				expect.Equal(t, fmt.Sprint("logins for a life of ", life), tokens.logins.Load(), []int64{1, 1, 2}[i])
			}
		})
	}
}

func TestTokenFuncReadsTheExpiryOfAJWT(t *testing.T) {
	const oneHourIn = `{"exp":946688400}` // virtual time begins with the year 2000
	for token, want := range map[string]int64{jwtWith(oneHourIn): 2, jwtWith(`{"exp":1e300}`): 1, jwtWith(`{}`): 1, "a.!.c": 1, "opaque": 1} {
		synctest.Test(t, func(t *testing.T) {
			var fetches atomic.Int64
			client := build(t, always(ok).bootstrap(auth.TokenFunc(func(context.Context) (string, time.Time, error) {
				fetches.Add(1)
				return token, time.Time{}, nil
			})))
			for _, wait := range []time.Duration{0, 58 * time.Minute, time.Minute} {
				time.Sleep(wait)
				expect.NoError(t, call(t.Context(), client, me))
			}
			expect.Equal(t, "fetches of "+token, fetches.Load(), want)
		})
	}
}

var slowLogin = wptest.Fault{Route: "/jwt-auth/v1/token", Delay: 10 * time.Second}

var errVault = errors.New("the vault is sealed")

func TestTokenServesToItsEndWhileRenewalFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tokens := &counter{life: time.Hour, before: func(_ context.Context, login int64) error {
			if login > 1 {
				return errVault
			}
			return nil
		}}
		client := build(t, always(ok).bootstrap(tokens.credentials()))
		expect.NoError(t, call(t.Context(), client, me))
		time.Sleep(59 * time.Minute)
		poll(time.Minute, func(int) { expect.NoError(t, call(t.Context(), client, me)) })
		expect.Equal(t, "logins", tokens.logins.Load(), 7)
		if err := call(t.Context(), client, me); !errors.Is(err, errVault) {
			t.Errorf("got %v after expiry, want the renewal's error", err)
		}
	})
}

func TestFailedLoginIsReportedAndNotHammered(t *testing.T) {
	limited := refused(429, "slow_down")
	limited.Headers["Retry-After"] = "200"
	for name, c := range map[string]struct {
		answer       reply
		says         string
		unauthorized bool
		seconds      []int
	}{
		"wrong password": {refused(403, "incorrect_password"), "incorrect_password", true, []int{0, 30, 90, 210}},
		"outage":         {refused(503, "wp_die"), "503", false, []int{0, 1, 3, 7, 15, 31, 63, 123, 183, 243}},
		"rate limit":     {limited, "slow_down", false, []int{0, 200}},
		"no plugin":      {refused(404, "rest_no_route"), "no JWT plugin", false, []int{0, 1, 3, 7, 15, 31, 63, 123, 183, 243}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var seconds []int
				start, healed := time.Now(), false
				site := &fakeSite{answer: func(exchange) reply {
					if healed {
						return jsonReply(200, `{"token":"t"}`)
					}
					seconds = append(seconds, int(time.Since(start).Seconds()))
					return c.answer
				}}
				client := build(t, site.bootstrap(auth.JWT("ann", "pw")))
				var err error
				poll(5*time.Minute, func(int) {
					err = call(t.Context(), client, me)
					wantError(t, err, "logging in to "+siteURL, c.says)
					expect.Equal(t, "matches ErrUnauthorized", errors.Is(err, rest.ErrUnauthorized), c.unauthorized)
				})
				expect.Equal(t, "seconds with a login", seconds, c.seconds)

				failure, _ := errors.AsType[*auth.LoginError](err)
				healed = true
				time.Sleep(time.Until(failure.RetryAt))
				expect.NoError(t, call(t.Context(), client, me))
			})
		})
	}
}

func TestLoginErrorIsNotTakenForNewsOfTheCall(t *testing.T) {
	for _, code := range []string{"no_such_account", "rest_no_route"} {
		_, err := build(t, always(refused(404, code)).bootstrap(auth.JWT("ann", "pw"))).Posts.Get(t.Context(), 1)
		cause, ok := errors.AsType[*rest.Error](err)
		if !ok || cause.Code != code || errors.Is(err, rest.ErrNotFound) || errors.Is(err, rest.ErrNoRoute) {
			t.Errorf("got %v, want the cause, which must not pass for a missing post or post type", err)
		}
	}
}

func TestLackOfRightsCausesNoLogin(t *testing.T) {
	tokens := new(counter)
	client := build(t, always(refused(403, "rest_forbidden")).bootstrap(tokens.credentials()))
	for range 20 {
		wantError(t, call(t.Context(), client, me), "rest_forbidden")
	}
	expect.Equal(t, "logins", tokens.logins.Load(), 1)
}

func TestRefusalsThatNoLoginCuresCauseNoStorm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The host strips the header: public routes work and all others say 401.
		stripped := true
		site := &fakeSite{answer: func(e exchange) reply {
			if stripped && !strings.HasSuffix(e.Target, "/public") {
				return notLoggedIn
			}
			return ok
		}}
		tokens := new(counter)
		client := build(t, site.bootstrap(tokens.credentials()))
		poll(10*time.Minute, func(second int) {
			expect.NoError(t, call(t.Context(), client, rest.Request{Route: "/a/v1/public"}))
			wantError(t, call(t.Context(), client, rest.Request{Route: fmt.Sprint("/a/v1/", second)}), "strips")
		})
		if n := tokens.logins.Load(); n < 10 || n > 16 {
			t.Errorf("%d logins in ten minutes, want them to settle at one a minute", n)
		}
		stripped = false
		expect.NoError(t, call(t.Context(), client, me))
	})
}

func TestRenewalsThatHelpAreNeverHeldBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site, b := inProcess(t)
		client := build(t, b.WithAuth(auth.JWT(site.Editor.Username, site.Editor.Password)))
		for range 20 {
			expect.NoError(t, call(t.Context(), client, me))
			site.ExpireTokens()
		}
		expect.Equal(t, "logins", countLogins(site), 20)
	})
}

func TestLoginOutlivesItsCallerWhileWaitersLeaveOnTheirOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site, b := inProcess(t)
		site.Inject(slowLogin)
		client := build(t, b.WithAuth(auth.JWT(site.Editor.Username, site.Editor.Password)))
		for _, patience := range []time.Duration{time.Second, 2 * time.Second} {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			start, err := time.Now(), call(ctx, client, me)
			cancel()
			if !errors.Is(err, context.DeadlineExceeded) || time.Since(start) != patience {
				t.Errorf("got %v after %v, want a timeout after %v", err, time.Since(start), patience)
			}
		}
		expect.NoError(t, call(t.Context(), client, me))
		expect.Equal(t, "logins", countLogins(site), 1)
	})
}

func TestClosingOneClientDoesNotFailAnotherWithTheSameCredentials(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site, b := inProcess(t)
		// Were the second login instant, the closed client's call could finish with its token.
		bothSlow := slowLogin
		bothSlow.Times = 2
		site.Inject(bothSlow)
		b.WithAuth(auth.JWT(site.Editor.Username, site.Editor.Password))
		closing, staying := build(t, b), build(t, b)
		results := make(chan error)
		go func() { results <- call(t.Context(), closing, me) }()
		synctest.Wait()
		time.AfterFunc(time.Second, func() { closing.Close() })
		expect.NoError(t, call(t.Context(), staying, me))
		if err := <-results; !errors.Is(err, rest.ErrClosed) {
			t.Errorf("the closed client got %v, want ErrClosed", err)
		}
	})
}

func TestEachSiteHasItsOwnSession(t *testing.T) {
	site, credentials := always(ok), new(counter).credentials()
	for i, address := range []string{siteURL, siteURL + "/blog", siteURL} {
		expect.NoError(t, call(t.Context(), build(t, wordpress.Bootstrap(address).WithHTTPClient(&http.Client{Transport: site}).WithAuth(credentials)), me))
		expect.Equal(t, "token for "+address, site.requests()[i].Authorization, []string{"Bearer t1", "Bearer t2", "Bearer t1"}[i])
	}
}

func TestBrokenLoginFunctionFailsTheCallAndIsTriedAgain(t *testing.T) {
	for want, misbehave := range map[string]func(context.Context, rest.Doer) error{
		"panicked: boom":        func(context.Context, rest.Doer) error { panic("boom") },
		"ended its goroutine":   func(context.Context, rest.Doer) error { runtime.Goexit(); return nil },
		"no result after 2m0s":  func(context.Context, rest.Doer) error { time.Sleep(time.Hour); return nil },
		"needs that same login": func(ctx context.Context, client rest.Doer) error { return call(ctx, client, me) },
	} {
		synctest.Test(t, func(t *testing.T) {
			site, tokens := always(ok), new(counter)
			client := build(t, site.bootstrap(tokens.credentials()).WithTimeout(time.Hour))
			tokens.before = func(ctx context.Context, login int64) error {
				if login == 1 {
					return misbehave(ctx, client)
				}
				return nil
			}
			wantError(t, call(t.Context(), client, me), want)
			for _, wait := range []time.Duration{time.Second, time.Hour} {
				time.Sleep(wait)
				expect.NoError(t, call(t.Context(), client, me))
			}
			for _, sent := range site.requests() {
				expect.Equal(t, "token", sent.Authorization, "Bearer t2")
			}
		})
	}
}

func TestCustomSchemeRenewsThenFallsBackToLogin(t *testing.T) {
	keyed := func(key string, renew auth.LoginFunc) auth.LoginFunc {
		return func(context.Context, rest.Site) (auth.Session, error) {
			return auth.Session{Header: http.Header{"Authorization": {key}}, Renew: renew}, nil
		}
	}
	broken := func(context.Context, rest.Site) (auth.Session, error) { return auth.Session{}, errVault }
	timedOut := refused(440, "session_over")
	site := scripted(t, timedOut, ok, timedOut, ok, notLoggedIn)
	client := build(t, site.bootstrap(auth.Custom(auth.Scheme{
		Login: keyed("login", keyed("renewed", broken)),
		Check: func(_ *rest.Request, resp *rest.Response) rest.GrantVerdict {
			if resp.StatusCode == timedOut.Status {
				return rest.GrantStale
			}
			return rest.GrantAccepted
		},
	})))
	for range 3 {
		expect.Must(client.Raw(t.Context(), me))(t)
	}
	var keys []string
	for _, sent := range site.requests() {
		keys = append(keys, sent.Authorization)
	}
	expect.Equal(t, "keys", keys, []string{"login", "renewed", "renewed", "login", "login"})
}
