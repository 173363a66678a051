package rest_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/wordpress/wordpress/rest"
)

type scanRow struct {
	ID     int64 `json:"id"`
	hidden bool
}

// scanSite is a list that others change before every request.
type scanSite struct {
	noTotals    bool
	onlyPages   bool // sends X-WP-TotalPages alone
	zeroTotals  bool // states 0 whatever there is
	refuseAfter bool // answers a page past the end with 400, as posts do
	lateTotal   bool // changes again between the rows and their count, as terms can
	silentLimit int
	fixedSize   int  // replaces per_page; such a site takes offset
	staleCount  bool // works out X-WP-TotalPages from the per_page that was asked for
	noOffset    bool
	noFilters   bool // ignores include and exclude
	mostRows    int  // the most whole rows that fit in a reply
	// arrange, unless nil, sorts the rows for a request, as a plugin or an order other than by id does.
	arrange func(rows []scanRow, q url.Values)
	churn   func(*scanSite)
	tamper  func(url.Values) *rest.Response

	mu       sync.Mutex
	random   *rand.Rand
	rows     []scanRow
	nextID   int64
	lasting  map[int64]bool // readable rows that have been there all along
	requests int
}

func newScanSite(seed uint64, rows int, hidden func(row int) bool) *scanSite {
	s := &scanSite{random: rand.New(rand.NewPCG(seed, 1)), lasting: map[int64]bool{}}
	for i := range rows {
		s.add(hidden != nil && hidden(i))
		if !s.rows[i].hidden {
			s.lasting[s.nextID] = true
		}
	}
	return s
}

func (s *scanSite) add(hidden bool) {
	s.nextID += 1 + s.random.Int64N(4)
	s.rows = append(s.rows, scanRow{ID: s.nextID, hidden: hidden})
}

// change deletes rows anywhere, adds new ones, and lets old ids in, as publishing a draft does.
func (s *scanSite) change(deletes, adds, revivals int) {
	for range min(deletes, len(s.rows)) {
		s.remove(s.random.IntN(len(s.rows)), 1)
	}
	for range adds {
		s.add(false)
	}
	for range revivals {
		id := 1 + s.random.Int64N(s.nextID+1)
		if i, found := slices.BinarySearchFunc(s.rows, id, func(r scanRow, id int64) int { return int(r.ID - id) }); !found && id < s.nextID {
			s.rows = slices.Insert(s.rows, i, scanRow{ID: id})
		}
	}
}

func (s *scanSite) remove(from, count int) {
	to := min(from+count, len(s.rows))
	for _, row := range s.rows[from:to] {
		delete(s.lasting, row.ID)
	}
	s.rows = slices.Delete(s.rows, from, to)
}

func (s *scanSite) Do(_ context.Context, req *rest.Request) (*rest.Response, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.requests++; s.requests > 2000 {
		return nil, fmt.Errorf("the scan does not end: %v", req.Query)
	}
	if s.churn != nil {
		s.churn(s)
	}
	query := req.Clone().Query
	if s.tamper != nil {
		if resp := s.tamper(query); resp != nil {
			return resp, nil
		}
	}
	page, _ := strconv.Atoi(query.Get("page"))
	size, _ := strconv.Atoi(query.Get("per_page"))
	if size > 100 {
		return scanRefusal("rest_invalid_param", "per_page"), nil
	}
	counted := size
	if s.silentLimit > 0 {
		size = min(size, s.silentLimit)
	}
	if size = cmp.Or(s.fixedSize, size); !s.staleCount {
		counted = size
	}
	start := (max(page, 1) - 1) * size
	if !s.noOffset && query.Has("offset") {
		start, _ = strconv.Atoi(query.Get("offset"))
	}
	rows := s.matching(query)
	if s.refuseAfter && start >= len(rows) && len(rows) > 0 {
		return scanRefusal("rest_post_invalid_page_number", ""), nil
	}
	shown := append([]scanRow{}, rows[min(start, len(rows)):min(start+size, len(rows))]...)
	if s.mostRows > 0 && len(shown) > s.mostRows && query.Get("_fields") != "id" {
		return nil, rest.ErrTooLarge
	}
	body, err := json.Marshal(slices.DeleteFunc(shown, func(r scanRow) bool { return r.hidden }))
	if s.lateTotal {
		s.churn(s)
		rows = s.matching(query)
	}
	header := http.Header{}
	if !s.noTotals {
		header.Set("X-WP-TotalPages", strconv.Itoa((len(rows)+counted-1)/counted))
		if !s.onlyPages {
			header.Set("X-WP-Total", strconv.Itoa(len(rows)))
		}
	}
	if s.zeroTotals {
		header = http.Header{"X-Wp-Total": {"0"}, "X-Wp-Totalpages": {"0"}}
	}
	return &rest.Response{StatusCode: http.StatusOK, Header: header, Body: body}, err
}

