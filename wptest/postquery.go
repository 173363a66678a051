package wptest

import (
	"cmp"
	"hash/fnv"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/wordpress/wordpress/wptest/internal/markup"
	"github.com/wordpress/wordpress/wptest/internal/schema"
)

var postOrders = map[string]func(a, b *post) int{
	"id":         func(a, b *post) int { return cmp.Compare(a.ID, b.ID) },
	"date":       func(a, b *post) int { return a.Date.Compare(b.Date) },
	"modified":   func(a, b *post) int { return a.Modified.Compare(b.Modified) },
	"author":     by(func(p *post) int64 { return p.Author }),
	"parent":     by(func(p *post) int64 { return p.Parent }),
	"menu_order": by(func(p *post) int64 { return p.MenuOrder }),
	"slug":       by(postSlug),
	"title":      by(func(p *post) string { return fold(p.Title) }),
}

func postID(p *post) int64    { return p.ID }
func postSlug(p *post) string { return p.Slug }

var termFilterArg = schema.IDs.Or("object").With("additionalProperties", false).With("properties", map[string]any{
	"terms":            map[string]any(schema.IDs),
	"include_children": map[string]any(schema.Boolean),
	"operator":         map[string]any(schema.Enum("AND", "OR")),
})

func (s *Server) postListArgs(t *postType) args {
	orders := []string{"author", "date", "id", "include", "modified", "parent", "relevance", "slug", "include_slugs", "title"}
	statuses := schema.Enum(append(slices.Clone(postStatuses), "trash", "auto-draft", "inherit", "any")...)
	a := listArgs(args{
		"after": schema.DateTime, "before": schema.DateTime, "modified_after": schema.DateTime, "modified_before": schema.DateTime,
		"author": schema.IDs, "author_exclude": schema.IDs, "offset": schema.Integer, "order": orderArg("desc"), "slug": schema.Strings,
		"search_columns": schema.List(schema.Enum("post_title", "post_content", "post_excerpt")), "search_semantics": schema.Enum("exact"),
	})
	if t.Hierarchical || t.isMedia() {
		a["parent"], a["parent_exclude"] = schema.IDs, schema.IDs
	}
	if t.Hierarchical {
		a["menu_order"], orders = schema.Integer, append(orders, "menu_order")
	}
	if t.Name == "post" {
		a["sticky"], a["ignore_sticky"], a["format"] = schema.Boolean, schema.Boolean, schema.List(postFormats)
	}
	if t.isMedia() {
		statuses = schema.Enum("inherit", "private", "trash")
		a["media_type"], a["mime_type"] = schema.List(schema.Enum("image", "video", "text", "application", "audio")), schema.Strings
	}
	for _, x := range s.taxonomiesOf(t) {
		a[x.RESTBase], a[x.RESTBase+"_exclude"], a["tax_relation"] = termFilterArg, termFilterArg, schema.Enum("AND", "OR")
	}
	a["orderby"] = schema.Enum(orders...).Default("date")
	a["status"] = schema.List(statuses).Default(t.listedStatus())
	return a
}

// checkStatusFilter makes a lack of rights a bad parameter, so the reply is 400 and not 401.
func (t *postType) checkStatusFilter(c *call, arg schema.Schema, name string, value any) (any, *schema.Violation) {
	listed, _ := schema.Strings.Check(name, value)
	for _, status := range elements[string](listed) {
		if status != t.listedStatus() && !c.canOn(t, "edit") {
			return nil, &schema.Violation{Code: "rest_forbidden_status", Message: "This user may not list that status.", Status: c.denial()}
		}
	}
	return arg.Check(name, value)
}

func (t *postType) list(c *call) *reply {
	switch orderby := c.str("orderby"); {
	case c.params["ignore_sticky"] == false:
		return c.notModelled("moving sticky posts to the top with ignore_sticky=false")
	case slices.ContainsFunc(c.list("mime_type"), unknownMIMEType):
		return c.notModelled("mime_type=%s; WordPress ignores a type that it does not allow, or a part of one", strings.Join(c.list("mime_type"), ","))
	case orderby == "relevance" && c.str("search") == "":
		return fail(http.StatusBadRequest, "rest_no_search_term_defined", "Ordering by relevance needs a search.")
	case orderby == "include" && c.ids("include") == nil:
		return fail(http.StatusBadRequest, "rest_orderby_include_missing_include", "Ordering by include needs include.")
	}
	page, total := t.query(c)
	if len(page) == 0 && c.num("offset") != 0 {
		total = 0
	}
	if total > 0 && c.bounded("page") > c.pageCount(total) {
		return fail(http.StatusBadRequest, "rest_post_invalid_page_number", "There are not that many pages.")
	}
	// Rows the caller may not see are dropped only now, so they count and leave the page short.
	page = slices.DeleteFunc(page, func(p *post) bool { return !c.canRead(p) || c.editing() && !c.canChange(p, "edit") })
	return c.paged(t.resource.renderAll(c, page), total)
}

