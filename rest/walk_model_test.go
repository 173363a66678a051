package rest_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/rest"
)

type rowWalk = func(context.Context, url.Values, ...rest.Option) iter.Seq2[*scanRow, error]

func rowsOf(client rest.Doer) *rest.Collection[scanRow, url.Values, any] {
	return rest.NewCollection[scanRow, url.Values, any](client, "/rows")
}

func walksOf(client rest.Doer) map[string]rowWalk {
	return map[string]rowWalk{"All": rowsOf(client).All, "Scan": rowsOf(client).Scan}
}

func rowIDs(rows iter.Seq2[*scanRow, error]) (ids []int64, err error) {
	for row, err := range rows {
		if err != nil {
			return ids, err
		}
		ids = append(ids, row.ID)
	}
	return ids, nil
}

// wantEachOnce is checkScanExact for any order.
func wantEachOnce(t *testing.T, rows iter.Seq2[*scanRow, error], lasting map[int64]bool) []int64 {
	t.Helper()
	ids := expect.Must(rowIDs(rows))(t)
	checkScanExact(t, slices.Sorted(slices.Values(ids)), lasting)
	return ids
}

// byHand is an order that a plugin imposes, whatever was asked for.
func byHand(rows []scanRow, _ url.Values) {
	slices.SortFunc(rows, func(a, b scanRow) int { return cmp.Compare(a.ID*7919%10007, b.ID*7919%10007) })
}

// withTies breaks the ties within each run of 40 rows differently for each LIMIT, as MySQL does.
func withTies(rows []scanRow, q url.Values) {
	page, _ := strconv.ParseUint(q.Get("page"), 10, 64)
	size, _ := strconv.ParseUint(q.Get("per_page"), 10, 64)
	random := rand.New(rand.NewPCG(page, size))
	for run := range slices.Chunk(rows, 40) {
		random.Shuffle(len(run), func(i, j int) { run[i], run[j] = run[j], run[i] })
	}
}

var pagingQuirks = map[string]func(*scanSite){
	"posts":                 func(s *scanSite) { s.refuseAfter = true },
	"terms":                 func(s *scanSite) { s.noOffset = true },
	"no totals":             func(s *scanSite) { s.noTotals = true },
	"zero totals":           func(s *scanSite) { s.zeroTotals = true },
	"capped":                func(s *scanSite) { s.silentLimit, s.refuseAfter = 30, true },
	"capped, no totals":     func(s *scanSite) { s.silentLimit, s.noTotals = 7, true },
	"fixed, count too low":  func(s *scanSite) { s.fixedSize, s.staleCount = 12, true },
	"capped, count too low": func(s *scanSite) { s.silentLimit, s.staleCount = 12, true },
	"fixed, no offset":      func(s *scanSite) { s.fixedSize, s.noOffset = 25, true },
	"large items":           func(s *scanSite) { s.mostRows = 20 },
	"huge items":            func(s *scanSite) { s.mostRows = 1 },
}

func TestAllIsExactWhileTheListChanges(t *testing.T) {
	t.Parallel()
	hidings := map[string]func(int) bool{
		"all readable": nil,
		"a few hidden": func(row int) bool { return row%17 == 3 },
		"a hidden run": func(row int) bool { return row >= 130 && row < 145 },
	}
	churns := map[string]func(*scanSite){
		"still":   func(*scanSite) {},
		"deletes": func(s *scanSite) { s.change(2, 0, 0) },
		"balanced": func(s *scanSite) {
			if s.requests%3 == 0 && s.requests < 200 { // or the list outgrows a reader of single items
				s.change(2, 2, 0)
			}
		},
		"bursts": func(s *scanSite) {
			if s.random.IntN(6) == 0 {
				s.remove(0, s.random.IntN(120))
			}
		},
	}
	for hiding, hidden := range hidings {
		for churning, churn := range churns {
			for quirk, configure := range pagingQuirks {
				for seed, q := range []url.Values{{}, {"orderby": {"date"}}, {"per_page": {"10"}}, {"per_page": {"33"}, "orderby": {"date"}}} {
					t.Run(fmt.Sprintf("%s/%s/%s/%d", hiding, churning, quirk, seed), func(t *testing.T) {
						site := newScanSite(uint64(seed), 150+seed*67, hidden)
						site.churn = churn
						configure(site)
						wantEachOnce(t, rowsOf(site).All(t.Context(), q, rest.Parallel(seed%2*3)), site.lasting)
					})
				}
			}
		}
	}
}

