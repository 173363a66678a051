package permalink_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/permalink"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// The settings are filters, so they end with the test. The theme is a stub, which is quicker than a block theme.
const settings = `
add_filter('pre_option_permalink_structure', fn() => get_option('resolve_structure', '/%postname%/'));
add_filter('pre_option_rewrite_rules', fn() => get_option('resolve_rules'));
add_filter('pre_option_posts_per_page', fn() => 1);
add_filter('pre_option_show_on_front', fn() => get_option('resolve_front') ? 'page' : 'posts');
add_filter('pre_option_page_on_front', fn() => (int) get_option('resolve_front'));
add_filter('pre_option_page_for_posts', fn() => (int) get_option('resolve_blog'));
add_action('init', function () {
	register_post_type('book', ['public' => true, 'show_in_rest' => true, 'rest_base' => 'books', 'has_archive' => 'library', 'rewrite' => ['slug' => 'read']]);
	register_taxonomy('genre', 'book', ['public' => true, 'show_in_rest' => true, 'rest_base' => 'genres', 'query_var' => 'kind']);
});
$mode = get_option('resolve_mode');
if ($mode === 'unlinked') {
	remove_action('template_redirect', 'rest_output_link_header', 11);
}
add_action('template_redirect', function () use ($mode) {
	if ($mode === 'headless') {
		wp_redirect('https://front.example' . $_SERVER['REQUEST_URI']);
		exit;
	}
}, 1);
add_action('template_redirect', function () use ($mode) {
	if ($mode !== 'theme') {
		echo $mode === 'blank' ? '' : '<html><body class="' . implode(' ', get_body_class()) . '">';
		exit;
	}
}, 2000);`

const content = `
$add = fn(string $slug, array $more = []) => wp_insert_post($more + ['post_title' => "Resolve $slug", 'post_name' => $slug, 'post_status' => 'publish', 'post_author' => 1]);
$parent = wp_insert_term('Resolve news', 'category')['term_id'];
$child = wp_insert_term('Resolve local', 'category', ['parent' => $parent])['term_id'];
$ids = [
	'category' => $parent, 'child' => $child, 'tag' => wp_insert_term('Résolu', 'post_tag', ['slug' => '解決'])['term_id'],
	'genre' => wp_insert_term('Resolve verse', 'genre')['term_id'],
	'post' => $add('resolve-old', ['post_date' => '2011-03-04 00:00:00', 'post_content' => 'quokka<!--nextpage-->two', 'post_category' => [$parent]]),
	'foreign' => $add('привет', ['post_date' => '2011-03-04 23:59:59', 'post_category' => [$child]]),
	'later' => $add('resolve-later', ['post_date' => '2011-04-03 12:00:00']),
	'draft' => $add('resolve-draft', ['post_status' => 'draft']), 'private' => $add('resolve-private', ['post_status' => 'private']),
	'book' => $add('resolve-book', ['post_type' => 'book']), 'unwritten' => $add('resolve-unwritten', ['post_type' => 'book', 'post_status' => 'draft']),
	'front' => $add('resolve-front', ['post_type' => 'page']), 'blog' => $add('resolve-blog', ['post_type' => 'page']),
];
$ids['twin'] = $add('resolve-team', ['post_type' => 'page']);
$ids['nested'] = $add('resolve-team', ['post_type' => 'page', 'post_parent' => $ids['twin']]);
wp_update_post(['ID' => $ids['post'], 'post_name' => 'resolve-new']);
wp_set_object_terms($ids['foreign'], $ids['tag'], 'post_tag');
wp_set_object_terms($ids['book'], $ids['genre'], 'genre');
update_option('resolve_ids', $ids);
echo json_encode($ids);`

const removal = `
foreach (get_option('resolve_ids') as $name => $id) {
	$taxonomy = ['category' => 'category', 'child' => 'category', 'tag' => 'post_tag', 'genre' => 'genre'][$name] ?? null;
	$taxonomy ? wp_delete_term($id, $taxonomy) : wp_delete_post($id, true);
}
foreach (['ids', 'structure', 'rules', 'front', 'blog', 'mode'] as $name) delete_option("resolve_$name");`

