package graphql_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/graphql"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/rest"
)

func TestLiveEndpointIsFoundOnEveryKindOfSite(t *testing.T) {
	for _, kind := range []livewp.Kind{livewp.PlainPermalinks, livewp.IndexPermalinks, livewp.Subdirectory, livewp.Warnings, livewp.Multisite} {
		t.Run(string(kind), func(t *testing.T) {
			l := live(t, livewp.Variant(t, kind))
			expect.NoError(t, l.s.Mutate(t.Context(), createMutation, titled("gql-a"), nil, l.admin))
			l.created(t, "gql-a")
			wantTitle(t, l.s, titleQuery, graphql.ByGET())
		})
	}
}

func TestLiveRenamedEndpoint(t *testing.T) {
	l := live(t, livewp.Main(t))
	l.Plugin(t, `add_filter('graphql_endpoint', fn() => 'content');`)
	matches(t, l.s.Query(t.Context(), titleQuery, nil, nil), graphql.ErrNotInstalled, true)
	for _, endpoint := range []string{"/content", l.URL + "/content", "/index.php?content"} {
		wantTitle(t, connect(t, l.URL, graphql.Options{Endpoint: endpoint, GET: true}).GraphQL, titleQuery)
	}
}

func TestLiveMissingPluginIsNamed(t *testing.T) {
	for _, kind := range []livewp.Kind{livewp.Subdirectory, livewp.IndexPermalinks, livewp.PlainPermalinks} {
		t.Run(string(kind), func(t *testing.T) {
			site := livewp.Variant(t, kind)
			site.Plugin(t, `add_filter('option_active_plugins', '__return_empty_array');`)
			s := connect(t, site.URL, graphql.Options{}).GraphQL
			matches(t, s.Query(t.Context(), titleQuery, nil, nil), graphql.ErrNotInstalled, true)
			matches(t, s.Query(t.Context(), titleQuery, nil, nil, graphql.ByGET()), graphql.ErrNotInstalled, true)
			matches(t, s.Mutate(t.Context(), createMutation, hello, nil), graphql.ErrNotInstalled, true)
		})
	}
}

func TestLiveVariablesAndOperationName(t *testing.T) {
	l := live(t, livewp.Main(t))
	l.Plugin(t, `add_action('graphql_register_types', fn() => register_graphql_field('RootQuery', 'echo',
		['type' => 'String', 'args' => ['text' => ['type' => 'String']], 'resolve' => fn($root, $args) => $args['text']]));`)
	const text = `R&D <b> "q" \ + %20 #? é 🙂`
	for _, how := range []rest.Option{graphql.ByPOST(), graphql.ByGET(), graphql.Persisted()} {
		var out struct{ Echo string }
		expect.NoError(t, l.s.Query(t.Context(), "query Other{__typename} query Echo($t:String){echo(text:$t)}", titled(text), &out, graphql.OperationName("Echo"), how))
		equal(t, out.Echo, text)
	}
}

func TestLiveErrors(t *testing.T) {
	l := live(t, livewp.Main(t))
	l.Plugin(t, `define('GRAPHQL_DEBUG', true);
		add_action('graphql_register_types', fn() => register_graphql_field('Post', 'broken',
			['type' => 'String', 'resolve' => fn() => throw new RuntimeException('out of ink')]));`)
	var out titleData
	e := responseError(t, l.s.Query(t.Context(), "{generalSettings{title} posts(first:1){nodes{broken}}}", nil, &out, graphql.ByGET()))
	equal(t, out.GeneralSettings.Title, "Test Site")
	equal(t, e.Errors[0].String(), "posts.nodes.0.broken: Internal server error (out of ink)")
	equal(t, e.Errors[0].Locations, []graphql.Location{{Line: 1, Column: 46}})
	l.sent(t, "GET")

	for document, status := range map[string]int{"{posts{": 500, "{nope}": 200} {
		for range 2 {
			equal(t, responseError(t, l.s.Query(t.Context(), document, nil, nil, graphql.ByGET())).Response.StatusCode, status)
		}
		l.sent(t, "GET GET")
	}
	matches(t, l.s.Mutate(t.Context(), createMutation, titled("gql-refused"), nil), rest.ErrOutcomeUnknown, false)
	matches(t, l.s.Mutate(t.Context(), "mutation{", nil, nil, l.admin), rest.ErrOutcomeUnknown, false)
	l.created(t)
}

func TestLiveCachingAndRetries(t *testing.T) {
	l := live(t, livewp.Main(t))
	l.failNext(livewp.Fault{Status: 503})
	wantTitle(t, l.s, titleQuery, graphql.ByGET())
	wantTitle(t, l.s, titleQuery)
	wantTitle(t, l.s, titleQuery, graphql.ByGET())
	l.sent(t, "GET GET POST")
	expect.NoError(t, l.s.Query(t.Context(), createMutation, titled("gql-a"), nil, graphql.ByGET(), l.admin))
	wantTitle(t, l.s, titleQuery, graphql.ByGET())
	l.sent(t, "POST GET")
}

