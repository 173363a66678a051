package rest

import (
	"errors"
	"math"
	"slices"
)

// A sighting is what one reply showed of a window.
type sighting struct {
	window
	ids    []int64
	total  int  // -1 when unknown
	rough  bool // total is only right to the page
	beyond bool // the site refused the page as past the end
}

// hidden counts the rows that are unreadable or do not exist.
func (s sighting) hidden() int { return s.size - len(s.ids) }

const (
	// maxSetbacks leaves room to double a step back all the way to the first row of any list.
	maxSetbacks = 40
	// horizon is how many rows with nothing to see end a list that states no total.
	horizon = patience * maxPerPage
)

var (
	errNotByID        = errors.New("the route does not sort by id")
	errSizeIgnored    = errors.New("the route ignores per_page and offset, so its pages cannot overlap")
	errPagesDoNotJoin = errors.New("the list may be incomplete: its pages keep failing to join up, so the site ignores paging or changes faster than it can be read")
)

// scanCursor decides which window to read next. It accepts a page only if no row can lie
// between it and those before, and steps back until it finds one.
type scanCursor struct {
	size    int
	overlap int
	next    window
	// byOffset is the way to overlap on a route that fixes its page size.
	byOffset bool

	last   int64    // everything up to this id has been yielded
	first  sighting // the latest from the start of the list
	latest sighting // the latest accepted

	stride     int // of the last step back; 0 after an accepted page
	setbacks   int // pages since there was progress
	restarts   int // pages that were the first over again, since there was progress
	fewestLeft int // the fewest rows that an empty page has left to read
	lastSeenAt int // the end of the latest accepted page that had items
	bound      int // a row ahead that the site has said is past the end, or -1
}

func newScanCursor(size int) scanCursor {
	return scanCursor{size: size, overlap: max(size/20, 1), last: math.MinInt64, fewestLeft: math.MaxInt, bound: -1}
}

// advance takes in a reply, and returns the index of its first new item and whether it ends the list.
func (c *scanCursor) advance(seen sighting) (fresh int, done bool, err error) {
	if !slices.IsSorted(seen.ids) {
		return 0, false, errNotByID
	}
	if c.byOffset && c.beginsLikeFirst(seen) && seen.start > c.first.hidden() {
		return 0, false, errSizeIgnored
	}
	if seen.hidden() < 0 {
		return len(seen.ids), false, c.adoptSize(len(seen.ids))
	}
	restarted := c.beginsLikeFirst(seen) && seen.start > c.first.hidden()+c.size/2
	if restarted {
		if c.restarts++; c.restarts >= patience {
			return 0, false, errPagingIgnored
		}
	}
	fresh = len(seen.ids)
	if restarted || !c.joins(seen) {
		c.stepBack(seen)
	} else {
		if i := slices.IndexFunc(seen.ids, func(id int64) bool { return id > c.last }); i >= 0 {
			fresh = i
		}
		done = c.accept(seen, fresh < len(seen.ids))
	}
	if !done && c.setbacks > maxSetbacks {
		return 0, false, errPagesDoNotJoin
	}
	return fresh, done, nil
}

// adoptSize follows a page that is longer than asked for, whose place in the list is therefore unknown.
func (c *scanCursor) adoptSize(size int) error {
	if c.setbacks++; c.setbacks > maxSetbacks {
		return errSizeIgnored
	}
	c.byOffset, c.size = true, max(c.size, size)
	// Only the first page is sure to have been where it was asked for.
	c.latest, c.stride, c.bound = c.first, 0, -1
	c.next = window{start: max(c.first.end()-c.widestOverlap(), 0), size: c.size}
	return nil
}

// shrink halves the pages, and aims the next at the same place.
func (c *scanCursor) shrink() {
	c.size = max(min(c.size, c.next.size)/2, 1)
	c.overlap, c.stride = max(c.size/20, 1), 0
	c.next = c.windowPast(max(c.latest.end(), 1), c.overlap)
}

