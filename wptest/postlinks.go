package wptest

import "github.com/wordpress/wordpress/wptest/internal/php"

// postLink is the address of a post on the site.
func (s *Server) postLink(p *post) string {
	shown := p // a file is as public as its post
	if parent := s.posts[p.Parent]; p.Status == "inherit" && parent != nil {
		shown = parent
	}
	if shown.Status != "publish" && shown.Status != "private" && shown.Status != "inherit" {
		return s.URL + "/?" + p.plainQuery()
	}
	return s.permalink(s.postPath(p, p.Slug), p.plainQuery())
}

// permalinkTemplate is the address that p will have, with a placeholder for its slug.
func (s *Server) permalinkTemplate(p *post) string {
	parent, placeholder := s.posts[p.Parent], "%pagename%"
	if p.Status == "trash" && p.Type != "page" || p.kind.isMedia() && (parent == nil || parent.unpublished()) {
		return s.URL + "/?" + p.plainQuery()
	}
	if p.Type == "post" || p.kind.isMedia() {
		placeholder = "%postname%"
	}
	return s.permalink(s.postPath(p, placeholder), p.plainQuery())
}

// postPath is the path of p under pretty permalinks, ending in slug.
func (s *Server) postPath(p *post, slug string) string {
	if parent := s.posts[p.Parent]; parent != nil {
		return s.postPath(parent, parent.Slug) + "/" + slug
	}
	if p.Type == "post" || p.Type == "page" || p.kind.isMedia() {
		return slug
	}
	return p.Type + "/" + slug
}

// plainQuery addresses p without pretty permalinks.
func (p *post) plainQuery() string {
	switch p.Type {
	case "post":
		return "p=" + itoa(p.ID)
	case "page":
		return "page_id=" + itoa(p.ID)
	case "attachment":
		return "attachment_id=" + itoa(p.ID)
	}
	return "post_type=" + p.Type + "&p=" + itoa(p.ID)
}

func (c *call) postLinks(p *post) php.Object {
	id := itoa(p.ID)
	links := php.Obj("self", c.links(p.route()), "collection", c.links(p.kind.route()), "about", c.links(typesRoute+"/"+p.Type))
	if p.Author != 0 {
		links = links.With("author", c.embeddable(itemRoute(usersRoute, p.Author)))
	}
	links = links.With("replies", c.embeddable(commentsRoute+"?post="+id))
	if parent := c.posts[p.Parent]; parent != nil && p.kind.Hierarchical {
		links = links.With("up", c.embeddable(parent.route()))
	}
	if media := c.posts[p.FeaturedMedia]; media != nil && c.canRead(media) {
		links = links.With("wp:featuredmedia", c.embeddable(media.route()))
	}
	if !p.kind.isMedia() {
		links = links.With("wp:attachment", c.links("/wp/v2/media?parent="+id))
	}
	var terms []php.Object
	for _, x := range c.taxonomiesOf(p.kind) {
		terms = append(terms, php.Obj("taxonomy", x.Name, "embeddable", true, "href", c.restURL(x.route()+"?post="+id)))
	}
	if terms != nil {
		links = links.With("wp:term", terms)
	}
	return links.With("curies", curies)
}
