package wptest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/wptest/internal/markup"
	"github.com/wordpress/wordpress/wptest/internal/php"
	"github.com/wordpress/wordpress/wptest/internal/schema"
	"github.com/wordpress/wordpress/wptest/internal/sorted"
)

// PostType is a public custom post type. It has a title, content, excerpt, author, featured image,
// comments and meta, and takes the same rights as posts.
type PostType struct {
	Name string
	// Namespace and RESTBase make up the route. The defaults are "wp/v2" and Name.
	Namespace, RESTBase string
	// Hierarchical gives items a parent and a menu order.
	Hierarchical bool
}

type postType struct {
	PostType
	label       string
	extraFields []extraField
	resource    *resource[*post]

	ordered      map[string]*sorted.Set[*post] // by the value of orderby
	bySlug       map[string][]*post
	suffixFrom   map[string]int // by slug: every lower number is taken
	statusCounts map[string]int
}

type extraField struct {
	name  string
	unset any
}

const excerptWords = 55

var routeName = regexp.MustCompile(`^[\w-]+(?:/[\w.-]+)*$`)

// RegisterPostType adds a custom post type and its routes.
func (s *Server) RegisterPostType(t PostType) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addPostType(&postType{PostType: t, label: t.Name})
}

// RegisterField adds a top-level field to a post type, as register_rest_field does for plugins such
// as ACF. It stores whatever is written to it but null, and shows unset until then.
func (s *Server) RegisterField(postType, name string, unset any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.knownPostType(postType)
	if name == "" || t.resource.has(name) {
		s.misuse("the field name %q is not free on post type %q", name, postType)
	}
	t.extraFields = append(t.extraFields, extraField{name, s.plain(unset)})
	s.routePosts(t)
}

func (s *Server) addPostType(t *postType) {
	t.Namespace, t.RESTBase = s.claimRoute(t.Name, t.Namespace, t.RESTBase)
	t.bySlug, t.suffixFrom, t.statusCounts = map[string][]*post{}, map[string]int{}, map[string]int{}
	t.ordered = map[string]*sorted.Set[*post]{}
	for _, key := range []string{"id", "date", "modified"} {
		compare := postOrders[key]
		t.ordered[key] = &sorted.Set[*post]{Compare: func(a, b *post) int { return cmp.Or(compare(a, b), cmp.Compare(a.ID, b.ID)) }}
	}
	s.postTypes = append(s.postTypes, t)
	s.routePosts(t)
}

// claimRoute checks the names of a new post type or taxonomy and fills in their defaults.
func (s *Server) claimRoute(name, namespace, base string) (string, string) {
	namespace, base = cmp.Or(strings.Trim(namespace, "/"), "wp/v2"), cmp.Or(strings.Trim(base, "/"), name)
	pattern := "/" + namespace + "/" + base
	switch {
	case !routeName.MatchString(name) || !routeName.MatchString(pattern[1:]):
		s.misuse("%q at %s: names may hold only letters, digits, _ and -", name, pattern)
	case s.postType(name) != nil || s.taxonomy(name) != nil:
		s.misuse("%q is already registered", name)
	case find(s.routes, func(r *route) bool { return r.pattern == pattern }) != nil:
		s.misuse("%q: the route %s is taken", name, pattern)
	}
	return namespace, base
}

func (s *Server) postType(name string) *postType {
	return find(s.postTypes, func(t *postType) bool { return t.Name == name })
}

func (s *Server) knownPostType(name string) *postType {
	t := s.postType(name)
	if t == nil {
		s.misuse("post type %q is not registered", name)
	}
	return t
}

func (t *postType) route() string { return "/" + t.Namespace + "/" + t.RESTBase }

func (t *postType) isMedia() bool { return t.Name == "attachment" }

// listedStatus is the status that a listing shows unless asked for another.
func (t *postType) listedStatus() string {
	if t.isMedia() {
		return "inherit"
	}
	return "publish"
}

func (s *Server) taxonomiesOf(t *postType) []*taxonomy {
	return slices.DeleteFunc(slices.Clone(s.taxonomies), func(x *taxonomy) bool { return !slices.Contains(x.PostTypes, t.Name) })
}

// routePosts builds a post type's routes, anew whenever it gains a field or a taxonomy.
func (s *Server) routePosts(t *postType) {
	r := s.postResource(t)
	t.resource = r
	creation := r.writeArgs()
	if t.isMedia() { // the site never resizes or converts, whatever these say
		creation["generate_sub_sizes"], creation["convert_format"] = schema.Boolean, schema.Boolean
	}
	checks := with(textChecks, "status", t.checkStatusChange)
	s.addRoute(route{namespace: t.Namespace, pattern: t.route(), item: r, batch: !t.isMedia(), endpoints: []*endpoint{
		{methods: reading, args: s.postListArgs(t), checks: map[string]check{"status": t.checkStatusFilter}, permit: t.mayList, handle: t.list},
		{methods: creating, args: creation, checks: checks, permit: t.mayCreate, handle: t.create},
	}})
	s.addRoute(route{namespace: t.Namespace, pattern: t.route() + idPattern, item: r, batch: !t.isMedia(), endpoints: []*endpoint{
		{methods: reading, args: args{"id": schema.Integer, "context": contextArg, "password": schema.String, "excerpt_length": schema.Integer}, permit: t.mayGet, handle: t.get},
		{methods: updating, args: with(r.writeArgs(), "id", schema.Integer), checks: checks, permit: t.mayUpdate, handle: t.update},
		{methods: deleting, args: args{"id": schema.Integer, "force": forceArg}, permit: t.mayDelete, handle: t.delete},
	}})
}

