package coverage_test

import (
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/abilities"
	"github.com/wordpress/wordpress/internal/testing/coverage"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
)

func init() {
	const root = "/wp-abilities/v1"
	bind("abilities",
		coverage.Binding{
			Routes: []string{root + "/abilities", root + "/abilities/{name}"},
			Model:  abilities.Ability{}, Query: abilities.Query{}, Since: "6.9",
		},
		coverage.Binding{
			Routes: []string{root + "/categories", root + "/categories/{slug}"},
			Model:  abilities.Category{}, Query: abilities.CategoryQuery{}, Since: "6.9",
		},
		coverage.Binding{
			Routes: []string{root + "/abilities/{name}/run"},
			Params: []string{"input"}, Since: "6.9",
			Except: map[string]string{"result": "the reply is the bare result, which goes into the caller's type"},
		},
	)
	exercise("abilities", "all", abilitiesAll)
}

const abilitiesPlugin = `
add_action('wp_abilities_api_categories_init', fn () =>
	wp_register_ability_category('sums', ['label' => 'Sums', 'description' => 'Arithmetic', 'meta' => ['level' => 2]]));
add_action('wp_abilities_api_init', function () {
	$kinds = ['get' => ['readonly' => true], 'delete' => ['destructive' => true, 'idempotent' => true], 'post' => ['readonly' => false]];
	foreach ($kinds as $name => $annotations) {
		wp_register_ability("double/$name", [
			'label' => 'Double', 'description' => 'Doubles a number', 'category' => 'sums',
			'input_schema' => ['type' => 'object', 'properties' => ['n' => ['type' => 'integer']]],
			'output_schema' => ['type' => 'object'],
			'execute_callback' => fn ($input) => ['result' => 2 * $input['n']],
			'permission_callback' => fn () => current_user_can('manage_options'),
			'meta' => ['show_in_rest' => true, 'annotations' => $annotations],
		]);
	}
});`

func abilitiesAll(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	if !wp.AtLeast("6.9") {
		t.Skip("abilities came with WordPress 6.9")
	}
	wp.Plugin(t, abilitiesPlugin)
	ctx, service := t.Context(), client.Abilities
	names := func(q abilities.Query) (names []string) {
		for ability, err := range service.All(ctx, q) {
			expect.NoError(t, err)
			names = append(names, ability.Name)
		}
		return names
	}

	page := expect.Must(service.List(ctx, abilities.Query{Category: "sums", Page: 2, PerPage: 2}))(t)
	expect.Equal(t, "second page", []int{len(page.Items), page.Total}, []int{1, 3})
	expect.Equal(t, "namespace", names(abilities.Query{Namespace: "double", PerPage: 2}), []string{"double/get", "double/delete", "double/post"})
	expect.Equal(t, "not read-only", names(abilities.Query{Category: "sums", ReadOnly: new(false)}), []string{"double/post"})
	expect.Equal(t, "destructive", names(abilities.Query{Category: "sums", Destructive: new(true), Idempotent: new(true)}), []string{"double/delete"})

	ability := expect.Must(service.Get(ctx, "double/delete"))(t)
	expect.Equal(t, "ability", []string{ability.Label, ability.Category, ability.Meta.Annotations.Method()}, []string{"Double", "sums", "DELETE"})
	for _, name := range []string{"double/get", "double/delete", "double/post"} {
		var out struct{ Result int }
		expect.NoError(t, service.Run(ctx, name, map[string]int{"n": 21}, &out))
		expect.Equal(t, name, out.Result, 42)
	}
	var info struct{ URL string }
	expect.NoError(t, service.Run(ctx, "core/get-site-info", map[string][]string{"fields": {"url"}}, &info))
	expect.Equal(t, "site", info.URL, wp.URL)

	var level int
	expect.NoError(t, expect.Must(service.Categories.Get(ctx, "sums"))(t).Meta.Get("level", &level))
	expect.Equal(t, "category meta", level, 2)
	walked := 0
	for _, err := range service.Categories.All(ctx, abilities.CategoryQuery{PerPage: 2}) {
		expect.NoError(t, err)
		walked++
	}
	expect.Equal(t, "categories", walked, expect.Must(service.Categories.List(ctx, abilities.CategoryQuery{}))(t).Total)
}