func TestAllSurvivesALoopThatDeletesWhatItReads(t *testing.T) {
	t.Parallel()
	for quirk, configure := range pagingQuirks {
		for _, q := range []url.Values{{}, {"per_page": {"10"}}, {"per_page": {"3"}, "orderby": {"date"}}} {
			site := newScanSite(1, 240, nil)
			configure(site)
			for row, err := range rowsOf(site).All(t.Context(), q) {
				if err != nil {
					t.Fatalf("%s, %v: %v", quirk, q, err)
				}
				site.remove(slices.Index(site.rows, *row), 1)
			}
			expect.Equal(t, fmt.Sprint(quirk, q, ": rows left"), len(site.rows), 0)
		}
	}
}

func TestAllSurvivesALoopThatMovesWhatItReadsToTheEnd(t *testing.T) {
	t.Parallel()
	for _, rows := range []int{150, 200, 700} {
		site, edited := newScanSite(1, rows, nil), map[int64]int{}
		site.arrange = func(rows []scanRow, q url.Values) {
			if q.Get("orderby") == "modified" {
				slices.SortStableFunc(rows, func(a, b scanRow) int { return cmp.Compare(edited[a.ID], edited[b.ID]) })
			}
		}
		for row, err := range rowsOf(site).All(t.Context(), url.Values{"orderby": {"modified"}}) {
			if err != nil || edited[row.ID] > 0 {
				t.Fatalf("%d rows: got %v, %v", rows, row, err)
			}
			edited[row.ID] = len(edited) + 1
		}
		expect.Equal(t, "rows edited", len(edited), rows)
	}
}

func TestAllBeginsAtThePageOrOffsetAskedFor(t *testing.T) {
	t.Parallel()
	for _, quirk := range []string{"posts", "large items", "capped"} {
		for from, q := range map[int]url.Values{60: {"page": {"3"}, "per_page": {"30"}}, 17: {"offset": {"17"}}} {
			site := newScanSite(1, 300, nil)
			pagingQuirks[quirk](site)
			want := slices.Sorted(maps.Keys(site.lasting))[from:]
			var got []int64
			for row, err := range rowsOf(site).All(t.Context(), q) {
				if err != nil {
					t.Fatal(quirk, q, err)
				}
				if got = append(got, row.ID); len(got)%3 == 0 {
					site.remove(slices.Index(site.rows, *row), 1)
				}
			}
			expect.Equal(t, fmt.Sprint(quirk, q), got, want)
		}
	}
	site := newScanSite(1, 300, nil)
	site.noOffset = true
	var last error
	for _, last = range rowsOf(site).All(t.Context(), url.Values{"offset": {"17"}}) {
		continue
	}
	fakesite.WantError(t, last, rest.ErrFilterIgnored, "offset")
}

func TestAllKeepsTheOrderAndTakesFewRequests(t *testing.T) {
	t.Parallel()
	for rows, most := range map[int]int{0: 1, 99: 1, 100: 2, 600: 8, 10000: 120} {
		site := newScanSite(1, rows, nil)
		ids := wantEachOnce(t, rowsOf(site).All(t.Context(), url.Values{"orderby": {"date"}}, rest.Parallel(4)), site.lasting)
		if slices.Reverse(ids); !slices.IsSorted(ids) || site.requests > most {
			t.Errorf("%d rows: in order %v, %d requests, want at most %d", rows, slices.IsSorted(ids), site.requests, most)
		}
	}
}

func TestScanAndGetManyAllowForEveryQuirkOfPaging(t *testing.T) {
	t.Parallel()
	for quirk, configure := range pagingQuirks {
		for _, hidden := range []func(int) bool{nil, func(row int) bool { return row%17 == 3 }} {
			t.Run(quirk, func(t *testing.T) {
				site := newScanSite(1, 230, hidden)
				configure(site)
				want := slices.Sorted(maps.Keys(site.lasting))
				var got []int64
				for _, row := range expect.Must(rowsOf(site).GetMany(t.Context(), append(want[20:], 99999)))(t) {
					got = append(got, row.ID)
				}
				expect.Equal(t, "GetMany", got, want[20:])
				site.churn = func(s *scanSite) { s.change(s.requests%4/3, 0, 0) }
				checkScanExact(t, expect.Must(rowIDs(rowsOf(site).Scan(t.Context(), nil)))(t), site.lasting)
			})
		}
	}
}

