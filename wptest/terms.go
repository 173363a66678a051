package wptest

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/wptest/internal/markup"
	"github.com/wordpress/wordpress/wptest/internal/php"
	"github.com/wordpress/wordpress/wptest/internal/schema"
)

// Taxonomy is a public custom taxonomy.
type Taxonomy struct {
	Name string
	// Namespace and RESTBase make up the route. The defaults are "wp/v2" and Name.
	// RESTBase also names the field and the filter that the post types gain.
	Namespace, RESTBase string
	// Hierarchical makes it work like categories rather than tags.
	Hierarchical bool
	// PostTypes must already be registered.
	PostTypes []string
}

// Term is a category, tag or term of a custom taxonomy.
type Term struct {
	// ID is set by the site.
	ID int64
	// Taxonomy is "category" by default; tags are "post_tag".
	Taxonomy string
	// Name is stored as WordPress stores it, with & as &amp;.
	Name string
	// Slug comes from Name by default.
	Slug        string
	Description string
	Parent      int64
	Meta        map[string]any
}

type term struct {
	Term
	foldedName string
}

type taxonomy struct {
	Taxonomy
	resource *resource[*term]
}

// RegisterTaxonomy adds a custom taxonomy and its routes.
func (s *Server) RegisterTaxonomy(t Taxonomy) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t.Namespace, t.RESTBase = s.claimRoute(t.Name, t.Namespace, t.RESTBase)
	t.PostTypes = slices.Clone(t.PostTypes)
	x := &taxonomy{Taxonomy: t}
	s.taxonomies = append(s.taxonomies, x)
	x.addRoutes(s)
	for _, name := range t.PostTypes {
		s.routePosts(s.knownPostType(name))
	}
}

// AddTerm stores a term and returns it with its defaults filled in.
func (s *Server) AddTerm(t Term) Term {
	s.mu.Lock()
	defer s.mu.Unlock()
	t.Taxonomy = cmp.Or(t.Taxonomy, "category")
	x := s.knownTaxonomy(t.Taxonomy)
	stored := &term{Term: t}
	stored.ID, stored.Meta = 0, s.plainMap(t.Meta)
	if failure := x.store(s, stored); failure != nil {
		s.misuse("term %q: %s", t.Name, failure.message())
	}
	return s.copyTerm(stored)
}

// Terms returns the stored terms of a taxonomy, such as "category" or "post_tag", ordered by ID.
func (s *Server) Terms(taxonomy string) []Term {
	s.mu.RLock()
	defer s.mu.RUnlock()
	x := s.knownTaxonomy(taxonomy)
	return copies(rowsWhere(s.terms, func(t *term) bool { return t.Taxonomy == x.Name }), s.copyTerm)
}

func (s *Server) copyTerm(stored *term) Term {
	t := stored.Term
	t.Meta = s.plainMap(t.Meta)
	return t
}

func (s *Server) knownTaxonomy(name string) *taxonomy {
	x := s.taxonomy(name)
	if x == nil {
		s.misuse("taxonomy %q is not registered", name)
	}
	return x
}

func (s *Server) taxonomy(name string) *taxonomy {
	return find(s.taxonomies, func(x *taxonomy) bool { return x.Name == name })
}

func (x *taxonomy) route() string { return "/" + x.Namespace + "/" + x.RESTBase }

// term returns the term with this id, or nil if it is not in this taxonomy.
func (x *taxonomy) term(s *Server, id int64) *term {
	if t := s.terms[id]; t != nil && t.Taxonomy == x.Name {
		return t
	}
	return nil
}

