package rest

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/sitepin"
)

// GetMany returns the items with the given ids, in that order, asking for 100 at a time.
// Items that the route does not list for this caller are left out.
func (c *Collection[T, Q, I]) GetMany(ctx context.Context, ids []int64, opts ...Option) ([]T, error) {
	base := (&Request{Route: c.route}).With(opts...)
	requireFields(base.Query, "id")
	unique := slices.Compact(slices.Sorted(slices.Values(ids)))
	unique = slices.DeleteFunc(unique, func(id int64) bool { return id <= 0 })
	chunks := slices.Collect(slices.Chunk(unique, maxPerPage))

	pages := newPrefetcher[T](sitepin.Hold(ctx), c.client, base, func(req *Request, chunk int) {
		setParam(req.Query, "include", []string{joinIDs(chunks[chunk])})
		req.Query.Set("per_page", strconv.Itoa(maxPerPage))
	})
	defer pages.stop()
	found := make(map[string]*T, len(unique))
	for range chunks {
		page := pages.next(len(chunks))
		if page.err != nil {
			return nil, page.err
		}
		for i, id := range page.ids {
			if id == "" {
				return nil, page.resp.unreadable(errors.New("an item has no id, so it cannot be matched to the ids asked for"))
			}
			found[id] = &page.Items[i]
		}
	}
	items := make([]T, 0, len(found))
	for _, id := range ids {
		if item := found[strconv.FormatInt(id, 10)]; item != nil {
			items = append(items, *item)
		}
	}
	return items, nil
}

func joinIDs(ids []int64) string {
	var list []byte
	for i, id := range ids {
		if i > 0 {
			list = append(list, ',')
		}
		list = strconv.AppendInt(list, id, 10)
	}
	return string(list)
}

// BySlug returns the item with the given slug, or [ErrNotFound]. Where several share
// it, as pages under different parents can, it returns the first; narrow it with [Param].
func (c *Collection[T, Q, I]) BySlug(ctx context.Context, slug string, opts ...Option) (*T, error) {
	missing := fmt.Errorf("wordpress: slug %q in %s: %w", slug, c.route, ErrNotFound)
	if slug = strings.TrimSpace(slug); slug == "" {
		return nil, missing // WordPress would ignore the filter
	}
	// WordPress splits a plain value at commas and spaces; some plugins take no list.
	name := "slug"
	if strings.ContainsFunc(slug, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		name = "slug[]"
	}
	req := (&Request{Route: c.route}).With(opts...).With(Param(name, slug))
	requireFields(req.Query, "slug")
	page := fetchPage[T](ctx, c.client, req, false)
	if page.err != nil {
		return nil, page.err
	}
	// A cache or plugin may have ignored the filter, so the slugs in the reply decide.
	payload, err := page.resp.JSON()
	if err != nil {
		return nil, err
	}
	named, _, _, _ := phpjson.UnmarshalList[struct{ Slug *string }](payload, false) // it has just been read as a list
	named = named[:min(len(named), len(page.Items))]
	for i, item := range named {
		if item.Slug != nil && comparableSlug(*item.Slug) == comparableSlug(slug) {
			return &page.Items[i], nil
		}
	}
	// Otherwise all must be the one slug that WordPress made of the text.
	for _, item := range named {
		if item.Slug == nil && len(named) > 1 || item.Slug != nil && (*item.Slug != *named[0].Slug || !couldBeSlugOf(*item.Slug, slug)) {
			return nil, missing
		}
	}
	if len(named) == 0 {
		return nil, missing
	}
	return &page.Items[0], nil
}

func comparableSlug(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		text = plain
	}
	return strings.ToLower(text)
}

// couldBeSlugOf allows for WordPress having sanitised the text: it lowers the case, drops
// punctuation, escapes non-ASCII and spells accented letters in ASCII, by rules that vary with the locale.
func couldBeSlugOf(stored, asked string) bool {
	stored, asked = comparableSlug(stored), comparableSlug(asked)
	if stored == "" {
		return false
	}
	if !strings.ContainsFunc(asked, func(r rune) bool { return r != '-' && r != '_' && !isASCIIAlphanumeric(r) }) {
		return false // already a slug: nothing to sanitise
	}
	// What survives any sanitising is the ASCII letters and digits, in order.
	for _, r := range asked {
		if isASCIIAlphanumeric(r) {
			_, after, found := strings.Cut(stored, string(r))
			if !found {
				return false
			}
			stored = after
		}
	}
	return true
}

func isASCIIAlphanumeric(r rune) bool { return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' }
