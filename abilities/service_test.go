package abilities_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/wordpress/wordpress/abilities"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

func TestAllWalksEveryPage(t *testing.T) {
	site := wptest.NewServer(t)
	var want, got []string
	for i := range 230 {
		want = append(want, fmt.Sprintf("shop/task-%d", i))
		site.RegisterAbility(echo(want[i], anyObject))
	}
	for ability, err := range connect(t, site).Abilities.All(t.Context(), abilities.Query{}) {
		expect.NoError(t, err)
		got = append(got, ability.Name)
	}
	expect.Equal(t, "names", got, want)
}

func TestFiltersHoldOnASiteThatIgnoresThem(t *testing.T) {
	site := wptest.NewServer(t)
	site.Handle("GET /wp-abilities/v1/abilities", func(w http.ResponseWriter, r *http.Request) {
		expect.Equal(t, "_fields", r.URL.Query().Get("_fields"), "label,name,meta")
		w.Header().Set("X-WP-Total", "3")
		_, _ = io.WriteString(w, `[
			{"name":"shop/list","meta":{"annotations":{"readonly":true}}},
			{"name":"shop/buy","meta":{"annotations":{"readonly":null}}},
			{"name":"core/info","meta":{"annotations":{"readonly":true}}}]`)
	})
	page, err := connect(t, site).Abilities.List(t.Context(), abilities.Query{Namespace: "shop", ReadOnly: new(true)}, rest.Fields("label"))
	expect.NoError(t, err)
	if len(page.Items) != 1 || page.Items[0].Name != "shop/list" || page.Total != -1 {
		t.Errorf("got %+v, want only shop/list and an unknown total", page)
	}
}

func TestGetNeverRunsAnAbility(t *testing.T) {
	site := wptest.NewServer(t)
	site.RegisterAbility(readonly(echo("shop/report", anyObject)))
	site.RegisterAbility(echo("shop/run", anyObject))
	client := connect(t, site)

	if _, err := client.Abilities.Get(t.Context(), "shop/report/run"); !errors.Is(err, rest.ErrNotFound) {
		t.Errorf("got %v, want ErrNotFound", err)
	}
	expect.Equal(t, "calls", calls(site), nil)
	expect.NoError(t, client.Abilities.Run(t.Context(), "shop/run", nil, nil))
	expect.Equal(t, "calls", calls(site), []string{"POST shop/run/run"})
}

func TestBadNamesAreRefusedBeforeTheNetwork(t *testing.T) {
	site := wptest.NewServer(t)
	client := connect(t, site)
	for _, name := range []string{"", "report", "shop/a b", "shop/../users", "shop/x?y=1", "shop/get_info"} {
		mentions(t, client.Abilities.Run(t.Context(), name, nil, nil), "namespace/name")
	}
	_, err := client.Abilities.Categories.Get(t.Context(), "a/b")
	mentions(t, err, "category's slug")
	expect.Equal(t, "requests", len(site.Requests()), 0)
}

func TestAnOldSiteIsToldWhichVersionItNeeds(t *testing.T) {
	site := wptest.NewServer(t)
	site.Handle("/wp-abilities/", (&wptest.Error{Status: 404, Code: "rest_no_route"}).ServeHTTP)
	service := connect(t, site).Abilities
	ctx := t.Context()

	errs := map[string]error{"Run": service.Run(ctx, "core/get-site-info", nil, nil)}
	_, errs["Get"] = service.Get(ctx, "core/get-site-info")
	_, errs["List"] = service.List(ctx, abilities.Query{})
	_, errs["Categories.Get"] = service.Categories.Get(ctx, "site")
	_, errs["Categories.List"] = service.Categories.List(ctx, abilities.CategoryQuery{})
	for _, err := range service.All(ctx, abilities.Query{}) {
		errs["All"] = err
	}
	for _, err := range service.Categories.All(ctx, abilities.CategoryQuery{}) {
		errs["Categories.All"] = err
	}
	expect.Equal(t, "methods", len(errs), 7)
	for method, err := range errs {
		mentions(t, err, "WordPress 6.9")
		if !errors.Is(err, rest.ErrNoRoute) {
			t.Errorf("%s: got %v, want ErrNoRoute", method, err)
		}
	}
}
