package rest_test

import (
	"context"
	"encoding/json"
	"iter"
	"net/url"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/rest"
)

type thing struct {
	ID   int64  `json:"id"`
	Slug string `json:"slug"`
}

type thingQuery struct {
	Include []int64    `url:"include,omitempty"`
	Exclude []int64    `url:"exclude,omitempty"`
	Labels  []string   `url:"label,omitempty"`
	OrderBy string     `url:"orderby,omitempty"`
	Extra   url.Values `url:"-"`
}

func things(t *testing.T, site *fakesite.Site) *rest.Collection[thing, thingQuery, map[string]any] {
	return rest.NewCollection[thing, thingQuery, map[string]any](fakesite.Build(t, site.Bootstrap().WithAPIRoot(fakesite.API)), "shop/v1/things/")
}

// listOf is a page of things. A negative number of pages is not stated.
func listOf(pages int, ids ...int64) fakesite.Reply {
	items := []thing{}
	for _, id := range ids {
		items = append(items, thing{ID: id})
	}
	body, _ := json.Marshal(items)
	if pages < 0 {
		return fakesite.Reply{Body: string(body)}
	}
	return fakesite.Reply{Body: string(body), Header: map[string]string{"X-WP-TotalPages": strconv.Itoa(pages)}}
}

func idsOf(items iter.Seq2[*thing, error]) (ids []int64, err error) {
	for item, err := range items {
		if err != nil {
			return ids, err
		}
		ids = append(ids, item.ID)
	}
	return ids, nil
}

func TestAllYieldsEachItemOnce(t *testing.T) {
	pastTheEnd := fakesite.Refusal(400, "rest_post_invalid_page_number")
	for name, pages := range map[string][]fakesite.Reply{
		"plain":                 {listOf(2, 1, 2), listOf(2, 3)},
		"short and empty pages": {listOf(6, 1), listOf(6), listOf(6), listOf(6), listOf(6), listOf(6, 2, 3)},
		"repeats":               {listOf(2, 1, 2), listOf(2, 2, 3)},
		"no totals":             {listOf(-1, 1), listOf(-1), listOf(-1, 2, 3), pastTheEnd},
		"no totals, no end":     {listOf(-1, 1, 2, 3), listOf(-1)},
		"shrinks":               {listOf(3, 1, 2), listOf(3, 3), pastTheEnd},
		"grows":                 {listOf(2, 1), listOf(3, 2), listOf(3, 3)},
	} {
		ids, err := idsOf(things(t, fakesite.Script(pages...)).All(t.Context(), thingQuery{}))
		expect.Equal(t, name, []any{ids, err}, []any{[]int64{1, 2, 3}, nil})
	}
}

func TestAllEndsWithAnErrorWhenThePageIsIgnored(t *testing.T) {
	for _, pages := range []int{-1, 9} {
		site := fakesite.Script(listOf(pages, 1, 2))
		ids, err := idsOf(things(t, site).All(t.Context(), thingQuery{}))
		expect.Equal(t, "ids", ids, []int64{1, 2})
		fakesite.WantError(t, err, nil, "ignores the page parameter")
		site.WantCount(t, 2)
	}
}

func TestAllOrdersByIDUnlessToldOtherwiseOrRefused(t *testing.T) {
	site := fakesite.Script(listOf(1, 1), listOf(1, 1),
		fakesite.Reply{Status: 400, Body: `{"code":"rest_invalid_param","data":{"params":{"orderby":"No."}}}`}, listOf(1, 1))
	collection := things(t, site)
	for _, items := range []iter.Seq2[*thing, error]{
		collection.All(t.Context(), thingQuery{}, rest.Fields("slug")), collection.All(t.Context(), thingQuery{OrderBy: "date"}), collection.All(t.Context(), thingQuery{}),
	} {
		_, err := idsOf(items)
		expect.Equal(t, "error", err, nil)
	}
	const list = "GET api:/shop/v1/things?"
	site.WantLines(t, list+"_fields=slug%2Cid&order=asc&orderby=id&page=1&per_page=100", list+"orderby=date&page=1&per_page=100",
		list+"order=asc&orderby=id&page=1&per_page=100", list+"order=asc&page=1&per_page=100")
}

func TestParallelPagesDoNotWaitForTheFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site, began := newScanSite(1, 350, nil), time.Now()
		slow := rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
			time.Sleep(time.Second)
			return site.Do(ctx, req)
		})
		wantEachOnce(t, rowsOf(slow).All(t.Context(), nil, rest.Parallel(4)), site.lasting)
		expect.Equal(t, "time", time.Since(began), time.Second)
	})
}

// A draft has an old id, so publishing it pushes rows on to a page that may have been served already.
func TestParallelWalkKeepsTheRowsThatPublishingPushesOn(t *testing.T) {
	for _, size := range []int{4, 10, 100} {
		for _, pages := range []int{1, 2, 4} {
			synctest.Test(t, func(t *testing.T) {
				site, drafts := newScanSite(1, size*pages+size/2, nil), size/2
				published := slices.Clone(site.rows[:drafts])
				site.remove(0, drafts)
				site.refuseAfter = pages%2 == 1
				delayed := "1"
				if size < 10 { // such a walk waits for its first page
					delayed = "2"
				}
				outOfTurn := rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
					if req.Query.Get("page") == delayed && !req.NoCache {
						time.Sleep(time.Second)
						site.mu.Lock()
						site.rows, published = append(published, site.rows...), nil
						site.mu.Unlock()
					}
					return site.Do(ctx, req)
				})
				wantEachOnce(t, rowsOf(outOfTurn).All(t.Context(), url.Values{"per_page": {strconv.Itoa(size)}}, rest.Parallel(4)), site.lasting)
			})
		}
	}
}

func TestItemsWithoutIDsAreAllKept(t *testing.T) {
	header := map[string]string{"X-WP-TotalPages": "2"}
	ids, err := idsOf(things(t, fakesite.Script(fakesite.Reply{Header: header, Body: `[{"slug":"a"},{"slug":"a"}]`},
		fakesite.Reply{Header: header, Body: `[{"slug":"a"}]`})).All(t.Context(), thingQuery{}))
	expect.Equal(t, "items", []any{len(ids), err}, []any{3, nil})
}

func TestParallelPagesKeepTheirOrderAndStopWithTheLoop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := fakesite.New(func(r fakesite.Request) fakesite.Reply {
			number, _ := strconv.ParseInt(r.URL.Query().Get("page"), 10, 64)
			page := listOf(100, number)
			page.Delay = time.Duration(5-number%5) * time.Second
			return page
		})
		var last int64
		for item, err := range things(t, site).All(t.Context(), thingQuery{}, rest.Parallel(4)) {
			if last++; err != nil || item.ID != last {
				t.Fatalf("got %v, %v; want item %d", item, err, last)
			}
			// Three were begun beside the first, and dropped when that was not full.
			if synctest.Wait(); len(site.Requests()) > int(last)+4+3 {
				t.Errorf("%d pages were fetched by item %d", len(site.Requests()), last)
			}
			if last == 12 {
				break
			}
		}
		expect.Equal(t, "most in flight", site.Peak(), 4)
		expect.Equal(t, "still in flight", site.Peak(), 0)
		sent := len(site.Requests())
		time.Sleep(time.Hour)
		site.WantCount(t, sent)
	})
}
