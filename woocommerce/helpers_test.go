package woocommerce_test

import (
	"encoding/json"
	"errors"
	"iter"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
	woo "github.com/wordpress/wordpress/woocommerce"
)

var dec = woo.MustDecimal

func field(item any, name string) reflect.Value {
	return reflect.ValueOf(item).Elem().FieldByName(name)
}

func idOf(item any) int64 { return field(item, "ID").Int() }

func idsOf[T any](items []T) (ids []int64) {
	for i := range items {
		ids = append(ids, idOf(&items[i]))
	}
	return ids
}

func outcomes[T any](results woo.Results[T]) (all []batch.Outcome) {
	for _, result := range results {
		all = append(all, result.Outcome)
	}
	return all
}

// A recording is a reply of WooCommerce 10.9.1, without its links, or a webhook's delivery as it arrived.
type recording struct {
	Status   int
	Reply    json.RawMessage
	Header   map[string]string
	Delivery string
}

var recordings = sync.OnceValue(func() (byName map[string]recording) {
	data, err := os.ReadFile("testdata/recordings.json")
	if err = errors.Join(err, json.Unmarshal(data, &byName)); err != nil {
		panic(err)
	}
	return byName
})

func recorded(name string) fakesite.Reply {
	return fakesite.Reply{Status: recordings()[name].Status, Body: string(recordings()[name].Reply)}
}

func replying(body string) fakesite.Reply { return fakesite.Reply{Body: body} }

// listing is a whole list on one page.
func listing(items ...string) fakesite.Reply {
	return fakesite.Reply{Body: "[" + strings.Join(items, ",") + "]", Header: map[string]string{"X-WP-Total": strconv.Itoa(len(items))}}
}

// described is the reply to OPTIONS.
func described(t testing.TB, route string) fakesite.Reply {
	return replying(string(expect.Must(json.Marshal(readSchema()[route]))(t)))
}

// open returns a shop on a client that decodes strictly, and would retry any request.
func open(t testing.TB, site *fakesite.Site) *woo.Shop {
	return woo.New(fakesite.Build(t, site.Bootstrap().WithStrictDecoding().WithRetryPolicy(retry.Standard())))
}

func script(t testing.TB, replies ...fakesite.Reply) (*woo.Shop, *fakesite.Site) {
	site := fakesite.Script(replies...)
	return open(t, site), site
}

func lastBody(site *fakesite.Site) string { return site.Requests()[len(site.Requests())-1].Body }

func collect[T any](t testing.TB, items iter.Seq2[*T, error]) (all []T) {
	t.Helper()
	for item, err := range items {
		expect.NoError(t, err)
		all = append(all, *item)
	}
	return all
}

func wantLost(t *testing.T, err error, fields ...string) {
	t.Helper()
	if lost, ok := errors.AsType[*rest.NotKeptError](err); !ok {
		t.Errorf("got %v, want %q not kept", err, fields)
	} else {
		expect.Equal(t, "not kept", slices.Sorted(maps.Keys(lost.Fields)), fields)
	}
}

func wantHolder(t *testing.T, err error, id int64) {
	t.Helper()
	fakesite.WantError(t, err, rest.ErrConflict)
	if conflict, ok := errors.AsType[*woo.ConflictError](err); ok {
		expect.Equal(t, "holder", conflict.ID, id)
	}
}