func (x *taxonomy) addRoutes(s *Server) {
	r := &resource[*term]{name: x.Name, links: x.links}
	x.resource = r
	r.add("id", everywhere, schema.Integer, func(_ *call, t *term) any { return t.ID })
	r.add("count", notEmbed, schema.Integer, func(c *call, t *term) any { return c.termUses[t.ID] })
	r.add("description", notEmbed|writable, schema.String, func(_ *call, t *term) any { return t.Description })
	r.add("link", everywhere, schema.String, func(c *call, t *term) any { return c.termLink(t) })
	r.add("name", everywhere|writable, schema.String, func(_ *call, t *term) any { return t.Name })
	r.add("slug", everywhere|writable, schema.String, func(_ *call, t *term) any { return t.Slug })
	r.add("taxonomy", everywhere, schema.String, func(_ *call, t *term) any { return t.Taxonomy })
	filters := listArgs(args{
		"offset": schema.Integer, "order": orderArg("asc"), "hide_empty": schema.Boolean, "post": schema.Integer, "slug": schema.Strings,
		"orderby": schema.Enum("id", "include", "name", "slug", "include_slugs", "term_group", "description", "count").Default("name"),
	})
	if x.Hierarchical {
		r.add("parent", notEmbed|writable, schema.Integer, func(_ *call, t *term) any { return t.Parent })
		filters["parent"] = schema.Integer
	}
	r.add("meta", notEmbed|writable, schema.Object, func(c *call, t *term) any { return c.showMeta(x.Name, t.Meta) })

	s.addRoute(route{namespace: x.Namespace, pattern: x.route(), item: r, batch: true, endpoints: []*endpoint{
		{methods: reading, args: filters, permit: x.mayList, handle: x.list},
		{methods: creating, args: with(r.writeArgs("name"), "parent", schema.Integer), permit: x.mayCreate, handle: x.create},
	}})
	s.addRoute(route{namespace: x.Namespace, pattern: x.route() + idPattern, item: r, batch: true, endpoints: []*endpoint{
		{methods: reading, args: args{"id": schema.Integer, "context": contextArg}, permit: x.mayGet, handle: x.get},
		{methods: updating, args: with(r.writeArgs(), "parent", schema.Integer), permit: x.mayUpdate, handle: x.update},
		{methods: deleting, args: args{"id": schema.Integer, "force": forceArg}, permit: x.mayDelete, handle: x.delete},
	}})
}

// plainQuery addresses t without pretty permalinks.
func (t *term) plainQuery() string {
	switch t.Taxonomy {
	case "category":
		return "cat=" + itoa(t.ID)
	case "post_tag":
		return "tag=" + t.Slug
	}
	return t.Taxonomy + "=" + t.Slug
}

func (s *Server) termLink(t *term) string {
	base := t.Taxonomy
	if base == "post_tag" {
		base = "tag"
	}
	path := t.Slug
	for parent := s.terms[t.Parent]; parent != nil; parent = s.terms[parent.Parent] {
		path = parent.Slug + "/" + path
	}
	return s.permalink(base+"/"+path, t.plainQuery())
}

func (x *taxonomy) links(c *call, t *term) php.Object {
	links := php.Obj("self", c.links(itemRoute(x.route(), t.ID)), "collection", c.links(x.route()), "about", c.links(taxonomiesRoute+"/"+x.Name))
	if t.Parent != 0 {
		links = links.With("up", c.embeddable(itemRoute(x.route(), t.Parent)))
	}
	var posts []php.Object
	for _, name := range x.PostTypes {
		posts = append(posts, c.link(c.postType(name).route()+"?"+x.RESTBase+"="+itoa(t.ID)))
	}
	return links.With("wp:post_type", posts).With("curies", curies)
}

func (x *taxonomy) target(c *call) *term { return x.term(c.Server, c.num("id")) }

// guard answers 404 for a term that is not there, and otherwise refuses with code unless allowed.
func (x *taxonomy) guard(c *call, allowed bool, code string) *reply {
	if x.target(c) == nil {
		return fail(http.StatusNotFound, "rest_term_invalid", "There is no such term.")
	}
	return c.require(allowed, code)
}

