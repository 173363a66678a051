package plugin_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/rest"
)

type object = map[string]any

// hooks lets a request ask, in headers, for a fatal error, a pause or a new database connection at an action.
const hooks = `
add_action('init', fn() => register_post_meta('post', 'glaze', ['type' => 'string', 'single' => true, 'show_in_rest' => true]));
foreach ([
	'HTTP_X_DIE_AT' => fn() => no_such_function(),
	'HTTP_X_PAUSE_AT' => fn() => usleep(150000),
	'HTTP_X_RECONNECT_AT' => function () { global $wpdb; $wpdb->close(); $wpdb->db_connect(); },
] as $header => $act) {
	[$hook, $turn] = explode(' ', ($_SERVER[$header] ?? 'never') . ' 1');
	add_filter($hook, function ($value = null) use ($act, &$turns, $header, $turn) {
		($turns[$header] = ($turns[$header] ?? 0) + 1) == $turn && $act();
		return $value;
	});
}`

// bench is a site with the plugin, and a client that adds nothing to its requests.
type bench struct {
	*livewp.Site
	client *wordpress.WordpressClient
}

func newBench(t *testing.T, site *livewp.Site) bench {
	site.Companion(t)
	site.Plugin(t, hooks)
	return benchOn(t, site)
}

// benchOn removes, when the test ends, the posts and tags whose names start with "once-".
func benchOn(t *testing.T, site *livewp.Site) bench {
	t.Cleanup(func() {
		site.PHP(t, `global $wpdb;
			foreach ($wpdb->get_col("SELECT ID FROM $wpdb->posts WHERE post_title LIKE 'once-%'") as $id) wp_delete_post($id, true);
			foreach ($wpdb->get_col("SELECT term_id FROM $wpdb->terms WHERE name LIKE 'once-%'") as $id) wp_delete_term($id, 'post_tag');`)
	})
	return bench{site, liveclient.Admin(t, site)}
}

// answer is a reply, with what the tests look at.
type answer struct {
	*rest.Response
	Code string
	Item struct {
		ID   int64
		GUID struct{ Raw string }
		Meta struct{ Glaze string }
		Tags []int64
	}
}

func (a answer) outcome() string { return strings.TrimSpace(fmt.Sprint(a.StatusCode, " ", a.Code)) }

// send takes a line such as "POST /wp/v2/posts", and headers as pairs of name and value.
func (b bench) send(t *testing.T, line string, body any, headers ...string) (a answer) {
	t.Helper()
	method, target, _ := strings.Cut(line, " ")
	route, param, _ := strings.Cut(target, "?")
	req := (&rest.Request{Method: method, Route: route, Body: body}).Clone()
	if name, value, found := strings.Cut(param, "="); found {
		req.Query.Set(name, value)
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := b.client.Do(t.Context(), req)
	if err != nil {
		t.Error(err)
		return answer{Response: &rest.Response{Header: http.Header{}}}
	}
	a.Response = resp
	if refusal, refused := errors.AsType[*rest.Error](resp.Decode(&a.Item)); refused {
		a.Code = refusal.Code
	}
	return a
}

func (b bench) newPost(t *testing.T, title string) (route string) {
	t.Helper()
	made := b.send(t, "POST /wp/v2/posts", object{"title": title})
	expect.NoError(t, made.Err())
	return fmt.Sprint("/wp/v2/posts/", made.Item.ID)
}

// count says how many posts in any status have a title that holds text.
func (b bench) count(t *testing.T, text string) string {
	t.Helper()
	return expect.Must(b.client.Raw(t.Context(), rest.Request{Route: "/wp/v2/posts"},
		rest.Param("search", text), rest.Param("status", "any"), rest.Fields("id")))(t).Header.Get("X-Wp-Total")
}

func (b bench) sql(t *testing.T, statement string) string {
	t.Helper()
	return b.PHP(t, `global $wpdb; echo $wpdb->get_var(str_replace('$keys', "{$wpdb->prefix}wpgo_keys", <<<'SQL'
`+statement+`
SQL)); $wpdb->last_error && livewp_fail($wpdb->last_error);`)
}

// together runs eight calls at once.
func together[T any](call func(i int) T) []T {
	results := make([]T, 8)
	var all sync.WaitGroup
	for i := range results {
		all.Go(func() { results[i] = call(i) })
	}
	all.Wait()
	return results
}

func tally(answers []answer) map[string]int {
	counts := map[string]int{}
	for _, a := range answers {
		counts[a.outcome()]++
	}
	return counts
}
