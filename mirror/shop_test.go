package mirror_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/mirror"
)

// onlyFields is a list of one item, as _fields would cut it.
func onlyFields(item string, req fakesite.Request) fakesite.Reply {
	var members map[string]json.RawMessage
	_ = json.Unmarshal([]byte(item), &members)
	for name := range members {
		if asked := req.URL.Query().Get("_fields"); asked != "" && !strings.Contains(","+asked+",", ","+name+",") {
			delete(members, name)
		}
	}
	body, _ := json.Marshal([]any{members})
	return fakesite.Reply{Body: string(body), Header: map[string]string{"X-WP-Total": "1"}}
}

func TestSyncFindsWhatAShopChangesWithoutADate(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		route, field, terms string
		hidden              bool
	}{
		{route: "/products", field: "categories", terms: "/products/categories"},
		{route: "/products", field: "tags", terms: "/products/tags", hidden: true},
		{route: "/products/3/variations", field: "attributes", terms: "/products/attributes/1/terms"},
		{route: "/orders", field: "refunds"},
	} {
		name, downloads := "old", 0
		site := fakesite.New(func(req fakesite.Request) fakesite.Reply {
			term := fmt.Sprintf(`{"id":1,"name":%q}`, name)
			switch route := strings.TrimPrefix(req.URL.Path, "/wp-json/wc/v3"); {
			case route == c.route:
				if !req.URL.Query().Has("_fields") {
					downloads++
				}
				return onlyFields(fmt.Sprintf(`{"id":5,"date_modified_gmt":"2001-01-01T00:00:00",%q:[%s]}`, c.field, term), req)
			case route == c.terms && c.hidden:
				return fakesite.Refusal(403, "woocommerce_rest_cannot_view")
			case route == c.terms:
				return onlyFields(term, req)
			}
			return onlyFields(`{"id":1}`, req)
		})
		feed := mirror.New[json.RawMessage](fakesite.Build(t, site.Bootstrap()), "/wc/v3"+c.route, nil)
		feed.Identify = func(context.Context) (string, error) { return "me", nil }
		var since mirror.Checkpoint
		var got []string
		for _, name = range []string{"old", "old", "new", "new"} {
			var kind mirror.Kind
			downloads = 0
			since = expect.Must(feed.Sync(t.Context(), since, func(change mirror.Change[json.RawMessage]) error { kind = change.Kind; return nil }))(t)
			got = append(got, fmt.Sprint(kind, " ", downloads))
		}
		expect.Equal(t, "changes and downloads for "+c.field, got, []string{"added 1", " 0", "changed 1", " 0"})
	}
}
