package rest_test

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wordpress/wordpress/rest"
)

func scanReply(body string, total int) *rest.Response {
	resp := &rest.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: []byte(body)}
	if total >= 0 {
		resp.Header.Set("X-WP-Total", strconv.Itoa(total))
	}
	return resp
}

func TestScanIsExactAtEveryPageSize(t *testing.T) {
	t.Parallel()
	for _, size := range []int{1, 2, 3, 7, 10, 33, 99, 100, 500} {
		for _, rows := range []int{0, 1, size - 1, size, size + 1, 260} {
			site := newScanSite(uint64(size), rows, nil)
			site.refuseAfter = true
			site.churn = func(s *scanSite) { s.change(s.requests%2, 0, 0) }
			ids, err := scanIDs(t.Context(), site, "/rows", url.Values{"per_page": {strconv.Itoa(size)}})
			if err != nil {
				t.Fatalf("%d rows, %d a page: %v", rows, size, err)
			}
			checkScanExact(t, ids, site.lasting)
		}
	}
}

func TestScanTakesFewRequestsWhenNothingChanges(t *testing.T) {
	t.Parallel()
	for rows, most := range map[int]int{0: 1, 99: 1, 100: 2, 600: 8, 10000: 120} {
		for _, parallel := range []int{0, 4} {
			site := newScanSite(1, rows, nil)
			ids, err := scanIDs(t.Context(), site, "/rows", nil, rest.Parallel(parallel))
			if err != nil || len(ids) != rows || site.requests > most {
				t.Errorf("%d rows, Parallel(%d): %d items in %d requests (want at most %d), error %v", rows, parallel, len(ids), site.requests, most, err)
			}
		}
	}
}

func TestScanAdaptsToAPluginsLimits(t *testing.T) {
	t.Parallel()
	for name, configure := range map[string]func(*scanSite){
		"a silent limit":            func(s *scanSite) { s.silentLimit = 20 },
		"a silent limit, no totals": func(s *scanSite) { s.silentLimit, s.noTotals = 20, true },
		"a stated limit": func(s *scanSite) {
			s.tamper = func(q url.Values) *rest.Response {
				if size, _ := strconv.Atoi(q.Get("per_page")); size > 30 {
					return scanRefusal("rest_invalid_param", "per_page")
				}
				return nil
			}
		},
		"no orderby, but sorted by id": func(s *scanSite) {
			s.tamper = func(q url.Values) *rest.Response {
				if q.Has("orderby") {
					return scanRefusal("rest_invalid_param", "orderby")
				}
				q.Set("orderby", "id")
				return nil
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			site := newScanSite(1, 700, nil)
			site.churn = func(s *scanSite) { s.change(3, 1, 0) }
			configure(site)
			ids, err := scanIDs(t.Context(), site, "/rows", nil)
			if err != nil {
				t.Fatal(err)
			}
			checkScanExact(t, ids, site.lasting)
		})
	}
}

func TestScanOverlapsByOffsetWhereThePageSizeIsFixed(t *testing.T) {
	t.Parallel()
	for _, fixed := range []int{10, 25, 100, 150} {
		for _, rows := range []int{fixed - 1, fixed, fixed + 1, fixed + 5, 2 * fixed, 400} {
			for variant := range 16 {
				site := newScanSite(uint64(variant), rows, nil)
				site.fixedSize, site.noTotals = fixed, variant&1 > 0 && fixed <= 100
				site.churn = func(s *scanSite) { s.change(variant&2, variant&2/2, 0) }
				q := url.Values{"per_page": {[]string{"100", "20"}[variant>>2&1]}}
				ids, err := scanIDs(t.Context(), site, "/rows", q, rest.Parallel(variant>>3*3))
				if err != nil {
					t.Fatalf("%d rows, %d a page, variant %d: %v", rows, fixed, variant, err)
				}
				checkScanExact(t, ids, site.lasting)
			}
		}
	}
}

func TestScanFailsWhereItCannotBeExact(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		force url.Values
		want  string
	}{
		"page ignored":     {url.Values{"page": {"1"}}, "ignores the page parameter"},
		"one cached reply": {url.Values{"page": {"1"}, "per_page": {"10"}}, "ignores"},
	} {
		for _, noTotals := range []bool{false, true} {
			for _, hidden := range []func(int) bool{nil, func(row int) bool { return row == 4 }} {
				site := newScanSite(1, 150, hidden)
				site.noTotals, site.noOffset = noTotals, true
				site.tamper = func(q url.Values) *rest.Response {
					for param, values := range tc.force {
						q[param] = values
					}
					return nil
				}
				ids, err := scanIDs(t.Context(), site, "/rows", nil)
				if err == nil || !strings.Contains(err.Error(), tc.want) || site.requests > 50 {
					t.Errorf("%s, noTotals %v, hidden row %v: %d requests, error %v", name, noTotals, hidden != nil, site.requests, err)
				}
				checkScanExact(t, ids, nil)
			}
		}
	}
}

func TestScanSortsAListThatComesInOneReply(t *testing.T) {
	t.Parallel()
	site := newScanSite(1, 0, nil)
	site.tamper = func(url.Values) *rest.Response { return scanReply(`[{"id":9},{"id":"2"},{"id":5}]`, 3) }
	ids, err := scanIDs(t.Context(), site, "/rows", nil)
	if diff := cmp.Diff([]int64{2, 5, 9}, ids); diff != "" || err != nil || site.requests != 1 {
		t.Errorf("%d requests, error %v, ids (-want +got):\n%s", site.requests, err, diff)
	}
}

