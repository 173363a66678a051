package hosts

import (
	"fmt"
	"iter"
	"slices"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/posts"
)

// host is a site behind a stack, and its clients.
type host struct {
	*livewp.Site
	admin, visitor *wordpress.WordpressClient
}

type step struct {
	name string
	run  func(*testing.T, host)
}

func TestLiveBehindEveryHealthyStack(t *testing.T) {
	for _, stack := range []livewp.Stack{
		livewp.Nginx, livewp.NginxCacheA, livewp.NginxCacheB, livewp.NginxCacheC,
		livewp.Varnish, livewp.VarnishCookiesOnly, livewp.Apache, livewp.ModSecurity,
	} {
		t.Run(string(stack), func(t *testing.T) {
			behind(t, stack).play(t, slices.Concat(everyday, pitfalls))
		})
	}
}

// The web server's password takes the Authorization header, so WordPress is given a cookie.
func TestLiveBehindAStagingPasswordACookieGetsIn(t *testing.T) {
	for _, stack := range []livewp.Stack{livewp.NginxStaging, livewp.ApacheStaging} {
		t.Run(string(stack), func(t *testing.T) {
			h := behind(t, stack)
			h.admin = liveclient.Admin(t, h.Site, func(b *wordpress.Bootstrapper) {
				b.WithHeader("Authorization", livewp.StagingAuthorization).WithAuth(auth.Cookie(h.Admin.Login, h.Admin.Password))
			})
			h.play(t, everyday)
		})
	}
}

// behind starts stack, and removes the posts and files that the test adds, without going through it.
func behind(t *testing.T, stack livewp.Stack) host {
	t.Helper()
	return hostAt(t, livewp.Behind(t, stack).Site)
}

func hostAt(t *testing.T, site *livewp.Site) host {
	t.Helper()
	last := site.PHP(t, `global $wpdb; echo $wpdb->get_var("SELECT MAX(ID) FROM $wpdb->posts");`)
	t.Cleanup(func() {
		site.PHP(t, fmt.Sprintf(`global $wpdb;
			foreach ($wpdb->get_col("SELECT ID FROM $wpdb->posts WHERE ID > %s") as $id) wp_delete_post($id, true);`, last))
	})
	return host{site, liveclient.Admin(t, site), liveclient.As(t, site, livewp.Account{})}
}

func (h host) play(t *testing.T, steps []step) {
	for _, s := range steps {
		t.Run(s.name, func(t *testing.T) { s.run(t, h) })
	}
}

func (h host) create(t *testing.T, title string, status posts.Status) *posts.Post {
	t.Helper()
	return expect.Must(h.admin.Posts.Create(t.Context(), posts.Input{Title: &title, Status: status}))(t)
}

// seeds selects the 30 seeded posts, oldest first.
func seeds(perPage int) posts.Query {
	return posts.Query{Search: "Seed", PerPage: perPage, OrderBy: "id", Order: "asc"}
}

func wantSeeds(t *testing.T, what string, walk iter.Seq2[*posts.Post, error]) {
	t.Helper()
	var got, want []string
	for post, err := range walk {
		expect.NoError(t, err)
		got = append(got, post.Slug)
	}
	for n := range 30 {
		want = append(want, fmt.Sprint("seed-", n+1))
	}
	expect.Equal(t, what, got, want)
}
