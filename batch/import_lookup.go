package batch

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/internal/kept"
	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// The endings that WordPress gives a slug. Under the first kind an item is still the one with that key.
// Under the second it may as well be a stranger, so its title has to agree too.
var (
	ownEndings      = []string{"", "__trashed"}
	numberedEndings = []string{"-2", "-3", "-4", "-5", "-2__trashed", "-3__trashed", "__trashed-2"}
)

// maxFilterBytes keeps a lookup's URL well inside the 8 KiB that web servers take. To WordPress's
// own routes a long filter travels in the body, and has to fit a URL only where a host refuses that.
func maxFilterBytes(route string) int {
	if strings.HasPrefix(route, "/wp/v2/") {
		return 7000
	}
	return 3500
}

// A finder tells which of the site's items each entry is. No item is given to two entries.
type finder struct {
	client rest.Doer
	items  *rest.Collection[stored, url.Values, struct{}]
	opts   []rest.Option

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
			if size > maxFilterBytes(f.items.Route()) && n > 0 {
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
	items, hidden, err := f.list(ctx, slices.Sorted(maps.Keys(askers)))
	if endings[0] == ownEndings[0] {
		if half := len(group) / 2; hidden && half > 0 { // to tell whose it is
			if err := f.fetchGroup(ctx, group[:half], endings, found); err != nil {
				return err
			}
			return f.fetchGroup(ctx, group[half:], endings, found)
		}
		for _, e := range group {
			e.hidden = hidden
		}
	}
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
			if found[e], _, err = f.list(ctx, e.slugsWith(endings)); err != nil {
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

// list returns the items that have one of the slugs. Hidden reports that the site counts more than it shows.
func (f *finder) list(ctx context.Context, slugs []string) (items []stored, hidden bool, err error) {
	items, hidden, err = f.listIn(ctx, rest.ContextEdit, slugs)
	if !hidden {
		return items, false, err
	}
	// The edit context, which has the titles, leaves out the posts of other authors.
	readable, hidden, err := f.listIn(ctx, rest.ContextView, slugs)
	for i, item := range readable {
		if at := slices.IndexFunc(items, func(own stored) bool { return own.ID == item.ID }); at >= 0 {
			readable[i] = items[at]
		}
	}
	return readable, hidden, err
}

func (f *finder) listIn(ctx context.Context, view rest.Context, slugs []string) (items []stored, hidden bool, err error) {
	query := url.Values{
		"slug[]": slugs,
		"_":      {rand.Text()}, // some page caches ignore both credentials and Cache-Control
	}
	var last *rest.Response
	seen, listed := map[string]bool{}, 0
	for item, err := range f.items.All(ctx, query, append(slices.Clip(f.opts), rest.Param("context", string(view)), rest.Capture(&last))...) {
		if err != nil {
			return nil, false, service.ExplainStatusRefusal(err)
		}
		if seen[item.Slug] = true; len(seen) > len(slugs) {
			return nil, false, f.errFilterIgnored()
		}
		if listed++; item.Slug != "" && item.ID != 0 {
			items = append(items, *item)
		}
	}
	total := 0
	if last != nil {
		total, _ = strconv.Atoi(last.Header.Get("X-Wp-Total")) // a host may strip it
	}
	return items, total > listed, nil
}

// A wholeItem has every member that its entry's input sets.
type wholeItem struct {
	stored
	json []byte
}

// whole reads the items of entries, all located, by id.
func (f *finder) whole(ctx context.Context, entries []*entry) (map[int64]wholeItem, error) {
	opts := append(slices.Clip(f.opts), rest.Param("_fields", "id,status,_links"))
	var ids []int64
	for _, e := range entries {
		ids, opts = append(ids, e.ID), append(opts, rest.Fields(kept.InputOf(e.fields).Fields(f.items.Route())...))
	}
	listed, err := rest.NewCollection[json.RawMessage, url.Values, struct{}](f.client, f.items.Route()).GetMany(ctx, ids, opts...)
	items := map[int64]wholeItem{}
	for _, raw := range listed {
		item := wholeItem{json: raw}
		_, _ = phpjson.Unmarshal(raw, &item.stored) // one without an id is nobody's
		items[item.ID] = item
	}
	return items, err
}

// checkFilter tells a site that respells slugs from one that answers with items that were not asked for.
func (f *finder) checkFilter(ctx context.Context) error {
	if f.filterWorks {
		return nil
	}
	items, _, err := f.list(ctx, []string{strings.ToLower(rand.Text())})
	if len(items) > 0 {
		return f.errFilterIgnored()
	}
	f.filterWorks = err == nil
	return err
}

func (f *finder) errFilterIgnored() error {
	return fmt.Errorf("wordpress: GET %s: the site ignores the slug filter, so an import cannot tell which items exist", f.items.Route())
}
