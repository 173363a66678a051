package wptest_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/wordpress/wordpress/wptest"
)

const createPost, titled = "POST /wp/v2/posts", `{"title":"Hello"}`

func wantPosts(t *testing.T, site *wptest.Server, want int) {
	t.Helper()
	if got := len(site.Posts("post")); got != want {
		t.Errorf("the site has %d posts, want %d", got, want)
	}
}

func TestStatusFaultStopsTheWriteUnlessAfterWrite(t *testing.T) {
	eachKindOfSite(t, func(t *testing.T, site *wptest.Server) {
		site.Inject(wptest.Fault{Status: 429, Code: "slow_down", RetryAfter: 1500 * time.Millisecond})
		site.Inject(wptest.Fault{Status: 504, AfterWrite: true})
		expectReply(t, site, createPost, titled, "@Retry-After data.status", `429 slow_down "2" 429`)
		wantPosts(t, site, 0)
		expectReply(t, site, createPost, titled, "@Retry-After @Content-Type", `504 "" "text/html; charset=UTF-8"`)
		wantPosts(t, site, 1)
		expectReply(t, site, createPost, titled, "id", "201 2")
	})
}

func TestDroppedReplyFollowsTheWrite(t *testing.T) {
	eachKindOfSite(t, func(t *testing.T, site *wptest.Server) {
		site.Inject(wptest.Fault{DropReply: true})
		if got, err := send(site, adminRequest(t, site, createPost, titled)); err == nil {
			t.Errorf("got a %d reply, want a broken connection", got.status)
		}
		wantPosts(t, site, 1)
		if logged := site.Requests(); len(logged) != 1 || logged[0].Status != 0 {
			t.Errorf("logged %+v, want one request without a status", logged)
		}
	})
}

func TestWarningIsPrintedBeforeTheJSON(t *testing.T) {
	eachKindOfSite(t, func(t *testing.T, site *wptest.Server) {
		site.Inject(wptest.Fault{Warning: "Undefined <x>"})
		got, err := send(site, adminRequest(t, site, "GET /wp/v2/users/me?_fields=id", ""))
		if err != nil || got.status != http.StatusOK || !strings.HasPrefix(got.header.Get("Content-Type"), "application/json") ||
			!strings.HasPrefix(got.text, "<br />\n<b>Warning</b>:  Undefined &lt;x&gt;") || !strings.HasSuffix(got.text, `{"id":1}`) {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func TestFaultsChooseTheirRequests(t *testing.T) {
	site := wptest.NewServer(t)
	site.Inject(wptest.Fault{Method: "get", Route: "wp/v2/users/*", Skip: 1, Times: 2, Status: 503})
	site.Inject(wptest.Fault{Route: "/wp/v2/tags", Times: wptest.Always, Status: 502})
	var got []int
	for _, line := range []string{
		"GET /wp/v2/users/1", "PUT /wp/v2/users/1", "GET /wp/v2/users", "GET /wp/v2/users/me", "POST /wp/v2/users/2?_method=GET",
		"GET /wp/v2/users/1", "GET /wp/v2/tags", "GET /wp/v2/tags", "GET /wp/v2/tags",
	} {
		reply, err := send(site, adminRequest(t, site, line, ""))
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, reply.status)
	}
	if diff := cmp.Diff([]int{200, 200, 200, 503, 503, 200, 502, 502, 502}, got); diff != "" {
		t.Error(diff)
	}
	site.ClearFaults()
	expectReply(t, site, "GET /wp/v2/tags", "", "", "200")
}

func TestDelayRunsOnVirtualTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := wptest.NewServer(t, wptest.InProcess())
		site.Inject(wptest.Fault{Delay: time.Hour})
		expectReply(t, site, createPost, titled, "date", `201 "2000-01-01T01:00:00"`)
	})
}

func TestGivingUpDuringADelayLosesTheWriteUnlessAfterWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := wptest.NewServer(t, wptest.InProcess())
		for saved, afterWrite := range []bool{false, true} {
			site.Inject(wptest.Fault{Delay: time.Hour, AfterWrite: afterWrite})
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			_, err := send(site, adminRequest(t, site, createPost, titled).WithContext(ctx))
			cancel()
			if !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("got %v, want the deadline", err)
			}
			time.Sleep(2 * time.Hour)
			wantPosts(t, site, saved)
		}
	})
}

func TestCloseCutsOffADelayedReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site, start := wptest.New(), time.Now()
		site.Inject(wptest.Fault{Delay: time.Hour})
		time.AfterFunc(time.Second, site.Close)
		for range 2 {
			if _, err := send(site, adminRequest(t, site, createPost, titled)); err == nil || time.Since(start) != time.Second {
				t.Errorf("got %v after %v, want an error after 1s", err, time.Since(start))
			}
		}
	})
}

func TestTokensExpireByFaultAndByTheClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := wptest.NewServer(t, wptest.InProcess())
		logIn := func() (use func(want string)) {
			got, err := send(site, adminRequest(t, site, "POST /jwt-auth/v1/token", `{"username":"editor","password":"`+site.Editor.Password+`"}`))
			token, ok := pick(got.body, []string{"token"}).(string)
			if !ok {
				t.Fatalf("got %+v, %v", got, err)
			}
			return func(want string) {
				t.Helper()
				req := adminRequest(t, site, "GET /wp/v2/users/2?context=edit", "")
				req.Header.Set("Authorization", "Bearer "+token)
				expectOf(t, site, req, "", want)
			}
		}
		expectReply(t, site, "POST /jwt-auth/v1/token", `{"username":"editor","password":"x"}`, "", "403 [jwt_auth] incorrect_password")

		use := logIn()
		site.Inject(wptest.Fault{Skip: 1, ExpireTokens: true})
		use("200")
		use("403 jwt_auth_invalid_token")
		use("403 jwt_auth_invalid_token")

		use = logIn()
		time.Sleep(7*24*time.Hour - time.Second)
		use("200")
		time.Sleep(time.Second)
		use("403 jwt_auth_invalid_token")
	})
}

func TestRevokedAppPasswordIsAnonymous(t *testing.T) {
	site := wptest.NewServer(t)
	site.RevokeAppPassword("admin")
	expectReply(t, site, "GET /wp/v2/posts", "", "", "200")
	expectReply(t, site, "GET /wp/v2/users/me", "", "", "401 rest_not_logged_in")
}
