package publish

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/site"
	"github.com/wordpress/wordpress/terms"
)

// A catalog knows a site's post types and terms.
type catalog struct {
	client     *wordpress.WordpressClient
	types      map[string]site.PostType
	taxonomies []*taxonomy
}

// A taxonomy reads its terms when they are first needed.
type taxonomy struct {
	site.Taxonomy
	service        *terms.Service[terms.Term]
	paths          map[int64]string // such as "News > Local"
	byPath, byName map[string][]int64
}

const levelSeparator = " > "

func readCatalog(ctx context.Context, client *wordpress.WordpressClient) (*catalog, error) {
	types, err := client.PostTypes.List(ctx)
	if err != nil {
		return nil, err
	}
	delete(types, "attachment")
	all, err := client.Taxonomies.List(ctx, site.TaxonomyQuery{})
	c := &catalog{client: client, types: types}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		c.taxonomies = append(c.taxonomies, &taxonomy{Taxonomy: all[name], service: terms.Of[terms.Term](client, all[name].Route())})
	}
	return c, err
}

func (c *catalog) taxonomiesOf(typeName string) []*taxonomy {
	return slices.DeleteFunc(slices.Clone(c.taxonomies), func(t *taxonomy) bool { return !slices.Contains(t.Types, typeName) })
}

func (t *taxonomy) isCalled(key string) bool {
	return strings.EqualFold(key, t.RESTBase) || strings.EqualFold(key, t.Slug)
}

func fold(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(norm.NFC.String(name)), " "))
}

func (t *taxonomy) load(ctx context.Context) error {
	if t.paths != nil {
		return nil
	}
	all := map[int64]*terms.Term{}
	for term, err := range t.service.Scan(ctx, terms.Query{}, rest.Fields("id", "name", "parent")) {
		if err != nil {
			return err
		}
		all[term.ID] = term
	}
	t.paths, t.byPath, t.byName = map[int64]string{}, map[string][]int64{}, map[string][]int64{}
	for _, id := range slices.Sorted(maps.Keys(all)) {
		name := all[id].PlainName()
		path := name
		for above, depth := all[all[id].Parent], 0; above != nil && depth < 100; above, depth = all[above.Parent], depth+1 {
			path = above.PlainName() + levelSeparator + path
		}
		t.add(id, path, name)
	}
	return nil
}

func (t *taxonomy) add(id int64, path, name string) {
	if _, known := t.paths[id]; !known {
		t.paths[id] = path
		t.byPath[fold(path)] = append(t.byPath[fold(path)], id)
		t.byName[fold(name)] = append(t.byName[fold(name)], id)
	}
}

// find returns the terms that a name means: none if it is new, and several only if the post has those already.
func (t *taxonomy) find(name string, held []int64) ([]int64, error) {
	ids := t.byPath[fold(name)]
	nested := len(ids) == 0
	if nested {
		ids = t.byName[fold(name)]
	}
	if kept := slices.DeleteFunc(slices.Clone(ids), func(id int64) bool { return !slices.Contains(held, id) }); len(kept) > 0 {
		return kept, nil
	}
	if nested && len(ids) > 1 {
		return nil, fmt.Errorf("%q could be %q or %q; write one of those", name, t.paths[ids[0]], t.paths[ids[1]])
	}
	return ids[:min(len(ids), 1)], nil
}

// create makes a term, and those above it that are missing.
func (t *taxonomy) create(ctx context.Context, path string) (int64, error) {
	var in terms.Input
	name, full := path, path
	if i := strings.LastIndex(path, levelSeparator); i > 0 && t.Hierarchical {
		above, err := t.find(path[:i], nil)
		if err == nil && len(above) == 0 {
			above = []int64{0}
			above[0], err = t.create(ctx, path[:i])
		}
		if err != nil {
			return 0, err
		}
		name, in.Parent = path[i+len(levelSeparator):], &above[0]
		full = t.paths[above[0]] + levelSeparator + name
	}
	term, _, err := t.service.GetOrCreate(ctx, name, in)
	if err != nil {
		return 0, err
	}
	t.add(term.ID, full, name)
	t.byPath[fold(path)] = []int64{term.ID}
	return term.ID, nil
}
