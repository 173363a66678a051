package wptest

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/wptest/internal/markup"
	"github.com/wordpress/wordpress/wptest/internal/php"
	"github.com/wordpress/wordpress/wptest/internal/schema"
)

var pageArg = schema.Integer.With("minimum", 1).Default(1)

var perPageArg = schema.Integer.With("minimum", 1).With("maximum", 100).Default(10)

// listArgs returns the arguments that every collection takes, and more.
func listArgs(more args) args {
	a := args{
		"context":  contextArg,
		"page":     pageArg,
		"per_page": perPageArg,
		"search":   schema.String,
		"include":  schema.IDs,
		"exclude":  schema.IDs,
	}
	maps.Copy(a, more)
	return a
}

func orderArg(direction string) schema.Schema { return schema.Enum("asc", "desc").Default(direction) }

// bounded reads a count, kept small enough to multiply.
func (c *call) bounded(name string) int {
	n := min(max(c.num(name), -math.MaxInt32/128), math.MaxInt32/128)
	return int(max(n, -n))
}

// window returns the rows a call asks for. An offset outranks the page.
func (c *call) window() (start, size int) {
	size = c.bounded("per_page")
	if c.has("offset") {
		return c.bounded("offset"), size
	}
	return (c.bounded("page") - 1) * size, size
}

// pageOf cuts out the call's page of anything but posts, where an offset of 0 counts as none.
func pageOf[T any](c *call, rows []T) []T {
	if c.num("offset") == 0 {
		delete(c.params, "offset")
	}
	return windowOf(c, rows)
}

func windowOf[T any](c *call, rows []T) []T {
	start, size := c.window()
	return rows[min(start, len(rows)):min(start+size, len(rows))]
}

func (c *call) pageCount(total int) int {
	size := c.bounded("per_page")
	return (total + size - 1) / size
}

// paged answers with one page of a collection and the headers that describe the rest.
func (c *call) paged(items []php.Object, total int) *reply {
	page, pages := c.bounded("page"), c.pageCount(total)
	answer := success(items).set("X-WP-Total", strconv.Itoa(total)).set("X-WP-TotalPages", strconv.Itoa(pages))
	var links []string
	if page > 1 {
		links = append(links, c.pageLink(min(page-1, pages), "prev"))
	}
	if page < pages {
		links = append(links, c.pageLink(page+1, "next"))
	}
	if links != nil {
		answer.set("Link", strings.Join(links, ", "))
	}
	return answer
}

func (c *call) pageLink(page int, relation string) string {
	pairs := slices.DeleteFunc(strings.Split(c.rawQuery, "&"), func(pair string) bool {
		return pair == "" || strings.HasPrefix(pair, "page=") || strings.HasPrefix(pair, "rest_route=")
	})
	query := strings.Join(append(pairs, "page="+strconv.Itoa(page)), "&")
	return "<" + c.restURL(c.route+"?"+strings.ReplaceAll(query, ",", "%2C")) + `>; rel="` + relation + `"`
}

// filter is the conditions that a row must all meet.
type filter[T any] []func(T) bool

func (f *filter[T]) add(condition func(T) bool) { *f = append(*f, condition) }

func (f filter[T]) matches(row T) bool {
	for _, condition := range f {
		if !condition(row) {
			return false
		}
	}
	return true
}

// among keeps rows whose key is in only and not in except. An empty list asks for nothing.
func (f *filter[T]) among(only, except []int64, key func(T) int64) {
	if len(only) > 0 {
		f.add(func(row T) bool { return slices.Contains(only, key(row)) })
	}
	if len(except) > 0 {
		f.add(func(row T) bool { return !slices.Contains(except, key(row)) })
	}
}

// included applies include and exclude, of which WordPress ignores the second if it has the first.
func (f *filter[T]) included(c *call, id func(T) int64) {
	if include := c.ids("include"); include != nil {
		f.among(include, nil, id)
	} else {
		f.among(nil, c.ids("exclude"), id)
	}
}

func (f *filter[T]) slugged(c *call, slug func(T) string) {
	if slugs := c.slugs(markup.Slug); slugs != nil {
		f.add(func(row T) bool { return slices.Contains(slugs, slug(row)) })
	}
}

// searched keeps rows that have the search text in one of their columns.
func (f *filter[T]) searched(text string, columns func(T) []string) {
	if text = fold(text); text != "" {
		f.add(func(row T) bool {
			return slices.ContainsFunc(columns(row), func(column string) bool { return strings.Contains(fold(column), text) })
		})
	}
}

// searchedColumns returns those of a row's texts that search_columns names, or all of them.
func (c *call) searchedColumns(texts map[string]string) []string {
	if columns := c.list("search_columns"); columns != nil {
		maps.DeleteFunc(texts, func(column, _ string) bool { return !slices.Contains(columns, column) })
	}
	return slices.Collect(maps.Values(texts))
}

// slugs returns the slugs that the call asks for, each cleaned.
func (c *call) slugs(clean func(string) string) []string {
	slugs := c.list("slug")
	for i, slug := range slugs {
		slugs[i] = clean(slug)
	}
	return slugs
}

// fold makes text compare as in WordPress's database, regardless of case and accents.
func fold(s string) string { return strings.ToLower(markup.RemoveAccents(s)) }

// byPosition orders rows as their keys stand in a list.
func byPosition[T any, K comparable](list []K, key func(T) K) func(a, b T) int {
	return by(func(row T) int { return slices.Index(list, key(row)) })
}

// sortRows orders rows, which come ordered by id, in the call's direction.
func sortRows[T any](c *call, rows []T, compare func(a, b T) int) {
	slices.SortStableFunc(rows, compare)
	if c.str("order") == "desc" {
		slices.Reverse(rows)
	}
}
