package abilities_test

import (
	"errors"
	"testing"

	"github.com/wordpress/wordpress/abilities"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/rest"
)

// The annotations of live/changing come from an option, so that a test can change them.
const liveAbilities = `
add_action('wp_abilities_api_init', function () {
	$add = function ($name, $annotations, $schema, $run) {
		wp_register_ability("live/$name", array_filter([
			'label' => $name, 'description' => $name, 'category' => 'site',
			'input_schema' => $schema, 'execute_callback' => $run, 'permission_callback' => '__return_true',
			'meta' => ['show_in_rest' => true, 'annotations' => $annotations],
		]));
	};
	$order = json_decode('` + orderSchema + `', true);
	$echo = fn ($input = null) => ['method' => $_SERVER['REQUEST_METHOD'], 'input' => $input];
	$add('get', ['readonly' => true], $order, $echo);
	$add('delete', ['destructive' => true, 'idempotent' => true], $order, $echo);
	$add('post', [], $order, $echo);
	$add('changing', ['readonly' => !get_option('live_ability_writes')], $order, $echo);
	$add('nothing', [], null, fn () => null);
	$add('word', ['readonly' => true], null, fn () => 'a word');
	$add('throws', [], null, function () { throw new Exception('boom'); });
});`

type echoed struct {
	Method string `json:"method"`
	Input  order  `json:"input"`
}

func siteWithAbilities(t *testing.T, site *livewp.Site) *livewp.Site {
	t.Helper()
	if !site.AtLeast("6.9") {
		t.Skip("abilities came with WordPress 6.9")
	}
	site.Plugin(t, liveAbilities)
	return site
}

func TestLiveInputArrivesIntactByEveryMethod(t *testing.T) {
	for _, site := range []*livewp.Site{livewp.Main(t), livewp.Variant(t, livewp.PlainPermalinks), livewp.Variant(t, livewp.Warnings)} {
		siteWithAbilities(t, site)
		for _, anonymous := range []bool{false, true} {
			client := liveclient.Admin(t, site)
			want := awkwardOrder()
			var as rest.Option
			if anonymous {
				as = rest.Anonymous()
				want.None = []string{"x"} // without the schema, an empty list is refused
			}
			for name, method := range map[string]string{"live/get": "GET", "live/delete": "DELETE", "live/post": "POST"} {
				var got echoed
				expect.NoError(t, client.Abilities.Run(t.Context(), name, want, &got, as))
				expect.Equal(t, site.URL+" "+name, got, echoed{method, want})
			}
		}
	}
}

func TestLiveRunRecoversWhenAnnotationsChange(t *testing.T) {
	site := siteWithAbilities(t, livewp.Main(t))
	client := liveclient.Admin(t, site)
	t.Cleanup(func() { site.PHP(t, `delete_option('live_ability_writes');`) })
	method := func(input any) string {
		var got echoed
		expect.NoError(t, client.Abilities.Run(t.Context(), "live/changing", input, &got))
		return got.Method
	}

	expect.Equal(t, "at first", method(nil), "GET")
	site.PHP(t, `update_option('live_ability_writes', 1);`)
	expect.Equal(t, "with input that only POST can carry", method(map[string]any{"extra": nil}), "POST")
	site.PHP(t, `delete_option('live_ability_writes');`)
	expect.Equal(t, "changed back", method(nil), "GET")
}

func TestLiveResultsOfEveryKind(t *testing.T) {
	noisy := livewp.Variant(t, livewp.Warnings)
	for _, site := range []*livewp.Site{livewp.Main(t), noisy} {
		client := liveclient.Admin(t, siteWithAbilities(t, site))
		word := "stale"
		err := client.Abilities.Run(t.Context(), "live/nothing", struct{}{}, &word)
		if site == noisy { // a page of nothing but PHP's messages may as well be a crash
			expect.Equal(t, "unknown outcome", errors.Is(err, rest.ErrOutcomeUnknown), true)
		} else {
			expect.NoError(t, err)
			expect.Equal(t, "null", word, "")
		}
		expect.NoError(t, client.Abilities.Run(t.Context(), "live/word", nil, &word))
		expect.Equal(t, "text", word, "a word")
		if err := client.Abilities.Run(t.Context(), "live/throws", nil, nil); !errors.Is(err, rest.ErrOutcomeUnknown) {
			t.Errorf("got %v, want ErrOutcomeUnknown", err)
		}
		if err := client.Abilities.Run(t.Context(), "live/absent", nil, nil); !errors.Is(err, rest.ErrNotFound) {
			t.Errorf("got %v, want ErrNotFound", err)
		}
	}
}

func TestLiveOldSiteNamesTheVersionNeeded(t *testing.T) {
	site := livewp.Main(t)
	if site.AtLeast("6.9") {
		t.Skip("the site has abilities")
	}
	client := liveclient.Admin(t, site)
	mentions(t, client.Abilities.Run(t.Context(), "core/get-site-info", nil, nil), "WordPress 6.9")
	_, err := client.Abilities.List(t.Context(), abilities.Query{})
	mentions(t, err, "WordPress 6.9")
}