func (s *scanSite) matching(query url.Values) []scanRow {
	rows := s.rows
	for param, keep := range map[string]bool{"include": true, "exclude": false} {
		if query.Has(param) && !s.noFilters {
			named := map[string]bool{}
			for id := range strings.SplitSeq(query.Get(param), ",") {
				named[id] = true
			}
			rows = slices.DeleteFunc(slices.Clone(rows), func(r scanRow) bool { return named[strconv.FormatInt(r.ID, 10)] != keep })
		}
	}
	switch {
	case s.arrange != nil:
		rows = slices.Clone(rows)
		s.arrange(rows, query)
	case query.Get("orderby") != "id":
		rows = slices.Clone(rows)
		slices.Reverse(rows)
	}
	return rows
}

func scanRefusal(code, param string) *rest.Response {
	body := fmt.Appendf(nil, `{"code":%q,"message":"No.","data":{"status":400,"params":{%q:"No."}}}`, code, param)
	return &rest.Response{StatusCode: http.StatusBadRequest, Body: body}
}

func scanIDs(ctx context.Context, client rest.Doer, route string, q url.Values, opts ...rest.Option) (ids []int64, err error) {
	for row, err := range rest.NewCollection[scanRow, url.Values, any](client, route).Scan(ctx, q, opts...) {
		if err != nil {
			return ids, err
		}
		ids = append(ids, row.ID)
	}
	return ids, nil
}

func checkScanExact(t *testing.T, ids []int64, lasting map[int64]bool) {
	t.Helper()
	for i := 1; i < len(ids); i++ {
		if ids[i] <= ids[i-1] {
			t.Fatalf("id %d follows %d", ids[i], ids[i-1])
		}
	}
	for id := range lasting {
		if _, found := slices.BinarySearch(ids, id); !found {
			t.Fatalf("missed id %d, which was there throughout; got %d items", id, len(ids))
		}
	}
}

func TestScanIsExactWhileTheListChanges(t *testing.T) {
	t.Parallel()
	hidings := map[string]func(int) bool{
		"all readable":  nil,
		"a few hidden":  func(row int) bool { return row%17 == 3 },
		"a hidden run":  func(row int) bool { return row >= 130 && row < 370 },
		"hidden start":  func(row int) bool { return row < 220 },
		"hidden end":    func(row int) bool { return row > 300 },
		"mostly hidden": func(row int) bool { return row%41 != 7 },
	}
	churns := map[string]func(*scanSite){
		"still":  func(*scanSite) {},
		"steady": func(s *scanSite) { s.change(8, 3, 1) },
		"bursts": func(s *scanSite) {
			if s.random.IntN(4) == 0 {
				s.remove(0, s.random.IntN(250))
			}
		},
		"revivals": func(s *scanSite) { s.change(2, 0, 15) },
	}
	servers := map[string]func(*scanSite){
		"posts":                   func(s *scanSite) { s.refuseAfter = true },
		"terms":                   func(*scanSite) {},
		"late total":              func(s *scanSite) { s.lateTotal = true },
		"no totals":               func(s *scanSite) { s.noTotals = true },
		"no totals, refuses more": func(s *scanSite) { s.noTotals, s.refuseAfter = true, true },
		"only total pages":        func(s *scanSite) { s.onlyPages = true },
	}
	for hiding, hidden := range hidings {
		for churning, churn := range churns {
			for server, configure := range servers {
				for seed := range uint64(scanSeeds) {
					site := newScanSite(seed, int(seed*197%1100), hidden)
					site.churn = churn
					configure(site)
					sharesItems := hiding == "all readable" || hiding == "a few hidden"
					if churning == "bursts" && !sharesItems && (site.noTotals || site.onlyPages || site.lateTotal) {
						continue // the documented limit: neither an item nor a total to go by
					}
					t.Run(fmt.Sprintf("%s/%s/%s/%d", hiding, churning, server, seed), func(t *testing.T) {
						ids, err := scanIDs(t.Context(), site, "/rows", nil, rest.Parallel(int(seed%2*3)))
						if err != nil {
							t.Fatal(err)
						}
						checkScanExact(t, ids, site.lasting)
					})
				}
			}
		}
	}
}

const scanSeeds = 6
