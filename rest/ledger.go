package rest

import (
	"hash/maphash"
	"math"
	"slices"
	"strconv"
)

// A ledger records what a walk has yielded, and the signs that its pages do not show the whole list.
type ledger struct {
	seen     map[string]int // by id, the order of yielding
	admitted int
	nameless bool // an item had no id

	byID    bool  // ids have only risen, as was asked for; such an order has no ties
	highest int64 // while byID

	total       int  // the first that the site stated, or -1
	latestTotal int  // that of the latest page
	changing    bool // it has stated another since
	shifted     bool // a page repeated more items than it overlaps
	shuffled    bool // a page showed known items in another order, or after new ones
	torn        bool // a page read back did not reach the one above it

	seed      maphash.Seed
	earlier   []pageMark // the first page and the latest
	fruitless int        // pages with items, and
	repeated  int        // the items on them, since the last new one
}

// pageMark identifies a page's contents, whatever their order.
type pageMark struct {
	contents uint64
	total    int
}

func newLedger(byID bool) ledger {
	return ledger{seen: map[string]int{}, byID: byID, highest: math.MinInt64, total: -1, seed: maphash.MakeSeed()}
}

func (l *ledger) has(id string) bool {
	_, seen := l.seen[id]
	return seen
}

func (l *ledger) isLatest(id string) bool { return l.has(id) && l.seen[id] == l.admitted-1 }

// admit records an item and reports whether it is new.
func (l *ledger) admit(id string) bool {
	if l.has(id) {
		return false
	}
	if id != "" {
		l.seen[id] = l.admitted
	}
	if n, err := strconv.ParseInt(id, 10, 64); err == nil {
		l.highest = max(l.highest, n)
	}
	l.admitted, l.fruitless, l.repeated = l.admitted+1, 0, 0
	return true
}

// inspect looks at a page that should begin with the last overlap rows of the one before.
func (l *ledger) inspect(ids []string, total, overlap int) {
	l.latestTotal = total
	if total > 0 || total == 0 && l.total < 0 { // past the end some routes state 0
		if l.total < 0 {
			l.total = total
		}
		l.changing = l.changing || total != l.total
	}
	repeats, latest, previous := 0, -1, int64(math.MinInt64)
	for i, id := range ids {
		n, err := strconv.ParseInt(id, 10, 64)
		l.byID, previous = l.byID && err == nil && n > previous, n
		l.nameless = l.nameless || id == ""
		if rank, seen := l.seen[id]; seen {
			l.shuffled = l.shuffled || repeats < i || rank < latest
			repeats, latest = repeats+1, rank
		}
	}
	l.shifted = l.shifted || repeats > overlap
	if len(ids) > 0 {
		l.fruitless, l.repeated = l.fruitless+1, l.repeated+repeats
	}
}

// continuesWith reports whether no unseen item can lie before a page.
func (l *ledger) continuesWith(ids []string) bool {
	if len(ids) == 0 {
		return false
	}
	first, _ := strconv.ParseInt(ids[0], 10, 64)
	return l.has(ids[0]) || l.byID && first-1 == l.highest
}

// repeats reports a page that is the first or the previous one over again.
func (l *ledger) repeats(ids []string, total int, resp *Response) bool {
	mark := pageMark{total: total}
	if slices.Contains(ids, "") {
		payload, _ := resp.JSON() // it has just been decoded
		mark.contents = maphash.Bytes(l.seed, payload)
	} else {
		for _, id := range ids {
			mark.contents += maphash.String(l.seed, id)
		}
	}
	// One new item is enough to push a single one on to the next page.
	repeated := (len(ids) > 1 || len(ids) == 1 && (ids[0] == "" || total <= 1)) && slices.Contains(l.earlier, mark)
	l.earlier = append(l.earlier[:min(len(l.earlier), 1)], mark)
	return repeated
}

// forgetPages is for a walk that is about to read some rows again.
func (l *ledger) forgetPages() { l.earlier = nil }

// goesInCircles allows for reading every item once more, as when the loop's own edits move each to the end.
func (l *ledger) goesInCircles() bool {
	return l.fruitless >= patience && l.repeated > 2*l.admitted
}

// fallsShort reports that a list which kept its length repeated some items, and so left out others.
func (l *ledger) fallsShort(origin int) bool {
	return !l.byID && !l.changing && l.shifted && l.admitted < l.total-origin
}

// mayHaveLost reports that the pages, though they joined, may not have shown every item.
func (l *ledger) mayHaveLost(origin int) bool {
	return !l.nameless && (l.torn || l.fallsShort(origin) || !l.byID && l.shuffled && (l.changing || l.total < 0))
}