func (x *taxonomy) mayList(c *call) *reply {
	if c.editing() && !c.can("manage_categories") {
		return c.require(false, "rest_forbidden_context")
	}
	if c.num("post") == 0 {
		return nil
	}
	p := c.posts[c.num("post")]
	if p == nil {
		return fail(http.StatusBadRequest, "rest_post_invalid_id", "There is no such post.")
	}
	return c.require(slices.Contains(x.PostTypes, p.Type) && c.canRead(p), "rest_forbidden_context")
}

func (x *taxonomy) mayGet(c *call) *reply {
	return x.guard(c, !c.editing() || c.can("manage_categories"), "rest_forbidden_context")
}

func (x *taxonomy) mayCreate(c *call) *reply {
	return c.require(c.can("manage_categories") || !x.Hierarchical && c.can("edit_posts"), "rest_cannot_create")
}

func (x *taxonomy) mayUpdate(c *call) *reply {
	return x.guard(c, c.can("manage_categories"), "rest_cannot_update")
}

func (x *taxonomy) mayDelete(c *call) *reply {
	return x.guard(c, c.can("manage_categories") && c.num("id") != c.settings["default_category"], "rest_cannot_delete")
}

func termID(t *term) int64    { return t.ID }
func termSlug(t *term) string { return t.Slug }

func (x *taxonomy) list(c *call) *reply {
	f := filter[*term]{func(t *term) bool { return t.Taxonomy == x.Name }}
	if p := c.posts[c.num("post")]; p != nil {
		f.add(func(t *term) bool { return slices.Contains(p.Terms[x.Name], t.ID) })
	}
	f.included(c, termID)
	f.slugged(c, termSlug)
	f.searched(c.str("search"), func(t *term) []string { return []string{t.Name, t.Slug} })
	if c.has("parent") {
		f.among([]int64{c.num("parent")}, nil, func(t *term) int64 { return t.Parent })
	}
	if c.flag("hide_empty") {
		f.add(c.termInUse)
	}
	if x.Hierarchical {
		delete(c.params, "offset") // WordPress pages these only by number
	}
	terms := rowsWhere(c.terms, f.matches)
	sortRows(c, terms, map[string]func(a, b *term) int{
		"id":            by(termID),
		"term_group":    by(termID),
		"include":       byPosition(c.ids("include"), termID),
		"include_slugs": byPosition(c.slugs(markup.Slug), termSlug),
		"name":          by(func(t *term) string { return t.foldedName }),
		"slug":          by(termSlug),
		"description":   by(func(t *term) string { return fold(t.Description) }),
		"count":         by(func(t *term) int { return c.termUses[t.ID] }),
	}[c.str("orderby")])
	page := x.resource.renderAll(c, pageOf(c, terms))
	if c.flag("hide_empty") { // an empty parent of a term in use is listed but not counted
		terms = slices.DeleteFunc(terms, func(t *term) bool { return c.termUses[t.ID] == 0 })
	}
	return c.paged(page, len(terms))
}

// termInUse reports whether a term or one below it has a published post.
func (s *Server) termInUse(t *term) bool {
	return s.termUses[t.ID] > 0 || len(rowsWhere(s.terms, func(child *term) bool { return child.Parent == t.ID && s.termInUse(child) })) > 0
}

func (x *taxonomy) get(c *call) *reply { return success(x.resource.render(c, x.target(c))) }

func (x *taxonomy) create(c *call) *reply {
	t := &term{Term: Term{Taxonomy: x.Name}}
	answer := x.save(c, t)
	return c.created(answer, itemRoute(x.route(), t.ID))
}

func (x *taxonomy) update(c *call) *reply {
	t := *x.target(c)
	return x.save(c, &t)
}