// links are WordPress's own.
const links = `
global $wp_rewrite;
$wp_rewrite->matches = 'matches';
update_option('resolve_rules', $wp_rewrite->rewrite_rules());
$ids = get_option('resolve_ids');
$pretty = $wp_rewrite->using_permalinks();
$paged = fn(string $link) => $pretty ? user_trailingslashit(trailingslashit($link) . 'page/2') : add_query_arg('paged', 2, $link);
$links = array_map('get_permalink', array_diff_key($ids, array_flip(['category', 'child', 'tag', 'genre'])));
echo json_encode($links + [
	'category' => get_term_link($ids['category']), 'category 2' => $paged(get_term_link($ids['category'])),
	'tag' => get_term_link($ids['tag']), 'genre' => get_term_link($ids['genre']), 'author' => get_author_posts_url(1),
	'year' => get_year_link(2011), 'month 2' => $paged(get_month_link(2011, 3)), 'day' => get_day_link(2011, 3, 4),
	'library' => get_post_type_archive_link('book'), 'search' => get_search_link('quokka two'), 'home' => home_url('/'),
	'post 2' => $pretty ? user_trailingslashit(trailingslashit($links['post']) . '2') : add_query_arg('page', 2, $links['post']),
	'blog 2' => $paged(get_option('resolve_blog') ? $links['blog'] : home_url('/')), 'feed' => get_feed_link(),
	'preview' => get_preview_post_link($ids['unwritten']),
]);`

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	expect.NoError(t, json.Unmarshal([]byte(text), &value))
	return value
}

func TestLiveResolve(t *testing.T) {
	site := livewp.Main(t)
	site.Plugin(t, settings)
	id := decode[map[string]int64](t, site.PHP(t, content))
	t.Cleanup(func() { site.PHP(t, removal) })

	setups := []setup{
		{"/%postname%/", "theme", false}, {"", "classes", true}, {"/%day%/%monthnum%/%year%/%postname%", "blank", true},
		{"/%year%/%monthnum%/%day%/%postname%/", "classes", false}, {"/archives/%post_id%", "blank", false},
		{"/%category%/%postname%.html", "unlinked", true}, {"/%year%/%monthnum%/%postname%/", "headless", true}, {"", "headless", false},
		{"", "unlinked", true},
	}
	if !site.AtLeast("7.0") {
		setups = setups[1:3]
	}
	for _, s := range setups {
		t.Run(strings.ReplaceAll(s.structure, "/", " ")+","+s.mode, func(t *testing.T) {
			front, blog := int64(0), int64(0)
			if s.staticFront {
				front, blog = id["front"], id["blog"]
			}
			site.PHP(t, fmt.Sprintf(`foreach (['structure' => '%s', 'mode' => '%s', 'front' => %d, 'blog' => %d] as $name => $value) update_option("resolve_$name", $value);`,
				s.structure, s.mode, front, blog))
			client := liveclient.Admin(t, site, func(b *wordpress.Bootstrapper) {
				if b.WithCache(cache.Options{}); s.structure == "" && s.mode == "headless" {
					b.WithAPIRoot(site.URL + "/?rest_route=/") // every page that could name it redirects
				}
			})
			s.check(t, client, id, decode[map[string]string](t, site.PHP(t, links)))
		})
	}
}

type setup struct {
	structure, mode string
	staticFront     bool
}

// seen is a target, with the posts that its query gives.
type seen struct {
	Kind           permalink.Kind
	Type           string
	ID             int64
	Front, Preview bool
	Page           int
	MovedTo        string
	Posts          []int64
}

