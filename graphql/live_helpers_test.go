package graphql_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/graphql"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/rest"
)

// liveSite is a real site behind a proxy that notes each request's method.
type liveSite struct {
	*livewp.Site
	client *wordpress.WordpressClient // anonymous
	s      *graphql.Service
	admin  rest.Option

	mu      sync.Mutex
	methods []string
	fault   livewp.Fault // for the next request
}

var activePlugins string // the same on every site, so read once

func hasPlugin(t *testing.T, name string) bool {
	t.Helper()
	if activePlugins == "" {
		activePlugins = livewp.Main(t).PHP(t, `echo 'active: ', implode(' ', get_option('active_plugins'));`)
	}
	return strings.Contains(activePlugins, "/"+name+".php")
}

func live(t *testing.T, site *livewp.Site, plugins ...string) *liveSite {
	t.Helper()
	for _, plugin := range append(plugins, "wp-graphql") {
		if !hasPlugin(t, plugin) {
			t.Skipf("needs the %s plugin: see docs/graphql.md", plugin)
		}
	}
	l := &liveSite{Site: site, admin: rest.As(auth.AppPassword(site.Admin.Login, site.Admin.AppPassword))}
	proxy := livewp.Proxy(t, site, func(r *http.Request) (fault livewp.Fault) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.methods = append(l.methods, r.Method)
		fault, l.fault = l.fault, fault
		return fault
	})
	l.client = connect(t, proxy.URL, graphql.Options{})
	l.s = l.client.GraphQL
	t.Cleanup(func() {
		site.PHP(t, `global $wpdb;
			foreach ($wpdb->get_col("SELECT ID FROM $wpdb->posts WHERE post_title LIKE 'gql-%' OR post_type = 'graphql_document'") as $id) {
				wp_delete_post($id, true);
			}`)
	})
	return l
}

// sent checks the methods of the requests since it was last called.
func (l *liveSite) sent(t *testing.T, want string) {
	t.Helper()
	l.mu.Lock()
	defer l.mu.Unlock()
	equal(t, strings.Join(l.methods, " "), want)
	l.methods = nil
}

func (l *liveSite) failNext(fault livewp.Fault) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fault = fault
}

// created checks the titles of the posts that the test has made, oldest first.
func (l *liveSite) created(t *testing.T, want ...string) {
	t.Helper()
	titles := l.PHP(t, `global $wpdb; echo implode(' ', $wpdb->get_col("SELECT post_title FROM $wpdb->posts WHERE post_type = 'post' AND post_title LIKE 'gql-%' ORDER BY ID"));`)
	if got := strings.Fields(titles); !slices.Equal(got, want) {
		t.Errorf("the site has posts %q; want %q", got, want)
	}
}

// setting overrides one of the plugins' settings until the test ends.
func (l *liveSite) setting(t *testing.T, name, value string) {
	t.Helper()
	l.Plugin(t, fmt.Sprintf(`add_filter('graphql_get_setting_section_field_value', fn($value, $default, $name) => $name === %q ? %q : $value, 10, 3);`, name, value))
}

func titled(title string) map[string]string { return map[string]string{"t": title} }