var (
	openOrClosed = schema.Enum("open", "closed")
	postFormats  = schema.Enum("standard", "aside", "chat", "gallery", "link", "image", "quote", "status", "video", "audio")
)

func (s *Server) postResource(t *postType) *resource[*post] {
	r := &resource[*post]{name: t.Name, links: (*call).postLinks}
	r.add("id", everywhere, schema.Integer, func(_ *call, p *post) any { return p.ID })
	r.add("date", everywhere|writable, schema.DateTime.Or("null"), func(_ *call, p *post) any { return wallClock(p.Date) })
	r.add("date_gmt", notEmbed|writable, schema.DateTime.Or("null"), func(_ *call, p *post) any { return wallClock(p.Date.UTC()) })
	r.add("guid", notEmbed, textSchema, func(c *call, p *post) any {
		guid := c.URL + "/?p=" + itoa(p.ID)
		return c.textObject(guid, guid)
	})
	r.add("modified", notEmbed, schema.DateTime, func(_ *call, p *post) any { return wallClock(p.Modified) })
	r.add("modified_gmt", notEmbed, schema.DateTime, func(_ *call, p *post) any { return wallClock(p.Modified.UTC()) })
	r.add("slug", everywhere|writable, schema.String, func(_ *call, p *post) any { return p.Slug })
	r.add("status", notEmbed|writable, schema.Enum(postStatuses...), func(_ *call, p *post) any { return p.Status })
	r.add("type", everywhere, schema.String, func(_ *call, p *post) any { return p.Type })
	r.add("link", everywhere, schema.String, func(c *call, p *post) any { return c.postLink(p) })
	r.add("title", everywhere|writable, textSchema, func(c *call, p *post) any { return c.textObject(p.Title, markup.Texturize(p.Title)) })
	r.add("author", everywhere|writable, schema.Integer, func(_ *call, p *post) any { return p.Author })
	r.add("featured_media", everywhere|writable, schema.Integer, func(c *call, p *post) any { return c.featuredMedia(p) })
	r.add("comment_status", notEmbed|writable, openOrClosed, func(_ *call, p *post) any { return p.commentStatus })
	r.add("ping_status", notEmbed|writable, openOrClosed, func(_ *call, p *post) any { return p.pingStatus })
	r.add("template", notEmbed|writable, schema.Enum(""), func(*call, *post) any { return "" })
	r.add("meta", notEmbed|writable, schema.Object, func(c *call, p *post) any { return c.showMeta(p.Type, p.Meta) })
	r.add("permalink_template", inEdit, schema.String, func(c *call, p *post) any { return c.permalinkTemplate(p) })
	r.add("generated_slug", inEdit, schema.String, func(c *call, p *post) any { return c.generatedSlug(p) })
	r.add("class_list", notEmbed, schema.Strings, func(_ *call, p *post) any {
		return []string{"post-" + itoa(p.ID), p.Type, "type-" + p.Type, "status-" + p.Status, "hentry"}
	})
	if t.isMedia() {
		addMediaFields(r)
	} else {
		addBodyFields(r)
	}
	if t.Hierarchical {
		r.add("parent", notEmbed|writable, schema.Integer, func(_ *call, p *post) any { return p.Parent })
		r.add("menu_order", notEmbed|writable, schema.Integer, func(_ *call, p *post) any { return p.MenuOrder })
	}
	if t.Name == "post" {
		r.add("sticky", notEmbed|writable, schema.Boolean, func(_ *call, p *post) any { return p.Sticky })
		r.add("format", notEmbed|writable, postFormats, func(_ *call, p *post) any { return p.format })
	}
	for _, x := range s.taxonomiesOf(t) {
		r.add(x.RESTBase, notEmbed|writable, schema.IDs, func(c *call, p *post) any {
			return slices.SortedFunc(slices.Values(p.Terms[x.Name]), by(func(id int64) string { return fold(c.terms[id].Name) }))
		})
	}
	for _, f := range t.extraFields {
		r.add(f.name, everywhere|writable, schema.Schema{}, func(_ *call, p *post) any {
			if value := p.Fields[f.name]; value != nil {
				return value
			}
			return f.unset
		})
	}
	return r
}

func addBodyFields(r *resource[*post]) {
	r.add("password", inEdit|writable, schema.String, func(_ *call, p *post) any { return p.Password })
	r.add("content", notEmbed|writable, textSchema, func(c *call, p *post) any {
		content := c.protectedText(p, p.Content, p.Content)
		if !c.editing() {
			return content
		}
		if markup.HasBlocks(p.Content) {
			return content.With("block_version", 1)
		}
		return content.With("block_version", 0)
	})
	r.add("excerpt", everywhere|writable, textSchema, func(c *call, p *post) any {
		return c.protectedText(p, p.Excerpt, cmp.Or(p.Excerpt, markup.Summary(p.Content, cmp.Or(c.bounded("excerpt_length"), excerptWords))))
	})
}

// protectedText renders source, or nothing if the post's password hides it from this caller.
func (c *call) protectedText(p *post, raw, source string) php.Object {
	if p.Password != "" && !c.editing() && c.str("password") != p.Password {
		source = ""
	}
	return c.textObject(raw, markup.Content(source)).With("protected", p.Password != "")
}

// featuredMedia is 0 once the image has been deleted.
func (s *Server) featuredMedia(p *post) int64 {
	if s.posts[p.FeaturedMedia] == nil {
		return 0
	}
	return p.FeaturedMedia
}