func (c *scanCursor) beginsLikeFirst(seen sighting) bool {
	return len(seen.ids) > 0 && len(c.first.ids) > 0 && seen.ids[0] == c.first.ids[0]
}

// joins reports whether the page continues from those accepted.
func (c *scanCursor) joins(seen sighting) bool {
	if seen.start == 0 || len(seen.ids) > 0 && seen.ids[0] <= c.last {
		return true
	}
	if seen.beyond || c.latest.hidden()+c.overlap <= c.widestOverlap() {
		return false // the pages should have shared an item
	}
	// Deletions that additions hide from the total must fit in what is left of the overlap.
	spare := min(c.size/4, c.latest.end()-c.windowPast(c.latest.end(), c.widestOverlap()).start)
	return seen.start+c.shrinkage(seen)+spare <= c.latest.end()
}

func (c *scanCursor) widestOverlap() int { return max(c.size/3, 1) }

func (c *scanCursor) shrinkage(seen sighting) int {
	if seen.total < 0 || seen.rough {
		return 0
	}
	return max(c.latest.total-seen.total, 0)
}

func (c *scanCursor) stepBack(seen sighting) {
	if seen.beyond {
		c.bound = seen.start
	}
	c.setbacks++
	c.overlap = max(min(2*c.overlap, c.size/4), 1)
	c.stride = max(2*c.stride, c.widestOverlap())
	c.next = c.windowOver(max(seen.start-c.stride, 0), c.size)
	if c.next.start == 0 && c.setbacks > patience && c.size > 1 {
		c.next.size /= 2 // where no later page is full, only this can show that per_page is ignored
	}
}

func (c *scanCursor) accept(seen sighting, hasNews bool) (done bool) {
	left := seen.total - seen.end()
	switch {
	case hasNews:
		c.last = seen.ids[len(seen.ids)-1]
		c.setbacks, c.restarts = 0, 0
	case len(seen.ids) == 0 && left < c.fewestLeft:
		c.fewestLeft, c.setbacks = left, 0
	case len(seen.ids) > 0 && len(c.latest.ids) > 0 && slices.Max(seen.ids) <= slices.Max(c.latest.ids):
		c.setbacks++
	}
	if len(seen.ids) > 0 {
		c.lastSeenAt = seen.end()
	}
	if seen.start == 0 {
		c.first = seen
	}
	done = seen.hidden() > 0 && c.endsWithin(seen)
	if c.bound < seen.end() {
		c.bound = -1 // the list has grown
	}
	c.latest, c.stride = seen, 0
	c.next = c.windowPast(seen.end(), min(seen.hidden()+c.overlap, c.widestOverlap()))
	return done
}

func (c *scanCursor) endsWithin(seen sighting) bool {
	if seen.total >= 0 {
		// The total may have been counted after deletions that the page preceded, so the one before must agree.
		return c.latest.size > 0 && max(seen.total, c.latest.total) < seen.end()
	}
	return c.bound >= 0 && c.bound <= seen.end() || seen.end()-c.lastSeenAt >= horizon
}

// steady reports whether the windows ahead can be foreseen.
func (c *scanCursor) steady() bool {
	return c.stride == 0 && c.latest.size > 0 && c.latest.hidden() == 0
}

// windowPast returns a window that goes beyond reach and starts overlap rows before it.
// Small pages may offer none, and then get less overlap or, failing that, grow.
func (c *scanCursor) windowPast(reach, overlap int) window {
	for size := c.size; ; size++ {
		for shared := min(overlap, reach); shared > 0; shared-- {
			if w := c.windowOver(reach-shared, size); w.end() > reach {
				return w
			}
		}
	}
}

// windowOver returns the window of at most maxSize rows that holds row and reaches farthest.
func (c *scanCursor) windowOver(row, maxSize int) window {
	if c.byOffset {
		return window{start: row, size: maxSize}
	}
	return pageOver(row, maxSize)
}
