package livewp_test

import (
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
)

// A test of the client on a stack proves nothing unless the stack has the habit that it is named for.
func TestLiveBehindEachCacheTheRightRepliesAreKept(t *testing.T) {
	type keeps struct{ Visitors, Queries, VisitorsForUsers, UsersForVisitors bool }
	livewp.Main(t).Plugin(t, `add_filter('rest_pre_serve_request', function ($served) { header('X-Made: ' . uniqid()); return $served; });`)
	for stack, want := range map[livewp.Stack]keeps{
		livewp.Nginx:              {},
		livewp.NginxCacheA:        {Visitors: true, VisitorsForUsers: true, UsersForVisitors: true},
		livewp.NginxCacheB:        {Visitors: true, Queries: true, VisitorsForUsers: true},
		livewp.NginxCacheC:        {Visitors: true, Queries: true, VisitorsForUsers: true, UsersForVisitors: true},
		livewp.Varnish:            {Visitors: true, Queries: true},
		livewp.VarnishCookiesOnly: {Visitors: true, Queries: true, VisitorsForUsers: true},
	} {
		t.Run(string(stack), func(t *testing.T) {
			site := livewp.Behind(t, stack)
			kept := func(route string, first, second livewp.Account) bool {
				made := func(as livewp.Account) string {
					return get(t, as, site.URL+"/wp-json/wp/v2/"+route).want(t, 200, site.URL).header.Get("X-Made")
				}
				stored := made(first)
				return made(second) == stored
			}
			expect.Equal(t, "what it keeps", keeps{
				Visitors:         kept("types", anonymous, anonymous),
				Queries:          kept("types?a=1", anonymous, anonymous),
				VisitorsForUsers: kept("tags", anonymous, site.Admin),
				UsersForVisitors: kept("statuses", site.Admin, anonymous),
			}, want)
		})
	}
}

func TestLiveBehindNginxAReloadEndsTheHTTP2Connection(t *testing.T) {
	site := livewp.Behind(t, livewp.Nginx)
	connections := map[string]bool{}
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{
		GotConn: func(info httptrace.GotConnInfo) { connections[info.Conn.LocalAddr().String()] = true },
	})
	read := func() {
		resp := expect.Must(http.DefaultClient.Do(expect.Must(http.NewRequestWithContext(ctx, http.MethodGet, site.URL+"/wp-json/wp/v2/types", nil))(t)))(t)
		defer resp.Body.Close()
		expect.Must(io.Copy(io.Discard, resp.Body))(t)
		expect.Equal(t, "reply", resp.Proto+" "+resp.Status, "HTTP/2.0 200 OK")
	}
	read()
	read()
	site.Reload(t)
	read()
	expect.Equal(t, "connections", len(connections), 2)
}

func TestLiveBehindModSecurityOnlyTheDefaultsRefuseBlocks(t *testing.T) {
	// WordPress answers 401 to a visitor's write, and the firewall 403.
	for stack, want := range map[livewp.Stack]int{livewp.ModSecurity: 401, livewp.ModSecurityDefaults: 403} {
		posts := livewp.Behind(t, stack).URL + "/wp-json/wp/v2/posts"
		body := strings.NewReader(`{"content":"<!-- wp:paragraph --><p>Hi</p><!-- /wp:paragraph -->"}`)
		expect.Must(send(t, anonymous, http.MethodPost, posts, body, "Content-Type", "application/json"))(t).want(t, want)
		expect.Must(send(t, anonymous, http.MethodDelete, posts+"/1", nil))(t).want(t, 403)
	}
}
