package plugin_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/wordpress/wordpress/companion"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/rest"
)

func (b bench) problems(t *testing.T) []string {
	t.Helper()
	return expect.Must(rest.Send[struct{ Problems []string }](t.Context(), b.client, rest.Request{Route: "/wpgo/v1/status"}))(t).Problems
}

func TestLiveTablesOfVersion1StillOpen(t *testing.T) {
	b := newBench(t, livewp.Main(t))
	b.Plugin(t, `add_filter('salt', fn($salt, $scheme) => $scheme === 'secure_auth' ? 'the salt of the sample' : $salt, 10, 2);`)
	b.PHP(t, `global $wpdb; foreach (explode(";\n", <<<'SQL'
`+string(expect.Must(os.ReadFile("testdata/schema-1.sql"))(t))+`
SQL) as $statement) trim($statement) === '' || $wpdb->query($statement) !== false || livewp_fail($wpdb->last_error);`)

	repeat := b.send(t, create+"?_fields=id", object{"title": "once-sample"}, key, "sample")
	expect.Equal(t, "a stored reply", []any{repeat.outcome(), repeat.Item.ID}, []any{"201", int64(4242)})
	expect.Equal(t, "a write that died", b.send(t, "POST /wp/v2/tags", object{"name": "once-sample"}, key, "sample-died").outcome(), lost)
	expect.Equal(t, "problems", b.problems(t), []string{})

	start := b.PHP(t, `echo Wpgo\Companion\Cursor::at(Wpgo\Companion\ChangeTable::from(1, 0)[0]);`)
	expect.Equal(t, "the log", expect.Must(companion.Changes(t.Context(), b.client, start))(t).Changes[:2], []companion.Change{
		{Kind: companion.Post, Type: "post", ID: 4242, Route: "/wp/v2/posts/4242", Removed: true},
		{Kind: companion.Term, Type: "category", ID: 4243, Route: "/wp/v2/categories/4243", Removed: true},
	})
	expect.Equal(t, "webhooks", expect.Must(companion.Subscriptions(t.Context(), b.client))(t),
		[]companion.Subscription{{URL: "https://backend.example/hook", Failures: 2, LastError: "status 503"}})
}

func TestLiveTablesArePrunedAndMayBreak(t *testing.T) {
	b := newBench(t, livewp.Main(t))
	body := object{"title": "once-pruned"}
	afterDays := func(days int) string {
		b.sql(t, fmt.Sprintf(`UPDATE $keys SET expires = expires - 86400 * %d, reply_expires = reply_expires - 86400 * %[1]d`, days))
		b.PHP(t, `wp_next_scheduled('wpgo_companion_prune') || livewp_fail('not scheduled'); do_action('wpgo_companion_prune');`)
		return b.send(t, create, body, key, "pruned").outcome() + ", posts: " + b.count(t, "once-pruned")
	}
	b.send(t, create, body, key, "pruned")
	expect.Equal(t, "after 6, 89 and 91 days", []string{afterDays(6), afterDays(83), afterDays(2)}, []string{"201, posts: 1", lost + ", posts: 1", "201, posts: 2"})

	for i, damage := range []string{`ALTER TABLE $keys DROP COLUMN state`, `DROP TABLE $keys`} {
		b.sql(t, damage)
		refused := b.send(t, create, object{"title": "once-refused"}, key, "broken")
		expect.Equal(t, damage, []any{refused.outcome(), b.count(t, "once-refused"), len(b.problems(t))}, []any{"501 wpgo_unavailable", "0", 1})
		update := b.send(t, "PUT "+b.newPost(t, "once-ordinary"), object{"content": "x"})
		expect.Equal(t, "an ordinary write", []any{update.outcome(), len(update.Warnings)}, []any{"200", 0})

		b.SwitchCompanion(t, false)
		b.SwitchCompanion(t, true)
		expect.Equal(t, "after activating it again", b.send(t, create, body, key, fmt.Sprint("repaired-", i)).outcome(), "201")
	}
}

func TestLiveARepeatDoesNotRunInATableMadeSinceItsFirstTry(t *testing.T) {
	const tableHeader = "X-Wpgo-Key-Table"
	b := newBench(t, livewp.Main(t))
	body := object{"title": "once-remade"}
	table := b.send(t, create, body, key, "remade").Header.Get(tableHeader)
	reactivate := func() { b.SwitchCompanion(t, false); b.SwitchCompanion(t, true) }
	reactivate()
	expect.Equal(t, "a first try that never came", b.send(t, create, object{"title": "once-late"}, key, "late", tableHeader, table).outcome(), "201")

	b.sql(t, `DROP TABLE $keys`)
	reactivate()
	expect.Equal(t, "a repeat, one that names no table, and posts",
		[]string{b.send(t, create, body, key, "remade", tableHeader, table).outcome(), b.send(t, create, body, key, "remade").outcome(), b.count(t, "once-remade")},
		[]string{lost, lost, "1"})
}

func TestLiveAnOddSiteWorksOn(t *testing.T) {
	b := newBench(t, livewp.Main(t))
	b.Plugin(t, `
		isset($_SERVER['HTTP_X_SQLITE']) && add_filter('query', fn($sql) => str_contains($sql, 'GET_LOCK') ? "SELECT '1=1'" : $sql);
		isset($_SERVER['HTTP_X_ODD_META']) && add_filter('get_post_metadata', fn($value, $id, $key) => $key === '' ? 'odd' : $value, 10, 3);
		add_filter('rest_post_item_schema', fn($schema) => ['title' => 'Article'] + $schema);`)
	post := b.newPost(t, "once-odd")
	expect.Equal(t, "a database that pretends to lock: without and with a key",
		[]string{b.send(t, "PUT "+post, object{"content": "x"}, "X-Sqlite", "1").outcome(), b.send(t, "PUT "+post, object{"content": "y"}, "X-Sqlite", "1", key, "sqlite").outcome()},
		[]string{"200", "501 wpgo_unavailable"})
	expect.Equal(t, "a filter that spoils meta", b.send(t, "GET "+post+"?_fields=id", nil, "X-Odd-Meta", "1").outcome(), "200")

	body := object{"title": "once-retitled"}
	expect.Equal(t, "a schema with its own title: a crash, its repeat, and posts",
		[]string{b.send(t, create, body, key, "schema", "X-Die-At", "save_post").outcome(), b.send(t, create, body, key, "schema").outcome(), b.count(t, "once-retitled")},
		[]string{fatal, "201", "1"})
}

func TestLiveEachSiteOfANetworkHasItsOwnKeys(t *testing.T) {
	network := livewp.Variant(t, livewp.Multisite)
	const tables = `global $wpdb; echo implode(' ', $wpdb->get_col("SHOW TABLES LIKE '%wpgo_keys'"));`
	t.Cleanup(func() { expect.Equal(t, "tables after uninstalling", network.PHP(t, tables), "") })
	for _, b := range []bench{newBench(t, network), benchOn(t, network.Members[0])} {
		b.eightMakeOne(t)
	}
	member := benchOn(t, network.Members[1])
	member.oneOfEightWins(t)

	made := network.PHP(t, `$id = wpmu_create_blog(get_network()->domain, '/gamma/', 'Gamma', 1);
		switch_to_blog($id); do_action('activate_`+livewp.CompanionFile+`'); restore_current_blog(); global $wpdb;
		$exists = fn() => (int) (bool) $wpdb->get_var("SHOW TABLES LIKE 'wp_{$id}_wpgo_keys'");
		echo $exists(); wp_delete_site($id); echo $exists();`)
	expect.Equal(t, "a site's table before and after deleting the site", made, "10")
}
