package rest_test

import (
	"errors"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

func TestListTellsUnknownTotalsFromZero(t *testing.T) {
	collection := things(t, fakesite.Script(listOf(-1, 1), fakesite.Reply{Body: "[]", Header: map[string]string{"X-WP-Total": "0, 0", "X-WP-TotalPages": "0"}}))
	for _, want := range []int{-1, 0} {
		page, err := collection.List(t.Context(), thingQuery{})
		if err != nil || page.Total != want || page.TotalPages != want {
			t.Errorf("got %+v, %v; want totals of %d", page, err, want)
		}
	}
}

func TestEmptyIDListMatchesNothing(t *testing.T) {
	site := fakesite.Script(listOf(1, 1))
	collection := things(t, site)
	page, listErr := collection.List(t.Context(), thingQuery{Include: []int64{}})
	ids, allErr := idsOf(collection.All(t.Context(), thingQuery{Include: []int64{}}))
	many, manyErr := collection.GetMany(t.Context(), []int64{})
	if err := errors.Join(listErr, allErr, manyErr); err != nil || len(page.Items)+len(ids)+len(many) > 0 {
		t.Errorf("got %v, %v, %v and %v", page, ids, many, err)
	}
	site.WantCount(t, 0)
	ids, _ = idsOf(collection.All(t.Context(), thingQuery{Exclude: []int64{}}))
	expect.Equal(t, "an empty exclusion", ids, []int64{1})
}

func TestEncodeQuery(t *testing.T) {
	got, err := rest.EncodeQuery(thingQuery{Include: []int64{1, 2}, Labels: []string{"a,b"}, Exclude: []int64{3}, Extra: url.Values{"exclude": {"4"}, "x": {"y"}}})
	expect.Equal(t, "query", []any{got, err}, []any{url.Values{"include[]": {"1", "2"}, "label[]": {"a,b"}, "exclude": {"4"}, "x": {"y"}}, nil})
	_, err = rest.EncodeQuery(7)
	fakesite.WantError(t, err, nil, "cannot encode the query")
}

func TestGetManyAsksByTheHundredAndKeepsTheOrder(t *testing.T) {
	site := fakesite.New(func(r fakesite.Request) fakesite.Reply {
		var found []int64
		for text := range strings.SplitSeq(r.URL.Query().Get("include"), ",") {
			if id, _ := strconv.ParseInt(text, 10, 64); id%2 == 0 {
				found = append(found, id)
			}
		}
		return listOf(1, found...)
	})
	var ids []int64
	var want []thing
	for id := int64(250); id > 0; id-- {
		if ids = append(ids, id); id%2 == 0 {
			want = append(want, thing{ID: id})
		}
	}
	got, err := things(t, site).GetMany(t.Context(), append(ids, 0, 250), rest.Parallel(2))
	expect.Equal(t, "items", []any{got, err}, []any{append(want, thing{ID: 250}), nil})
	site.WantCount(t, 3)
}

func TestBySlugTrustsOnlyAMatchingSlug(t *testing.T) {
	collection := things(t, fakesite.Script(fakesite.Reply{Body: `[{"id":1,"slug":"other"},{"id":2,"slug":"hello-world"},{"id":3,"slug":"%e6%97%a5"}]`}))
	for slug, want := range map[string]int64{"Hello-World": 2, "日": 3, "%E6%97%A5": 3, "hello": 0, "月": 0} {
		item, err := collection.BySlug(t.Context(), slug)
		if want == 0 {
			fakesite.WantError(t, err, rest.ErrFilterIgnored, "slug filter")
		} else if err != nil || item.ID != want {
			t.Errorf("%q gave %v, %v", slug, item, err)
		}
	}
}

func TestBySlugFindsNothingInAnotherItemOrForNoText(t *testing.T) {
	collection := things(t, fakesite.Script(fakesite.Reply{Body: `[{"id":1,"slug":"other"}]`}))
	for _, slug := range []string{"hello", " "} {
		_, err := collection.BySlug(t.Context(), slug)
		fakesite.WantError(t, err, rest.ErrNotFound)
	}
}

func TestBySlugAcceptsWhatWordPressMadeOfATitle(t *testing.T) {
	item, err := things(t, fakesite.Script(fakesite.Reply{Body: `[{"id":2,"slug":"hello-world"}]`})).BySlug(t.Context(), "Hello, World!")
	expect.Equal(t, "item", []any{item, err}, []any{&thing{ID: 2, Slug: "hello-world"}, nil})
}

func TestUpdateRefusesAnotherID(t *testing.T) {
	site := fakesite.Script(fakesite.Reply{Body: `{"id":7}`})
	collection := things(t, site)
	_, err := collection.Update(t.Context(), 7, map[string]any{"id": 8})
	fakesite.WantError(t, err, nil, "id 8")
	_, err = collection.Update(t.Context(), 7, nil, rest.Param("id", "8"))
	fakesite.WantError(t, err, nil, "id 8")
	_, err = collection.Update(t.Context(), 7, map[string]any{"id": 7})
	expect.Equal(t, "its own id", err, nil)
	site.WantLines(t, "PUT api:/shop/v1/things/7")
}

func TestEmptyValueWhereAnItemWasDueIsAnError(t *testing.T) {
	for _, body := range []string{" ", "null", "[ ]", "{}", "false", `""`, `[{"id":7}]`, `{"id":7`} {
		if item, err := things(t, fakesite.Script(fakesite.Reply{Body: body})).Get(t.Context(), 7); err == nil {
			t.Errorf("%q gave %+v", body, item)
		}
	}
	_, err := things(t, fakesite.Script(fakesite.Reply{Body: "[]"})).Get(t.Context(), 7, rest.Fields("nothing"))
	expect.Equal(t, "an item emptied by Fields", err, nil)
}

func TestDeleteNeedsAConfirmation(t *testing.T) {
	for body, succeeds := range map[string]bool{`{"deleted":true}`: true, "true": true, `{"deleted":false}`: false, "false": false, "-1": false, `{"success":false,"message":"No."}`: false,
		`{"message":"Deleted."}`: true, `{"id":7,"status":"completed"}`: true, " ": false, fakesite.Page(200).Body: false} {
		site := fakesite.Script(fakesite.Reply{Body: body})
		expect.Equal(t, body, things(t, site).Delete(t.Context(), 7, rest.Fields("id")) == nil, succeeds)
		site.WantLines(t, "DELETE api:/shop/v1/things/7?force=true")
	}
}

func TestFieldsKeepEmbedsInEitherOrder(t *testing.T) {
	for _, opts := range [][]rest.Option{{rest.Fields("id"), rest.Embed("author")}, {rest.Embed("author"), rest.Fields("id")}} {
		expect.Equal(t, "query", new(rest.Request).With(opts...).Query, url.Values{"_fields": {"id,_links,_embedded"}, "_embed": {"author"}})
	}
}

func TestPathKeepsTextInOneSegment(t *testing.T) {
	path, err := rest.Path("/a/", "b c?d#e&f", "100%")
	expect.Equal(t, "path", []any{path, err}, []any{"/a/b%20c%3Fd%23e%26f/100%25", nil})
	for _, text := range []string{"", ".", "..", "a/b", `a\b`} {
		_, err := rest.Path("/a", text)
		fakesite.WantError(t, err, nil, "path segment")
	}
}

func TestMessageWithStatus200IsNoSuccessAndIsNotCached(t *testing.T) {
	for _, body := range []string{
		`{"message":"Blocked by bot protection."}`, `{"error":"Blocked"}`, `{"success":false,"message":"Blocked"}`,
		`{"code":"plugin_x","message":"Blocked","data":null}`, `{"code":"x","message":"Blocked","data":{"status":403},"request_id":"a"}`,
	} {
		site := fakesite.Script(fakesite.Reply{Body: body})
		service := fakesite.Build(t, site.Bootstrap().WithCache(cache.Options{})).Posts
		for range 2 {
			_, getErr := service.Get(t.Context(), 7)
			_, listErr := service.List(t.Context(), posts.Query{})
			fakesite.WantError(t, getErr, nil, "Blocked")
			fakesite.WantError(t, listErr, nil, "Blocked")
		}
		site.WantCount(t, 4)
		_, createErr := service.Create(t.Context(), posts.Input{})
		_, trashErr := service.Trash(t.Context(), 7)
		for _, err := range []error{createErr, trashErr, service.Delete(t.Context(), 7)} {
			fakesite.WantError(t, err, nil, "Blocked")
		}
	}
}

func TestDeleteThatLeavesThePostIsNoSuccess(t *testing.T) {
	service := fakesite.Build(t, fakesite.Script(fakesite.Reply{Body: `{"id":7,"status":"publish"}`}).Bootstrap()).Posts
	_, err := service.Trash(t.Context(), 7)
	fakesite.WantError(t, err, nil, "not in the trash")
	fakesite.WantError(t, service.Delete(t.Context(), 7), nil, "does not say")
}