func TestScanTakesTheSitesWordForASinglePage(t *testing.T) {
	t.Parallel()
	site := newScanSite(1, 0, nil)
	site.tamper = func(url.Values) *rest.Response {
		resp := scanReply(`[{"id":9},{"id":2}]`, -1)
		resp.Header.Set("X-WP-TotalPages", "1")
		return resp
	}
	ids, err := scanIDs(t.Context(), site, "/rows", nil)
	if diff := cmp.Diff([]int64{2, 9}, ids); diff != "" || err != nil {
		t.Errorf("error %v, ids (-want +got):\n%s", err, diff)
	}
}

func TestScanDoesNotTrustATotalOfZeroBesideItems(t *testing.T) {
	t.Parallel()
	site := newScanSite(1, 500, func(row int) bool { return row == 150 })
	site.zeroTotals = true
	ids, err := scanIDs(t.Context(), site, "/rows", nil)
	if err != nil {
		t.Fatal(err)
	}
	checkScanExact(t, ids, site.lasting)
}

func TestScanRefusesItemsWithoutNumericIDs(t *testing.T) {
	t.Parallel()
	for _, body := range []string{`[{"name":"a"}]`, `[{"id":"theme//home"}]`} {
		site := newScanSite(1, 0, nil)
		site.tamper = func(url.Values) *rest.Response { return scanReply(body, 1) }
		if _, err := scanIDs(t.Context(), site, "/rows", nil); err == nil || !strings.Contains(err.Error(), "no numeric id") {
			t.Errorf("%s: error %v", body, err)
		}
	}
}

func TestScanKeepsFiltersAndReplacesPaging(t *testing.T) {
	t.Parallel()
	var sent []*rest.Request
	client := rest.DoerFunc(func(_ context.Context, req *rest.Request) (*rest.Response, error) {
		sent = append(sent, req.Clone())
		return scanReply(`[]`, 0), nil
	})
	q := url.Values{"include": {"9,3"}, "orderby": {"include"}, "order": {"desc"}, "page": {"4"}, "offset": {"7"}}
	for range 2 {
		if _, err := scanIDs(t.Context(), client, "/rows", q, rest.Fields("slug")); err != nil {
			t.Fatal(err)
		}
	}
	if !sent[0].NoCache {
		t.Error("a cache may answer the request")
	}
	want := url.Values{"include": {"9,3"}, "orderby": {"id"}, "order": {"asc"}, "page": {"1"}, "per_page": {"100"}, "_fields": {"slug,id"}}
	if diff := cmp.Diff(want, sent[1].Query); diff != "" {
		t.Errorf("query (-want +got):\n%s", diff)
	}
	if _, err := scanIDs(t.Context(), client, "/rows", url.Values{"include": {}}); err != nil || len(sent) != 2 {
		t.Errorf("an empty include made %d requests, error %v", len(sent)-2, err)
	}
}

func TestScanYieldsAFailureLast(t *testing.T) {
	t.Parallel()
	site := newScanSite(1, 500, nil)
	site.tamper = func(url.Values) *rest.Response {
		if site.requests == 2 {
			return &rest.Response{StatusCode: http.StatusNotFound, Body: []byte("<html>Not here</html>")}
		}
		return nil
	}
	if ids, err := scanIDs(t.Context(), site, "/rows", nil); len(ids) != 100 || !errors.Is(err, rest.ErrNotWordPress) {
		t.Errorf("%d items, error %v", len(ids), err)
	}
}

func TestLeavingAScanEndsItsRequests(t *testing.T) {
	t.Parallel()
	site := newScanSite(1, 5000, nil)
	var waiting atomic.Int32
	client := rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		if page, _ := strconv.Atoi(req.Query.Get("page")); page > 2 {
			waiting.Add(1)
			defer waiting.Add(-1)
			<-ctx.Done()
			return nil, ctx.Err()
		}
		return site.Do(ctx, req)
	})
	seen := 0
	for _, err := range rest.NewCollection[scanRow, url.Values, any](client, "/rows").Scan(t.Context(), nil, rest.Parallel(4)) {
		if err != nil {
			t.Fatal(err)
		}
		if seen++; seen > 100 {
			for waiting.Load() < 3 {
				runtime.Gosched()
			}
			break
		}
	}
	if n := waiting.Load(); n != 0 {
		t.Errorf("%d requests outlived the loop", n)
	}
}

// BenchmarkScanMemory reports how much the live heap grows between the first and last of 100,000 items.
func BenchmarkScanMemory(b *testing.B) {
	const rows = 100_000
	liveHeap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1024
	}
	for b.Loop() {
		site := newScanSite(1, rows, nil)
		seen, first := 0, 0.0
		for _, err := range rest.NewCollection[scanRow, url.Values, any](site, "/rows").Scan(b.Context(), nil) {
			if err != nil {
				b.Fatal(err)
			}
			switch seen++; seen {
			case 1:
				first = liveHeap()
			case rows:
				b.ReportMetric(liveHeap()-first, "KiB-growth")
				b.ReportMetric(float64(site.requests), "requests")
			}
		}
	}
}