// query returns the page that the call asks for and the number of matches.
func (t *postType) query(c *call) (page []*post, total int) {
	statuses := c.list("status")
	if len(statuses) == 0 {
		statuses = []string{t.listedStatus()}
	}
	if slices.Contains(statuses, "any") {
		statuses = append(statuses, postStatuses...)
	}
	conditions := c.postFilter(t)
	byStatusAlone, all := len(conditions) == 0, 0
	for status, count := range t.statusCounts {
		if all += count; slices.Contains(statuses, status) {
			total += count
		}
	}
	if total != all {
		conditions.add(func(p *post) bool { return slices.Contains(statuses, p.Status) })
	}

	few, narrowed := t.lookUp(c)
	index := t.ordered[c.str("orderby")]
	if narrowed || index == nil || c.shuffleTies && c.str("orderby") != "id" {
		if !narrowed {
			few = slices.Collect(t.ordered["id"].Values(false, 0))
		}
		few = slices.DeleteFunc(few, func(p *post) bool { return !conditions.matches(p) })
		c.sortPosts(few)
		return windowOf(c, few), len(few)
	}

	start, size := c.window()
	seen := 0
	if len(conditions) == 0 {
		seen = start
	}
	for p := range index.Values(c.str("order") == "desc", seen) {
		if !conditions.matches(p) {
			continue
		}
		if seen++; seen > start && len(page) < size {
			page = append(page, p)
		}
		if byStatusAlone && len(page) == size {
			break
		}
	}
	if !byStatusAlone {
		total = seen
	}
	return page, total
}

// lookUp returns the posts that include or slug name, ordered by id, if the call has either.
func (t *postType) lookUp(c *call) ([]*post, bool) {
	include, slugs := c.ids("include"), c.slugs(markup.QuerySlug)
	found := map[*post]bool{}
	for _, id := range include {
		if p := c.posts[id]; p != nil && p.kind == t && (slugs == nil || slices.Contains(slugs, p.Slug)) {
			found[p] = true
		}
	}
	if include == nil {
		for _, slug := range slugs {
			for _, p := range t.bySlug[slug] {
				found[p] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(found), postOrders["id"]), include != nil || slugs != nil
}

// postFilter returns the call's conditions other than status, include and slug.
func (c *call) postFilter(t *postType) filter[*post] {
	var f filter[*post]
	// WordPress drops exclude if it has include, and turns sticky into the one or the other.
	if c.flag("sticky") {
		f.add(func(p *post) bool { return p.Sticky })
	} else if c.ids("include") == nil {
		f.among(nil, c.ids("exclude"), postID)
		if c.has("sticky") {
			f.add(func(p *post) bool { return !p.Sticky })
		}
	}
	f.among(c.ids("author"), c.ids("author_exclude"), func(p *post) int64 { return p.Author })
	f.among(c.ids("parent"), c.ids("parent_exclude"), func(p *post) int64 { return p.Parent })
	f.between(c, "after", "before", func(p *post) time.Time { return p.Date })
	f.between(c, "modified_after", "modified_before", func(p *post) time.Time { return p.Modified })
	if order := c.num("menu_order"); c.has("menu_order") {
		f.add(func(p *post) bool { return p.MenuOrder == order })
	}
	if formats := c.list("format"); formats != nil {
		f.add(func(p *post) bool { return slices.Contains(formats, p.format) })
	}
	f = slices.Concat(f, c.postSearch(), c.mediaFilter())

	var byTerms filter[*post]
	for _, x := range c.taxonomiesOf(t) {
		if has := c.termCondition(x, x.RESTBase); has != nil {
			byTerms.add(has)
		}
		if has := c.termCondition(x, x.RESTBase+"_exclude"); has != nil {
			byTerms.add(func(p *post) bool { return !has(p) })
		}
	}
	if c.str("tax_relation") != "OR" || byTerms == nil {
		return append(f, byTerms...)
	}
	f.add(func(p *post) bool {
		return slices.ContainsFunc(byTerms, func(has func(*post) bool) bool { return has(p) })
	})
	return f
}

// between applies a pair of date parameters. Both bounds are exclusive.
func (f *filter[T]) between(c *call, after, before string, date func(T) time.Time) {
	if bound, ok := c.moment(after, c.zone); ok {
		f.add(func(row T) bool { return date(row).After(bound) })
	}
	if bound, ok := c.moment(before, c.zone); ok {
		f.add(func(row T) bool { return date(row).Before(bound) })
	}
}

func (c *call) termCondition(x *taxonomy, name string) func(*post) bool {
	ids, options := c.ids(name), c.object(name)
	if options != nil {
		ids = elements[int64](options["terms"])
	}
	if ids == nil {
		return nil
	}
	if options["include_children"] == true {
		for i := 0; i < len(ids); i++ {
			for _, child := range rowsWhere(c.terms, func(t *term) bool { return t.Parent == ids[i] && t.Parent != 0 }) {
				ids = append(ids, child.ID)
			}
		}
	}
	if options["operator"] == "AND" {
		return func(p *post) bool {
			return !slices.ContainsFunc(ids, func(id int64) bool { return !slices.Contains(p.Terms[x.Name], id) })
		}
	}
	return func(p *post) bool {
		return slices.ContainsFunc(ids, func(id int64) bool { return slices.Contains(p.Terms[x.Name], id) })
	}
}

// sortPosts orders posts, which come ordered by id.
func (c *call) sortPosts(posts []*post) {
	switch orderby := c.str("orderby"); orderby {
	case "include":
		slices.SortStableFunc(posts, byPosition(c.ids("include"), postID))
	case "include_slugs":
		slices.SortStableFunc(posts, byPosition(c.slugs(markup.QuerySlug), postSlug))
	case "relevance":
		c.sortByRelevance(posts)
	default:
		if c.shuffleTies {
			start, _ := c.window()
			slices.SortFunc(posts, by(func(p *post) uint32 {
				h := fnv.New32a()
				_, _ = h.Write([]byte(itoa(p.ID * int64(start+1)))) // a hash never fails
				return h.Sum32()
			}))
		}
		sortRows(c, posts, postOrders[orderby])
	}
}