func (x *taxonomy) save(c *call, t *term) *reply {
	if c.has("parent") && !x.Hierarchical {
		return fail(http.StatusBadRequest, "rest_taxonomy_not_hierarchical", "Terms of this taxonomy have no parent.")
	}
	assign(c, "name", &t.Name)
	assign(c, "slug", &t.Slug)
	assign(c, "description", &t.Description)
	assign(c, "parent", &t.Parent)
	if failure := x.store(c.Server, t); failure != nil {
		return failure
	}
	return cmp.Or(c.writeMeta(x.Name, &t.Meta), x.resource.saved(c, t))
}

// store saves t, which is new if it has no ID, unless it clashes with another term.
func (x *taxonomy) store(s *Server, t *term) *reply {
	t.Name, t.Slug, t.Description = markup.Name(t.Name), markup.Slug(t.Slug), markup.FilterInline(t.Description)
	t.foldedName = fold(t.Name)
	if t.Parent != 0 && (!x.Hierarchical || x.term(s, t.Parent) == nil) {
		return fail(http.StatusBadRequest, "rest_term_invalid", "There is no such parent.")
	}
	if t.Name == "" {
		return failWith(http.StatusInternalServerError, "empty_term_name", "A term needs a name.", nil)
	}
	for above := s.terms[t.Parent]; above != nil; above = s.terms[above.Parent] {
		if above.ID == t.ID {
			t.Parent = 0
		}
	}
	others := func(match func(*term) bool) []*term {
		return rowsWhere(s.terms, func(o *term) bool { return match(o) && o.Taxonomy == x.Name && o.ID != t.ID })
	}
	taken := func(slug string) bool { return len(others(func(o *term) bool { return o.Slug == slug })) > 0 }
	if t.ID != 0 && taken(t.Slug) {
		return failWith(http.StatusInternalServerError, "duplicate_term_slug", "Another term has this slug.", nil)
	}
	if t.ID == 0 {
		twins := others(func(o *term) bool { return o.Parent == t.Parent && strings.EqualFold(o.Name, t.Name) })
		// WordPress drops backslashes from the name it looks for, and so misses such a twin.
		if len(twins) > 0 && !strings.Contains(t.Name, `\`) && (t.Slug == "" || taken(t.Slug)) {
			failure := fail(http.StatusBadRequest, "term_exists", "A term with this name exists.", "term_id", twins[0].ID)
			failure.body = failure.body.(php.Object).With("additional_data", []int64{twins[0].ID, twins[0].ID})
			return failure
		}
		s.last.term++
		t.ID = s.last.term
	}

	base := cmp.Or(t.Slug, markup.Slug(t.Name), itoa(t.ID))
	if parent := s.terms[t.Parent]; parent != nil && taken(base) {
		base += "-" + parent.Slug
	}
	t.Slug = numberedSlug(base, taken)
	s.terms[t.ID] = t
	return nil
}

// numberedSlug returns base, or else the first of base-2, base-3 and so on that is free.
func numberedSlug(base string, taken func(string) bool) string {
	slug := base
	for n := 2; taken(slug); n++ {
		slug = base + "-" + strconv.Itoa(n)
	}
	return slug
}

func (x *taxonomy) delete(c *call) *reply {
	if !c.flag("force") {
		return trashNotSupported()
	}
	t := x.target(c)
	answer := x.resource.deleted(c, t, "view")
	c.rewritePosts(func(p *post) bool { return slices.Contains(p.Terms[x.Name], t.ID) }, func(p *post) {
		left := slices.DeleteFunc(slices.Clone(p.Terms[x.Name]), func(id int64) bool { return id == t.ID })
		if fallback := c.defaultCategory(); len(left) == 0 && fallback != nil && x.Name == "category" {
			left = []int64{fallback.ID}
		}
		p.Terms = with(p.Terms, x.Name, left)
	})
	for _, old := range rowsWhere(c.terms, func(child *term) bool { return child.Parent == t.ID }) {
		child := *old
		child.Parent = t.Parent
		c.terms[child.ID] = &child
	}
	delete(c.terms, t.ID)
	return answer
}
