package main

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/cmd/wpgo/internal/doctor"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/wptest"
)

const wrongPassword = "aaaa bbbb cccc dddd eeee ffff"

// takesProbes lets a read carry the content that doctor shows to a firewall.
var takesProbes = wptest.IgnoreParams("content")

// diagnose returns the report, and each check's status and cause by name.
func (e env) diagnose(t *testing.T, code int, args ...string) (doctor.Report, map[string]string) {
	t.Helper()
	var report doctor.Report
	expect.NoError(t, json.Unmarshal([]byte(e.run(t, code, append([]string{"doctor", "--json"}, args...)...).stdout), &report))
	expect.Equal(t, "ok", report.OK, code == 0)
	found := map[string]string{}
	for _, c := range report.Checks {
		found[c.Name] = strings.TrimSpace(string(c.Status) + " " + c.Cause)
		if c.Cause != "" && c.Remedy == "" {
			t.Errorf("no remedy in %+v", c)
		}
	}
	return report, found
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestDoctorPassesAHealthySiteAndOnlyReads(t *testing.T) {
	t.Parallel()
	site := wptest.NewServer(t, wptest.PlainPermalinks(), takesProbes)
	site.HandleGraphQL("", func(context.Context, wptest.GraphQLRequest) wptest.GraphQLReply {
		return wptest.GraphQLReply{Data: map[string]string{"__typename": "RootQuery"}}
	})
	report, found := admin(site).diagnose(t, 0)
	expect.Equal(t, "root", report.APIRoot, site.URL+"/index.php?rest_route=/")
	expect.Equal(t, "checks", found, map[string]string{
		"api": "ok", "redirects": "ok", "query": "ok", "credentials": "ok", "firewall": "ok", "uploads": "ok",
		"output": "ok", "batch": "ok", "abilities": "ok", "graphql": "ok", "companion": "absent",
		"cache": "skipped", "headers": "skipped", // wptest has no block types, and knows its routes in lower case only
	})
	contains(t, admin(site).run(t, 0, "doctor").stdout, "logged in as "+site.Admin.Username)
	for _, req := range site.Requests() {
		expect.Equal(t, "method for "+req.Route, cmp.Or(req.Query.Get("_method"), req.Method), http.MethodGet)
	}
}

func TestCredentialsGoOnlyToTheOriginOfWPURL(t *testing.T) {
	t.Parallel()
	home, other := wptest.NewServer(t, takesProbes), wptest.NewServer(t, takesProbes)
	_, found := admin(home).diagnose(t, 0, other.URL)
	expect.Equal(t, "elsewhere", found["credentials"], "skipped")
	contains(t, admin(home).run(t, 0, "export", "posts", "--url", other.URL).stderr, "not sending")
	for _, req := range other.Requests() {
		expect.Equal(t, "header for "+req.Route, req.Header.Get("Authorization"), "")
	}
	_, found = admin(home).diagnose(t, 0, home.URL+"/wp-admin/")
	expect.Equal(t, "same origin", found["credentials"], "ok")
	_, found = append(admin(other), "WP_URL=").diagnose(t, 0, other.URL)
	expect.Equal(t, "no WP_URL", found["credentials"], "ok")
}

func TestDoctorNamesARedirectToAnotherOrigin(t *testing.T) {
	t.Parallel()
	site := wptest.NewServer(t)
	old := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, site.URL+r.URL.RequestURI(), http.StatusMovedPermanently)
	})
	_, found := append(admin(site), "WP_URL="+old).diagnose(t, 1)
	expect.Equal(t, "api", found["api"], "problem private_address")
	report, found := append(admin(site), "WP_URL="+old).diagnose(t, 1, "--allow-host", site.URL)
	expect.Equal(t, "redirects", found["redirects"], "problem other_origin")
	expect.Equal(t, "credentials", found["credentials"], "skipped")
	contains(t, report.Checks[1].Remedy, "use "+site.URL+" as")
}