func TestLiveMutationThatRanUnseenIsNotResent(t *testing.T) {
	l := live(t, livewp.Main(t))
	l.Plugin(t, `add_action('save_post', fn($id, $post) => $post->post_title === 'gql-inside' ? throw new RuntimeException('no') : null, 10, 2);
		add_action('graphql_after_execute', fn($response, $request) => $request->params->variables['t'] === 'gql-after' ? throw new RuntimeException('no') : null, 10, 2);`)
	l.failNext(livewp.Fault{DropReply: true})
	titles := []string{"gql-dropped", "gql-inside", "gql-after"}
	for _, title := range titles {
		matches(t, l.s.Mutate(t.Context(), createMutation, titled(title), nil, l.admin), rest.ErrOutcomeUnknown, true)
	}
	l.created(t, titles...)
}

func TestLiveWalk(t *testing.T) {
	l := live(t, livewp.Main(t))
	l.PHP(t, `global $wpdb; for ($i = 0; $i < 90; $i++) {
		$date = gmdate('Y-m-d H:i:s', time() - 86400 - $i);
		$wpdb->insert($wpdb->posts, ['post_title' => "gql-$i", 'post_name' => "gql-$i", 'post_status' => 'publish', 'post_date' => $date, 'post_date_gmt' => $date]);
	}`)
	connection := allPosts
	connection.Variables = map[string]int{"first": 500}
	want, err := collect(t, l.s, connection)
	expect.NoError(t, err)
	equal(t, fmt.Sprint(len(want)), l.PHP(t, `echo wp_count_posts()->publish;`))
	l.sent(t, "POST POST")

	connection.Variables = map[string]int{"first": 25}
	var got []int64
	for item, err := range graphql.All[post](t.Context(), l.s, connection, graphql.ByGET()) {
		expect.NoError(t, err)
		if got = append(got, item.DatabaseID); len(got) == 50 {
			equal(t, l.PHP(t, fmt.Sprintf(`echo substr(get_the_title(%d), 0, 4);`, item.DatabaseID)), "gql-")
			l.PHP(t, fmt.Sprintf(`wp_delete_post(%d, true);`, item.DatabaseID))
		}
	}
	equal(t, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
	l.sent(t, "GET GET GET GET GET GET GET") // five pages, and two read again

	_, err = collect(t, l.s, graphql.Connection{
		Document:  "query($c:String){posts(first:5,after:$c){pageInfo{hasNextPage hasPreviousPage endCursor} edges{node{databaseId}}}}",
		Path:      "posts",
		Variables: map[string]string{"c": "garbage"},
	})
	matches(t, err, graphql.ErrCursorLost, true)
}

func TestLiveBatch(t *testing.T) {
	for name, c := range map[string]struct{ setting, value, requests string }{
		"default":      {"batch_limit", "10", "POST POST"},
		"lower limit":  {"batch_limit", "4", "POST POST POST POST"},
		"batching off": {"batch_queries_enabled", "off", "POST POST POST POST POST POST POST POST POST POST POST POST"},
	} {
		t.Run(name, func(t *testing.T) {
			l := live(t, livewp.Main(t))
			l.setting(t, c.setting, c.value)
			ops := slices.Repeat([]graphql.Op{{Document: "{__typename}"}}, 11)
			ops[1], ops[2] = graphql.Op{Document: createMutation, Variables: titled("gql-a")}, graphql.Op{Document: "{nope}"}
			var last titleData
			ops[10] = graphql.Op{Document: titleQuery, Out: &last}
			results, err := l.s.Batch(t.Context(), ops, l.admin)
			expect.NoError(t, err)
			equal(t, outcomes(results), "ddfdddddddd")
			equal(t, last.GeneralSettings.Title, "Test Site")
			l.sent(t, c.requests)
			l.created(t, "gql-a")
		})
	}
}

func TestLiveSyntaxErrorInABatchRunsTheRestOnce(t *testing.T) {
	l := live(t, livewp.Main(t))
	results, err := l.s.Batch(t.Context(), []graphql.Op{
		{Document: createMutation, Variables: titled("gql-a")}, {Document: "{posts{"}, {Document: createMutation, Variables: titled("gql-b")},
	}, l.admin)
	expect.NoError(t, err)
	equal(t, outcomes(results), "dfd")
	l.created(t, "gql-a", "gql-b")
}

func TestLiveAdapter(t *testing.T) {
	l := live(t, livewp.Variant(t, livewp.Warnings))
	_, err := throughAdapter(t, l.s.Adapter(l.admin, graphql.ByGET()), `{"query":"`+createMutation+`","variables":{"t":"gql-a"}}`)
	expect.NoError(t, err)
	l.created(t, "gql-a")
}

func TestLiveIgnoredCredentialsAreUnauthorized(t *testing.T) {
	l, ctx := live(t, livewp.Main(t)), t.Context()
	expect.NoError(t, l.s.Query(ctx, titleQuery, nil, nil, l.admin))
	expect.NoError(t, l.s.Query(ctx, titleQuery, nil, nil, l.admin, graphql.ByGET()))
	l.sent(t, "POST GET") // a healthy client asks nothing more

	revoked := rest.As(auth.AppPassword(l.Admin.Login, "aaaa bbbb cccc dddd eeee ffff"))
	matches(t, l.s.Query(ctx, titleQuery, nil, nil, revoked), rest.ErrUnauthorized, true)
	matches(t, l.s.Query(ctx, titleQuery, nil, nil, revoked, graphql.ByGET()), rest.ErrUnauthorized, true)
	err := l.s.Mutate(ctx, createMutation, titled("gql-denied"), nil, revoked)
	equal(t, rest.Advise(err), rest.Reconnect)
	l.created(t)
}
