package wptest

import (
	"net/http"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/wptest/internal/php"
)

// fieldTree is a parsed _fields parameter. A nil tree selects everything.
type fieldTree map[string]fieldTree

func parseFields(names []string) fieldTree {
	if len(names) == 0 {
		return nil
	}
	tree := fieldTree{}
	for _, name := range names {
		tree.add(name)
	}
	return tree
}

func (t fieldTree) add(name string) {
	first, rest, nested := strings.Cut(name, ".")
	inner, known := t[first]
	switch {
	case !nested:
		t[first] = nil
	case !known:
		t[first] = parseFields([]string{rest})
	case inner != nil:
		inner.add(rest)
	}
}

func (t fieldTree) wants(name string) bool {
	_, ok := t[name]
	return ok || t == nil
}

// filterBody applies _fields to a reply. A lone item keeps its links, which WordPress adds afterwards.
func (t fieldTree) filterBody(body any) any {
	if items, ok := body.([]php.Object); ok {
		filtered := make([]php.Object, len(items))
		for i, item := range items {
			filtered[i] = t.filter(item).(php.Object)
		}
		return filtered
	}
	if t.wants("_embedded") {
		t = with(t, "_links", nil)
	}
	return t.filter(body)
}

func (t fieldTree) filter(value any) any {
	if m, ok := value.(map[string]any); ok {
		value = php.ObjectOf(m)
	}
	object, ok := value.(php.Object)
	if !ok || t == nil {
		return value
	}
	var kept php.Object
	for _, m := range object {
		if inner, ok := t[m.Name]; ok {
			kept = kept.With(m.Name, inner.filter(m.Value))
		}
	}
	return kept
}

// embed applies _embed to the body of a reply.
func (c *call) embed(body any) any {
	if _, ok := c.query["_embed"]; !ok {
		return body
	}
	e := embedder{call: c, relations: c.list("_embed"), fetched: map[string]any{}}
	if slices.Equal(e.relations, []string{"1"}) || slices.Equal(e.relations, []string{"true"}) {
		e.relations = nil
	}
	switch body := body.(type) {
	case php.Object:
		return e.into(body)
	case []php.Object:
		for i, item := range body {
			body[i] = e.into(item)
		}
	}
	return body
}

type embedder struct {
	*call
	relations []string // empty means all
	fetched   map[string]any
}

func (e *embedder) into(item php.Object) php.Object {
	relations, _ := item.Get("_links").(php.Object)
	var embedded php.Object
	for _, relation := range relations {
		links, _ := relation.Value.([]php.Object)
		if len(e.relations) > 0 && !slices.Contains(e.relations, relation.Name) {
			continue
		}
		var bodies []any
		var worthSending bool
		for _, link := range links {
			if link.Get("embeddable") == true {
				body := e.fetch(link.Get("href").(string))
				list, isList := body.([]php.Object)
				bodies, worthSending = append(bodies, body), worthSending || !isList || len(list) > 0
			}
		}
		if worthSending {
			embedded = embedded.With(relation.Name, bodies)
		}
	}
	if embedded == nil {
		return item
	}
	return item.With("_embedded", embedded)
}

// fetch returns what a link leads to, which may be an error object.
func (e *embedder) fetch(href string) any {
	if e.fetched[href] == nil {
		route, query := strings.TrimPrefix(href, e.restURL("")), "context=embed"
		if i := strings.IndexAny(route, "?&"); i >= 0 {
			route, query = route[:i], query+"&per_page=100&"+route[i+1:]
		}
		inner := e.newCall(e.ctx, http.MethodGet, route, query, nil, nil)
		inner.user = e.user
		e.fetched[href] = inner.dispatch().body
	}
	return e.fetched[href]
}
