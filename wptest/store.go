package wptest

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// store is everything WordPress would keep in its database or register at start-up.
// A stored value is replaced, never changed, so a reply can be encoded after the lock is released.
type store struct {
	routes    []*route
	abilities []*ability
	graphQL   map[string]graphQLHandler // by operation name

	postTypes  []*postType
	taxonomies []*taxonomy
	meta       map[string][]metaKey // by post type, taxonomy, "user" or "comment"

	posts     map[int64]*post
	published []*post // as each was when it became public
	scheduled map[int64]bool
	nextDue   time.Time // no scheduled post is due before this
	terms     map[int64]*term
	// Counts of published posts by term and by author, and of all posts by parent.
	termUses, publishedBy, childCounts map[int64]int
	users                              map[int64]*user
	comments                           map[int64]*comment
	files                              map[string]*file // by path
	last                               struct{ post, term, user, comment int64 }

	settings map[string]any
	zone     *time.Location

	tokenSerial, expiredSerial int64
}

func newStore(zone *time.Location) store {
	return store{
		meta:        map[string][]metaKey{},
		posts:       map[int64]*post{},
		scheduled:   map[int64]bool{},
		terms:       map[int64]*term{},
		termUses:    map[int64]int{},
		publishedBy: map[int64]int{},
		childCounts: map[int64]int{},
		users:       map[int64]*user{},
		settings:    map[string]any{},
		comments:    map[int64]*comment{},
		files:       map[string]*file{},
		zone:        zone,
	}
}

// find returns the first element that matches, or nil.
func find[T any](list []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(list, match); i >= 0 {
		return list[i]
	}
	return nil
}

// rowsWhere returns the rows of a table that match, ordered by id.
func rowsWhere[T any](table map[int64]*T, match func(*T) bool) []*T {
	var ids []int64
	for id, row := range table {
		if match(row) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	rows := make([]*T, len(ids))
	for i, id := range ids {
		rows[i] = table[id]
	}
	return rows
}

// everyRow matches all rows.
func everyRow[T any](*T) bool { return true }

// copies returns stored rows in the form that users see.
func copies[Row, T any](rows []*Row, export func(*Row) T) []T {
	var out []T
	for _, row := range rows {
		out = append(out, export(row))
	}
	return out
}

// with returns a copy of m, which may be nil, with one entry set.
func with[K comparable, V any](m map[K]V, key K, value V) map[K]V {
	out := make(map[K]V, len(m)+1)
	maps.Copy(out, m)
	out[key] = value
	return out
}

// by compares rows by one key.
func by[T any, K cmp.Ordered](key func(T) K) func(a, b T) int {
	return func(a, b T) int { return cmp.Compare(key(a), key(b)) }
}
