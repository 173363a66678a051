package batch

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/rest"
)

// The endings that WordPress gives a slug. Under the first kind an item is still the one with that key.
// Under the second it may as well be a stranger, so its title has to agree too.
var (
	ownEndings      = []string{"", "__trashed"}
	numberedEndings = []string{"-2", "-3", "-4", "-5", "-2__trashed", "-3__trashed", "__trashed-2"}
)

// maxFilterBytes keeps a lookup's URL well inside the 8 KiB that web servers take.
const maxFilterBytes = 3500

// A finder tells which of the site's items each entry is. No item is given to two entries.
type finder struct {
	items    *rest.Collection[stored, url.Values, struct{}]
	statuses []string
	opts     []rest.Option

	claimed     map[int64]bool
	filterWorks bool
}

// candidates holds the items that may be each entry's, oldest first.
type candidates map[*entry][]stored

// find locates those of entries that are on the site.
func (f *finder) find(ctx context.Context, entries []*entry) error {
	own, err := f.fetch(ctx, entries, ownEndings)
	if err != nil {
		return err
	}
	f.claim(entries, own, (*entry).hasTitleOf)

	numbered, err := f.fetch(ctx, slices.DeleteFunc(unlocated(entries), func(e *entry) bool { return e.title == "" }), numberedEndings)
	if err != nil {
		return err
	}
	// "feed" is stored as "feed-2", and must get it before an entry whose key is "feed-2" can.
	displaced := slices.DeleteFunc(unlocated(entries), func(e *entry) bool {
		return slices.ContainsFunc(own[e], func(item stored) bool { return !f.claimed[item.ID] })
	})
	f.claim(displaced, numbered, (*entry).hasTitleOf)
	f.claim(entries, own, func(*entry, stored) bool { return true })
	f.claim(entries, numbered, (*entry).hasTitleOf)

	for _, e := range entries {
		f.noteDuplicates(e, own[e], numbered[e])
	}
	return nil
}

// untraceable returns those of entries, all located, that find would miss.
func (f *finder) untraceable(ctx context.Context, entries []*entry) ([]*entry, error) {
	own, err := f.fetch(ctx, entries, ownEndings)
	if err != nil {
		return nil, err
	}
	isAmong := func(e *entry, items []stored, fits func(stored) bool) bool {
		return slices.ContainsFunc(items, func(item stored) bool { return item.ID == e.ID && fits(item) })
	}
	lost := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool {
		return isAmong(e, own[e], func(stored) bool { return true })
	})
	numbered, err := f.fetch(ctx, lost, numberedEndings)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		f.noteDuplicates(e, own[e], numbered[e])
	}
	return slices.DeleteFunc(lost, func(e *entry) bool { return isAmong(e, numbered[e], e.hasTitleOf) }), nil
}

func unlocated(entries []*entry) []*entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.ID != 0 })
}

func (f *finder) claim(entries []*entry, found candidates, fits func(*entry, stored) bool) {
	for _, e := range entries {
		for _, item := range found[e] {
			if e.ID == 0 && !f.claimed[item.ID] && fits(e, item) {
				f.claimed[item.ID] = true
				e.locate(item)
			}
		}
	}
}

func (f *finder) noteDuplicates(e *entry, own, numbered []stored) {
	for _, item := range slices.Concat(own, numbered) {
		if !f.claimed[item.ID] && e.hasTitleOf(item) && item.Status != rest.StatusTrash && !slices.Contains(e.Duplicates, item.ID) {
			e.Duplicates = append(e.Duplicates, item.ID)
		}
	}
}

// fetch returns the items whose slug is an entry's key with one of the endings.
func (f *finder) fetch(ctx context.Context, entries []*entry, endings []string) (candidates, error) {
	found := candidates{}
	for len(entries) > 0 {
		n := 0
		for size := 0; n < len(entries); n++ {
			size += len(endings) * (len(url.QueryEscape(entries[n].wantedSlug)) + len("&slug%5B%5D=-2__trashed"))
			if size > maxFilterBytes && n > 0 {
				break
			}
		}
		if err := f.fetchGroup(ctx, entries[:n], endings, found); err != nil {
			return nil, err
		}
		entries = entries[n:]
	}
	for e, items := range found {
		// Pages and categories may share a slug under different parents.
		items = slices.DeleteFunc(items, func(item stored) bool { return !e.mayBeSibling(item.Parent) })
		slices.SortStableFunc(items, func(a, b stored) int { return cmp.Compare(trashRank(a), trashRank(b)) })
		found[e] = items
	}
	return found, nil
}

func trashRank(item stored) int {
	if item.Status == rest.StatusTrash {
		return 1
	}
	return 0
}

// fetchGroup asks for many slugs at once. A plugin may respell those in a filter as it does those that are
// saved. If the reply shows that, each entry without a match asks again on its own, and what comes back is its.
func (f *finder) fetchGroup(ctx context.Context, group []*entry, endings []string, found candidates) error {
	askers := map[string][]*entry{}
	for _, e := range group {
		for _, slug := range e.slugsWith(endings) {
			askers[slug] = append(askers[slug], e)
		}
	}
	items, err := f.list(ctx, slices.Sorted(maps.Keys(askers)))
	respelled := false
	for _, item := range items {
		respelled = respelled || askers[item.Slug] == nil
		for _, e := range askers[item.Slug] {
			found[e] = append(found[e], item)
		}
	}
	if !respelled {
		return err
	}
	if err := f.checkFilter(ctx); err != nil {
		return err
	}
	for _, e := range group {
		if found[e] == nil {
			if found[e], err = f.list(ctx, e.slugsWith(endings)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *entry) slugsWith(endings []string) []string {
	slugs := make([]string, len(endings))
	for i, ending := range endings {
		slugs[i] = e.wantedSlug + ending
	}
	return slugs
}

func (f *finder) list(ctx context.Context, slugs []string) ([]stored, error) {
	query := url.Values{
		"slug[]": slugs,
		"status": {strings.Join(f.statuses, ",")},
		"_":      {rand.Text()}, // some page caches ignore both credentials and Cache-Control
	}
	var items []stored
	seen := map[string]bool{}
	for item, err := range f.items.All(ctx, query, f.opts...) {
		if err != nil {
			return nil, err
		}
		if seen[item.Slug] = true; len(seen) > len(slugs) {
			return nil, f.errFilterIgnored()
		}
		if item.Slug != "" && item.ID != 0 {
			items = append(items, *item)
		}
	}
	return items, nil
}

// checkFilter tells a site that respells slugs from one that answers with items that were not asked for.
func (f *finder) checkFilter(ctx context.Context) error {
	if f.filterWorks {
		return nil
	}
	items, err := f.list(ctx, []string{strings.ToLower(rand.Text())})
	if len(items) > 0 {
		return f.errFilterIgnored()
	}
	f.filterWorks = err == nil
	return err
}

func (f *finder) errFilterIgnored() error {
	return fmt.Errorf("wordpress: GET %s: the site ignores the slug filter, so an import cannot tell which items exist", f.items.Route())
}
