package phpjson

import (
	"errors"
	"reflect"
	"strings"
)

// ErrTooBig means that a payload would take far more memory as Go values than as text,
// as a long list of {} does when each is a post.
var ErrTooBig = errors.New("the JSON would take over 64 MiB more than 8 times its size in memory")

// A Budget is the memory that values decoded from one reply may take together.
// It is not safe for concurrent use.
type Budget struct{ left int64 }

const (
	allowance    = 64 << 20
	minAllowance = 256 << 10
	perByte      = 8
)

// NewBudget returns the budget of a reply of size bytes.
func NewBudget(size int) *Budget { return &Budget{allowance + perByte*int64(size)} }

// PartBudget returns the share of a reply's budget that falls to a part of it.
func PartBudget(part, whole int) *Budget {
	share := allowance * int64(part) / int64(max(whole, part, 1))
	return &Budget{max(share, minAllowance) + perByte*int64(part)}
}

// SmallBudget returns a budget for what is read on the side, such as the details of an error.
func SmallBudget(size int) *Budget { return &Budget{minAllowance + perByte*int64(size)/2} }

// spend reports whether there was room for size bytes, and the allocator's rounding.
func (b *Budget) spend(size uintptr) bool {
	b.left -= int64(size + size/8)
	return b.left >= 0
}

// Append is the built-in append at b's expense. It reports false, and adds nothing, once b is spent.
func Append[T any](b *Budget, list []T, item T) ([]T, bool) {
	if len(list) == cap(list) {
		room := grown(len(list))
		if !b.spend(uintptr(room) * reflect.TypeFor[T]().Size()) {
			return list, false
		}
		list = append(make([]T, 0, room), list...)
	}
	if b.left < 0 {
		return list, false
	}
	return append(list, item), true
}

// grown is the capacity that follows a full one. Each is paid for whole, since the old one lingers.
func grown(capacity int) int { return max(2*capacity, 1) }

// Sizes in Go's runtime.
const (
	mapHeader  = 48
	mapGroup   = 8   // the slots that a map begins with
	mapGrowth  = 4   // the slots allocated for each entry of a larger map, outgrown tables included
	maxInline  = 128 // a larger element is allocated apart from its slot
	stringSize = 16
	anySize    = 16
	sliceSize  = 24
)

// mapEntry is what a map allocates for the entry that follows count others.
func mapEntry(count int, element uintptr) uintptr {
	var apart uintptr
	if element > maxInline {
		apart, element = element, 8
	}
	switch slot := 1 + stringSize + element; {
	case count == 0:
		return apart + mapGroup*slot
	case count < mapGroup:
		return apart
	case count == mapGroup:
		return apart + mapGroup*mapGrowth*slot
	default:
		return apart + mapGrowth*slot
	}
}

// The library's own UnmarshalJSON methods decode with a new budget, since a method cannot be
// handed one. So the most that they could take is paid before they are called.

var modulePath = strings.TrimSuffix(reflect.TypeFor[Budget]().PkgPath(), "internal/phpjson")

// methodEntry is the most that t's method allocates for an entry of a list or object, or 0 if t is the caller's.
func methodEntry(t reflect.Type) uintptr {
	if !strings.HasPrefix(t.PkgPath(), modulePath) {
		return 0
	}
	largest, seen := uintptr(stringSize+anySize), map[reflect.Type]bool{}
	var visit func(reflect.Type)
	visit = func(t reflect.Type) {
		if seen[t] {
			return
		}
		seen[t] = true
		switch t.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map:
			largest = max(largest, t.Elem().Size())
			visit(t.Elem())
		case reflect.Struct:
			for f := range t.Fields() {
				visit(f.Type)
			}
		}
	}
	visit(t)
	return 2 * mapGrowth * largest // some methods decode into one form, and convert it to another
}

// methodCost allows for a method that calls itself, and so is given a copy of raw's bytes at each level.
func methodCost(raw []byte, entry int64) (cost int64) {
	var depth int64
	for c := (cursor{data: raw}); c.pos < len(raw); {
		start := c.pos
		switch raw[c.pos] {
		case '"':
			c.skipString()
			c.pos--
		case '{', '[':
			depth++
			cost += entry
		case '}', ']':
			depth--
		case ',':
			cost += entry
		}
		c.pos++
		cost += depth * int64(c.pos-start)
	}
	return cost
}
