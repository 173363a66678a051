package wptest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/wptest/internal/markup"
	"github.com/wordpress/wordpress/wptest/internal/schema"
)

// target returns the post that a call names, or nil if it is not of this type.
func (t *postType) target(c *call) *post {
	if p := c.posts[c.num("id")]; p != nil && p.kind == t {
		return p
	}
	return nil
}

func noSuchPost() *reply {
	return fail(http.StatusNotFound, "rest_post_invalid_id", "There is no such post.")
}

func (t *postType) mayList(c *call) *reply {
	return c.require(!c.editing() || c.canOn(t, "edit"), "rest_forbidden_context")
}

func (t *postType) mayGet(c *call) *reply {
	p := t.target(c)
	switch {
	case p == nil:
		return noSuchPost()
	case c.editing() && !c.canChange(p, "edit"):
		return c.require(false, "rest_forbidden_context")
	case c.query["password"] != nil && c.query["password"] != "" && c.query["password"] != p.Password:
		return fail(http.StatusForbidden, "rest_post_incorrect_password", "That is not the post's password.")
	}
	return c.require(c.canRead(p), "rest_forbidden")
}

func (t *postType) mayCreate(c *call) *reply {
	if c.num("id") != 0 {
		return fail(http.StatusBadRequest, "rest_post_exists", "A new post cannot have an id.")
	}
	parent := c.posts[c.num("post")]
	return cmp.Or(
		t.mayAssign(c),
		c.require(c.canOn(t, "edit") && (!t.isMedia() || c.can("upload_files")), "rest_cannot_create"),
		c.require(!t.isMedia() || c.num("post") == 0 || parent != nil && c.canChange(parent, "edit"), "rest_cannot_edit"))
}

func (t *postType) mayUpdate(c *call) *reply {
	p := t.target(c)
	if p == nil {
		return noSuchPost()
	}
	return cmp.Or(c.require(c.canChange(p, "edit"), "rest_cannot_edit"), t.mayAssign(c))
}

func (t *postType) mayAssign(c *call) *reply {
	others := c.canOn(t, "edit_others")
	return cmp.Or(
		c.require(others || c.num("author") == 0 || c.is(c.num("author")), "rest_cannot_edit_others"),
		c.require(others || !c.flag("sticky") || c.canOn(t, "publish"), "rest_cannot_assign_sticky"))
}

func (t *postType) mayDelete(c *call) *reply {
	p := t.target(c)
	if p == nil {
		return noSuchPost()
	}
	return c.require(c.canChange(p, "delete"), "rest_cannot_delete")
}

// checkStatusChange also accepts the status a post already has, even one that cannot be set.
func (t *postType) checkStatusChange(c *call, arg schema.Schema, name string, value any) (any, *schema.Violation) {
	if p := t.target(c); p != nil && value == p.Status {
		return value, nil
	}
	return arg.Check(name, value)
}

func (t *postType) get(c *call) *reply {
	p := t.target(c)
	return success(t.resource.render(c, p)).set("Link", "<"+c.postLink(p)+`>; rel="alternate"; type=text/html`)
}

func (t *postType) create(c *call) *reply {
	p := c.newPost(t)
	p.Author = c.user.ID
	if t.isMedia() {
		if failure := c.receiveFile(p); failure != nil {
			return failure
		}
	}
	answer := t.save(c, p, nil)
	if t.isMedia() && p.ID != 0 {
		answer.set("X-WP-Upload-Attachment-ID", itoa(p.ID))
	}
	return c.created(answer, p.route())
}

func (t *postType) update(c *call) *reply {
	old := t.target(c)
	p := *old
	return t.save(c, &p, old)
}

// save writes the call's fields to p and stores it. For a new post old is nil.
func (t *postType) save(c *call, p, old *post) *reply {
	if failure := cmp.Or(c.applyStatus(p), c.applyRelations(p), c.applyText(p), c.applyMediaFields(p)); failure != nil {
		return failure
	}
	c.applyDate(p)
	c.applySlug(p, old)
	if p.Modified = c.now(); old == nil {
		p.Modified = p.Date
	}
	c.settle(p, old)

	c.applyTerms(p)
	for _, f := range t.extraFields {
		if c.has(f.name) {
			p.Fields = with(p.Fields, f.name, c.params[f.name])
		}
	}
	failure := c.writeMeta(p.Type, &p.Meta)
	c.putPost(p)
	if p.Status == "publish" && (old == nil || old.Status != "publish") {
		c.published = append(c.published, p)
	}
	return cmp.Or(failure, t.resource.saved(c, p))
}