func TestWalksShrinkWhereOnlyLaterItemsAreLarge(t *testing.T) {
	t.Parallel()
	for _, most := range []int{30, 1} {
		for _, name := range []string{"All", "Scan"} {
			site := newScanSite(1, 400, nil)
			site.churn = func(s *scanSite) {
				if s.requests == 3 {
					s.mostRows = most
				}
			}
			checkScanExact(t, expect.Must(rowIDs(walksOf(site)[name](t.Context(), nil, rest.Parallel(2))))(t), site.lasting)
		}
	}
}

func TestWalksReportAnItemThatIsTooLargeByItself(t *testing.T) {
	t.Parallel()
	site := newScanSite(1, 150, nil)
	client := rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		if req.Query.Get("_fields") != "id" {
			return nil, rest.ErrTooLarge
		}
		return site.Do(ctx, req)
	})
	for name, walk := range walksOf(client) {
		if _, err := rowIDs(walk(t.Context(), nil)); !errors.Is(err, rest.ErrTooLarge) {
			t.Errorf("%s: error %v", name, err)
		}
	}
}

func TestWalksReadAListInAnImposedOrder(t *testing.T) {
	t.Parallel()
	draggedToTheEnd := func(rows []scanRow, _ url.Values) {
		if len(rows) > 2 && rows[0].ID < 5 {
			copy(rows, append(slices.Clone(rows[1:]), rows[0]))
		}
	}
	for order, arrange := range map[string]func([]scanRow, url.Values){"by hand": byHand, "ties": withTies, "one dragged": draggedToTheEnd} {
		for _, name := range []string{"All", "Scan"} {
			for _, rows := range []int{99, 100, 150, 640} {
				for _, deletes := range []int{0, 3} {
					t.Run(fmt.Sprint(order, "/", name, "/", rows, "/", deletes), func(t *testing.T) {
						site := newScanSite(1, rows, nil)
						site.arrange, site.noOffset = arrange, true
						site.churn = func(s *scanSite) { s.change(deletes, 0, 0) }
						ids := wantEachOnce(t, walksOf(site)[name](t.Context(), nil), site.lasting)
						if name == "Scan" && order != "one dragged" && !slices.IsSorted(ids) {
							t.Error("the ids do not ascend")
						}
					})
				}
			}
		}
	}
}

func TestAnImposedOrderWithoutFiltersGivesEveryItemOrAnError(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"All", "Scan"} {
		site := newScanSite(1, 300, nil)
		site.arrange, site.noFilters = byHand, true
		wantEachOnce(t, walksOf(site)[name](t.Context(), nil), site.lasting)

		// Ties that always hide the same row.
		site.arrange = func(rows []scanRow, q url.Values) {
			if rows[0], rows[1] = rows[1], rows[0]; q.Get("page") != "1" {
				rows[2], rows[200] = rows[200], rows[2]
			}
		}
		if _, err := rowIDs(walksOf(site)[name](t.Context(), nil)); err == nil || !strings.Contains(err.Error(), "order changes") {
			t.Errorf("%s: error %v", name, err)
		}
	}
}

func TestWalksOverEndlessEmptyOrRepeatingPagesFail(t *testing.T) {
	t.Parallel()
	for want, body := range map[string]func(page int) string{
		"pages in a row were empty": func(int) string { return "[]" },
		"may be incomplete":         func(page int) string { return fmt.Sprintf(`[{"id":%d}]`, 10*(page%5)) },
	} {
		requests := 0
		client := rest.DoerFunc(func(_ context.Context, req *rest.Request) (*rest.Response, error) {
			if requests++; requests > 2500 {
				return nil, errors.New("no end")
			}
			page, _ := strconv.Atoi(req.Query.Get("page"))
			return scanReply(body(page), 1<<31-1), nil
		})
		for name, walk := range walksOf(client) {
			requests = 0
			if _, err := rowIDs(walk(t.Context(), nil)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: error %v, want %q", name, err, want)
			}
		}
	}
}

func TestPagesThatCannotOverlapAreReadInTurnUnlessByID(t *testing.T) {
	for order, together := range map[string]bool{"date": false, "id": true} {
		synctest.Test(t, func(t *testing.T) {
			site := newScanSite(1, 200, nil)
			site.fixedSize, site.noOffset = 25, true
			slow := rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
				time.Sleep(time.Second)
				return site.Do(ctx, req)
			})
			began := time.Now()
			wantEachOnce(t, rowsOf(slow).All(t.Context(), url.Values{"orderby": {order}}, rest.Parallel(3)), site.lasting)
			expect.Equal(t, order+": requests overlapped in time", time.Since(began) < time.Duration(site.requests)*time.Second, together)
		})
	}
}