func (s setup) check(t *testing.T, client *wordpress.WordpressClient, id map[string]int64, link map[string]string) {
	want := func(address string, want seen, opts ...rest.Option) {
		t.Helper()
		target, err := client.Resolve(t.Context(), address, opts...)
		if err != nil {
			t.Errorf("%s: %v", address, err)
			return
		}
		got := seen{target.Kind, target.Type, target.ID, target.Front, target.Preview, target.Page, target.MovedTo, nil}
		if want.Kind != permalink.Other {
			want.Page = cmp.Or(want.Page, 1)
		}
		if want.Posts != nil {
			target.Query.PerPage = cmp.Or(map[int]int{2: 1}[target.Page], 10)
			for _, post := range expect.Must(posts.Of[posts.Post](client, target.Lists[0]).List(t.Context(), target.Query))(t).Items {
				got.Posts = append(got.Posts, post.ID)
			}
		}
		expect.Equal(t, address, got, want)
	}
	post := func(name, postType string) seen { return seen{Kind: permalink.Post, Type: postType, ID: id[name]} }
	ids := func(names ...string) (list []int64) {
		for _, name := range names {
			list = append(list, id[name])
		}
		return list
	}
	pathOf := func(name string) string { return strings.TrimPrefix(link[name], client.SiteURL()) }

	want(link["post"], post("post", "post"))
	want(pathOf("post 2"), seen{Kind: permalink.Post, Type: "post", ID: id["post"], Page: 2})
	want(link["foreign"], post("foreign", "post"))
	want(expect.Must(url.PathUnescape(pathOf("foreign")))(t), post("foreign", "post"))
	want(link["twin"], post("twin", "page"))
	want(link["nested"], post("nested", "page"))
	want(link["book"], post("book", "book"))
	want(link["category"], seen{Kind: permalink.Term, Type: "category", ID: id["category"], Posts: ids("foreign", "post")})
	want(link["category 2"], seen{Kind: permalink.Term, Type: "category", ID: id["category"], Page: 2, Posts: ids("post")})
	want(link["tag"], seen{Kind: permalink.Term, Type: "post_tag", ID: id["tag"], Posts: ids("foreign")})
	want(link["genre"], seen{Kind: permalink.Term, Type: "genre", ID: id["genre"], Posts: ids("book")})
	want(link["author"], seen{Kind: permalink.Author, ID: 1})
	if !strings.HasPrefix(s.structure, "/%day%") { // there WordPress answers 404 to its own links
		want(link["year"], seen{Kind: permalink.Date, Posts: ids("later", "foreign", "post")})
		want(link["month 2"], seen{Kind: permalink.Date, Page: 2, Posts: ids("post")})
	}
	want(link["day"], seen{Kind: permalink.Date, Posts: ids("foreign", "post")})
	want(link["library"], seen{Kind: permalink.Archive, Type: "book", Posts: ids("book")})
	want(link["search"], seen{Kind: permalink.Search, Posts: ids("post")})
	want("/?s=resolve&post_type=book", seen{Kind: permalink.Search, Posts: ids("book")})
	if s.staticFront {
		want(link["home"], seen{Kind: permalink.Post, Type: "page", ID: id["front"], Front: true})
		want(link["blog"], seen{Kind: permalink.Blog, ID: id["blog"]})
		want(link["blog 2"], seen{Kind: permalink.Blog, ID: id["blog"], Page: 2})
	} else {
		want(link["home"], seen{Kind: permalink.Blog, Front: true})
		want(link["blog 2"], seen{Kind: permalink.Blog, Front: true, Page: 2})
	}

	moved := post("post", "post")
	if s.structure != "" {
		moved.MovedTo = pathOf("post")
	}
	want(fmt.Sprintf("/?p=%d", id["post"]), moved)
	missing := []string{"/resolve-nothing/at-all/", link["draft"], link["private"], link["preview"], fmt.Sprintf("/?p=%d", id["private"]), "/?p=99999999"}
	missing = append(missing, "/?book=resolve-nothing", "/?taxonomy=genre&term=resolve-nothing", "/?tag=resolve-front")
	if s.mode == "headless" {
		missing = append(missing, strings.NewReplacer("page/2", "page/3", "paged=2", "paged=3").Replace(link["category 2"]),
			strings.NewReplacer("resolve-new/2", "resolve-new/3", "page=2", "page=3").Replace(link["post 2"]))
	} else {
		want(link["feed"], seen{Kind: permalink.Other})
		if strings.Contains(s.structure, "%postname%") {
			want(strings.Replace(link["post"], "resolve-new", "resolve-old", 1), moved)
		}
	}
	for _, address := range slices.Compact(missing) {
		if target, err := client.Resolve(t.Context(), address); !errors.Is(err, rest.ErrNotFound) {
			t.Errorf("%s gave %+v, %v; want ErrNotFound", address, target, err)
		}
	}
	want(link["preview"], seen{Kind: permalink.Post, Type: "book", ID: id["unwritten"], Preview: true}, permalink.Previews())
	want(link["draft"], seen{Kind: permalink.Post, Type: "post", ID: id["draft"], Preview: true}, permalink.Previews())
}

func TestLiveResolveOnOddHosts(t *testing.T) {
	for _, kind := range []livewp.Kind{livewp.IndexPermalinks, livewp.Subdirectory, livewp.RenamedPrefix, livewp.Warnings, livewp.Multisite} {
		t.Run(string(kind), func(t *testing.T) {
			site := livewp.Variant(t, kind)
			client := liveclient.Admin(t, site)
			post := expect.Must(client.Posts.BySlug(t.Context(), "seed-3"))(t)
			path := expect.Must(url.Parse(post.Link))(t).Path
			for address, movedTo := range map[string]string{path: "", fmt.Sprintf("%s/?p=%d", site.URL, post.ID): path} {
				target := expect.Must(client.Resolve(t.Context(), address))(t)
				expect.Equal(t, address, []string{target.Route, target.MovedTo}, []string{fmt.Sprint("/wp/v2/posts/", post.ID), movedTo})
			}
			if _, err := client.Resolve(t.Context(), strings.Replace(path, "seed-3", "nothing-here", 1)); !errors.Is(err, rest.ErrNotFound) {
				t.Errorf("a missing post gave %v", err)
			}
			for _, member := range site.Members {
				expect.Equal(t, "a member's post", expect.Must(client.Resolve(t.Context(), member.URL+"/?p=1"))(t).Kind, permalink.Other)
			}
		})
	}
}