func (c *call) applyStatus(p *post) *reply {
	status := c.str("status")
	if status == "" || status == p.Status {
		return nil
	}
	p.Status = status
	return c.require(p.unpublished() || c.canOn(p.kind, "publish"), "rest_cannot_publish")
}

func (c *call) applyText(p *post) *reply {
	// Each is judged by what the post was, so one write cannot swap a password for stickiness.
	if c.str("password") != "" && (p.Sticky || c.flag("sticky")) || c.flag("sticky") && p.Password != "" {
		return fail(http.StatusBadRequest, "rest_invalid_field", "A post cannot both be sticky and have a password.")
	}
	if title, ok := c.text("title"); ok {
		p.Title = c.filtered(strings.Trim(title, " \t\r\n"), markup.FilterInline)
	}
	for name, field := range map[string]*string{"content": &p.Content, "excerpt": &p.Excerpt, "description": &p.Content, "caption": &p.Excerpt} {
		if text, ok := c.text(name); ok && p.kind.resource.has(name) {
			*field = c.filtered(text, markup.FilterPost)
		}
	}
	assign(c, "password", &p.Password)
	assign(c, "sticky", &p.Sticky)
	assign(c, "format", &p.format)
	assign(c, "menu_order", &p.MenuOrder)
	assign(c, "comment_status", &p.commentStatus)
	assign(c, "ping_status", &p.pingStatus)
	if p.Status == "private" {
		p.Password = ""
	}
	if p.Title == "" && p.Content == "" && p.Excerpt == "" && p.Type != "page" && !p.kind.isMedia() {
		return fail(http.StatusBadRequest, "empty_content", "A post needs a title, content or an excerpt.")
	}
	return nil
}

func (c *call) applyRelations(p *post) *reply {
	if author := c.num("author"); author != 0 {
		if c.users[author] == nil {
			return fail(http.StatusBadRequest, "rest_invalid_author", "There is no such author.")
		}
		p.Author = author
	}
	if c.has("parent") && p.kind.Hierarchical {
		if p.Parent = c.num("parent"); p.Parent != 0 && c.posts[p.Parent] == nil {
			return fail(http.StatusBadRequest, "rest_post_invalid_id", "There is no such parent.")
		}
		if c.descendsFrom(p.Parent, p.ID) {
			p.Parent = 0
		}
	}
	// Without an error, an unknown id changes nothing and one that is not an image's clears the field.
	switch featured := c.posts[c.num("featured_media")]; {
	case featured != nil && featured.file.isImage():
		p.FeaturedMedia = featured.ID
	case featured != nil, c.has("featured_media") && c.num("featured_media") == 0:
		p.FeaturedMedia = 0
	}
	return nil
}

func (c *call) applyDate(p *post) {
	if date, ok := c.date(); ok && (p.ID == 0 || !date.Equal(p.Date)) {
		p.Date, p.floating = date, false
	}
	if c.sent("date") && !c.has("date") || c.sent("date_gmt") && !c.has("date_gmt") {
		p.Date, p.floating = c.now(), true
	}
}

// applyTerms sets the terms that were sent, dropping unknown ones without an error.
func (c *call) applyTerms(p *post) {
	for _, x := range c.taxonomiesOf(p.kind) {
		if c.sent(x.RESTBase) {
			ids := slices.DeleteFunc(c.ids(x.RESTBase), func(id int64) bool { return x.term(c.Server, id) == nil })
			slices.Sort(ids)
			p.Terms = with(p.Terms, x.Name, slices.Compact(ids))
		}
	}
}

func (t *postType) delete(c *call) *reply {
	old := t.target(c)
	switch {
	case c.flag("force"):
		defer c.removePost(old)
		return t.resource.deleted(c, old, "edit")
	case t.isMedia():
		return trashNotSupported()
	case old.Status == "trash":
		return fail(http.StatusGone, "rest_already_trashed", "The post is already in the trash.")
	}
	return t.resource.saved(c, c.trash(old))
}

func (s *Server) trash(old *post) *post {
	p := *old
	p.Status, p.Modified, p.Sticky = "trash", s.now(), false
	s.settle(&p, old)
	s.putPost(&p)
	s.rewriteComments(func(m *comment) bool { return m.Post == p.ID }, func(m *comment) { m.Status = "post-trashed" })
	return &p
}