func TestDoctorDoesNotGuessWithoutXMLRPC(t *testing.T) {
	t.Parallel()
	site := wptest.NewServer(t)
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		expect.Equal(t, "method for "+r.URL.Path, r.Method, http.MethodGet)
		if r.URL.Path == "/xmlrpc.php" {
			http.Error(w, "Forbidden", http.StatusForbidden)
			return
		}
		site.ServeHTTP(w, r)
	})
	for _, password := range []string{wrongPassword, `"` + wrongPassword + `"`} { // cmd.exe keeps the quotes
		_, found := login(url, site.Admin.Username, password).diagnose(t, 1)
		expect.Equal(t, password, found["credentials"], "problem wrong_or_stripped")
	}
}

func TestDoctorReportsStrayOutputWithoutQuotingIt(t *testing.T) {
	t.Parallel()
	site := wptest.NewServer(t)
	site.Inject(wptest.Fault{Route: "/wp/v2/posts", Warning: "mysqli_connect('secret')", Times: wptest.Always})
	report, found := visitor(site.URL).diagnose(t, 0)
	expect.Equal(t, "output", found["output"], "warning php_messages")
	expect.Equal(t, "quoted", strings.Contains(report.String(), "secret"), false)
}

func TestDoctorTellsACrashingGraphQLFromOneThatRefusesVisitors(t *testing.T) {
	t.Parallel()
	site := wptest.NewServer(t)
	for status, want := range map[int]string{500: "warning graphql_crashes", 403: "ok"} {
		url := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/graphql" {
				site.ServeHTTP(w, r)
				return
			}
			w.Header().Set("X-GraphQL-URL", r.Host+"/graphql")
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_, _ = io.WriteString(w, `{"errors":[{"message":"No."}]}`)
		})
		_, found := visitor(url).diagnose(t, 0)
		expect.Equal(t, "graphql", found["graphql"], want)
	}
}

func TestDoctorNoticesAHostThatRefusesPOST(t *testing.T) {
	t.Parallel()
	site := wptest.NewServer(t)
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			_, _ = io.Copy(io.Discard, r.Body)
			http.Error(w, "Not Allowed", http.StatusMethodNotAllowed)
			return
		}
		site.ServeHTTP(w, r)
	})
	_, found := append(admin(site), "WP_URL="+url).diagnose(t, 0)
	expect.Equal(t, "checks", []string{found["firewall"], found["uploads"]}, []string{"warning blocks_post", "skipped"})
}

func TestDoctorSaysWhyNoAPIAnswers(t *testing.T) {
	t.Parallel()
	answer := func(status int, body string, header ...string) string {
		return serve(t, func(w http.ResponseWriter, _ *http.Request) {
			if header != nil {
				w.Header().Set(header[0], header[1])
			}
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		})
	}
	const page = "<html><body>Hello</body></html>"
	secure := httptest.NewUnstartedServer(http.NotFoundHandler())
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	for url, cause := range map[string]string{
		answer(200, page):          "not_wordpress",
		answer(200, `{"up":true}`): "not_wordpress",
		answer(403, page):          "blocked",
		answer(429, page):          "rate_limited",
		answer(500, page):          "server_error",
		secure.URL:                 "certificate",

		answer(401, page, "WWW-Authenticate", "Basic"):                                      "server_login",
		answer(503, page, "Retry-After", "600"):                                             "maintenance",
		answer(302, "", "Location", "/again"):                                               "redirect_loop",
		answer(401, `{"code":"rest_login_required","message":"No.","data":{"status":401}}`): "restricted",
		strings.Replace(answer(200, page), "http:", "https:", 1):                            "no_https",
		serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }):  "unreachable",
	} {
		_, found := visitor(url).diagnose(t, 1)
		expect.Equal(t, "api", found["api"], "problem "+cause)
	}
}

func TestTimeoutIsExplainedByItsFlag(t *testing.T) {
	t.Parallel()
	url := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	contains(t, visitor(url).run(t, 1, "doctor", "--timeout", "1ms").stdout, "(see --timeout)")
}
