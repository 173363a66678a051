package wptest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/wordpress/wordpress/wptest/internal/markup"
	"github.com/wordpress/wordpress/wptest/internal/php"
	"github.com/wordpress/wordpress/wptest/internal/schema"
)

const (
	commentsRoute = "/wp/v2/comments"
	// floodInterval is how long someone who is not a moderator must wait between comments.
	floodInterval = 15 * time.Second
)

// Comment is a comment on a post.
type Comment struct {
	// ID is set by the site.
	ID           int64
	Post, Parent int64
	// Author is a user's ID, or 0 for a visitor. A user's name and email address are filled in.
	Author                  int64
	AuthorName, AuthorEmail string
	Content                 string
	// Status is "approved" (the default), "hold", "spam" or "trash".
	// Trashing its post through the API makes it "post-trashed".
	Status string
	// Date is now by default.
	Date time.Time
	Meta map[string]any
}

type comment struct {
	Comment
	authorURL, authorIP, userAgent string
	statusBefore                   string // restored when it leaves the trash or spam
}

// commentStatuses maps the ways a status can be written to the way it is read.
var commentStatuses = map[string]string{
	"approved": "approved", "approve": "approved", "1": "approved", "hold": "hold", "0": "hold", "spam": "spam", "trash": "trash",
}

// AddComment stores a comment and returns it with its defaults filled in.
func (s *Server) AddComment(m Comment) Comment {
	s.mu.Lock()
	defer s.mu.Unlock()
	m.Status, m.Date = cmp.Or(m.Status, "approved"), s.local(cmp.Or(m.Date, s.clock()))
	switch u := s.users[m.Author]; {
	case s.posts[m.Post] == nil:
		s.misuse("there is no post %d to comment on", m.Post)
	case commentStatuses[m.Status] != m.Status:
		s.misuse("comment status %q is not approved, hold, spam or trash", m.Status)
	case u != nil:
		m.AuthorName, m.AuthorEmail = cmp.Or(m.AuthorName, u.Name), cmp.Or(m.AuthorEmail, u.Email)
	case m.Author != 0:
		s.misuse("there is no user %d", m.Author)
	}
	s.last.comment++
	m.ID = s.last.comment
	stored := &comment{Comment: m}
	stored.Meta = s.plainMap(m.Meta)
	s.comments[m.ID] = stored
	return m
}

// Comments returns the stored comments of any status, ordered by ID.
func (s *Server) Comments() []Comment {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return copies(rowsWhere(s.comments, everyRow), func(stored *comment) Comment {
		m := stored.Comment
		m.Meta = s.plainMap(m.Meta)
		return m
	})
}

// rewriteComments replaces the comments that match with changed copies.
func (s *Server) rewriteComments(match func(*comment) bool, change func(*comment)) {
	for _, old := range rowsWhere(s.comments, match) {
		m := *old
		change(&m)
		s.comments[m.ID] = &m
	}
}

var commentResource = newCommentResource()

func newCommentResource() *resource[*comment] {
	r := &resource[*comment]{name: "comment", links: (*call).commentLinks}
	r.add("id", everywhere, schema.Integer, func(_ *call, m *comment) any { return m.ID })
	r.add("post", notEmbed|writable, schema.Integer, func(_ *call, m *comment) any { return m.Post })
	r.add("parent", everywhere|writable, schema.Integer, func(_ *call, m *comment) any { return m.Parent })
	r.add("author", everywhere|writable, schema.Integer, func(_ *call, m *comment) any { return m.Author })
	r.add("author_name", everywhere|writable, schema.String, func(_ *call, m *comment) any { return m.AuthorName })
	r.add("author_email", inEdit|writable, schema.Email, func(_ *call, m *comment) any { return m.AuthorEmail })
	r.add("author_url", everywhere|writable, schema.String, func(_ *call, m *comment) any { return m.authorURL })
	r.add("author_ip", inEdit|writable, schema.String.With("format", "ip"), func(_ *call, m *comment) any { return m.authorIP })
	r.add("author_user_agent", inEdit|writable, schema.String, func(_ *call, m *comment) any { return m.userAgent })
	r.add("date", everywhere|writable, schema.DateTime, func(_ *call, m *comment) any { return wallClock(m.Date) })
	r.add("date_gmt", notEmbed|writable, schema.DateTime, func(_ *call, m *comment) any { return wallClock(m.Date.UTC()) })
	r.add("content", everywhere|writable|whole, textSchema, func(c *call, m *comment) any { return c.textObject(m.Content, markup.Content(m.Content)) })
	r.add("link", everywhere, schema.String, func(c *call, m *comment) any { return c.postLink(c.posts[m.Post]) + "#comment-" + itoa(m.ID) })
	r.add("status", notEmbed|writable, schema.String, func(_ *call, m *comment) any { return m.Status })
	r.add("type", everywhere, schema.String, func(*call, *comment) any { return "comment" })
	r.add("author_avatar_urls", everywhere, schema.Object, func(c *call, m *comment) any { return c.avatars(m.AuthorEmail) })
	r.add("meta", notEmbed|writable, schema.Object, func(c *call, m *comment) any { return c.showMeta("comment", m.Meta) })
	return r
}

func (c *call) commentLinks(m *comment) php.Object {
	links := php.Obj("self", c.links(itemRoute(commentsRoute, m.ID)), "collection", c.links(commentsRoute))
	if m.Author != 0 {
		links = links.With("author", c.embeddable(itemRoute(usersRoute, m.Author)))
	}
	p := c.posts[m.Post]
	links = links.With("up", []php.Object{c.embeddable(p.route())[0].With("post_type", p.Type)})
	if m.Parent != 0 {
		links = links.With("in-reply-to", c.embeddable(itemRoute(commentsRoute, m.Parent)))
	}
	if len(rowsWhere(c.comments, func(child *comment) bool { return child.Parent == m.ID })) > 0 {
		links = links.With("children", c.embeddable(commentsRoute+"?parent="+itoa(m.ID)))
	}
	return links
}

func (s *Server) routeComments() {
	r := commentResource
	checks := with(textChecks, "author_email", func(_ *call, arg schema.Schema, name string, value any) (any, *schema.Violation) {
		if value == "" {
			return value, nil
		}
		return arg.Check(name, value)
	})
	filters := listArgs(args{
		"after": schema.DateTime, "before": schema.DateTime, "author": schema.IDs, "author_exclude": schema.IDs, "author_email": schema.Email,
		"offset": schema.Integer, "order": orderArg("desc"), "parent": schema.IDs, "parent_exclude": schema.IDs, "post": schema.IDs,
		"status": schema.String.Default("approve"), "type": schema.String.Default("comment"), "password": schema.String,
		"orderby": schema.Enum("date", "date_gmt", "id", "include", "post", "parent", "type").Default("date_gmt"),
	})
	s.addRoute(route{namespace: "wp/v2", pattern: commentsRoute, item: r, endpoints: []*endpoint{
		{methods: reading, args: filters, permit: (*call).mayListComments, handle: (*call).listComments},
		{methods: creating, args: r.writeArgs(), checks: checks, permit: (*call).mayComment, handle: (*call).createComment},
	}})
	s.addRoute(route{namespace: "wp/v2", pattern: commentsRoute + idPattern, item: r, endpoints: []*endpoint{
		{methods: reading, args: args{"context": contextArg, "password": schema.String}, permit: (*call).mayGetComment,
			handle: func(c *call) *reply { return success(r.render(c, c.targetComment())) }},
		{methods: updating, args: r.writeArgs(), checks: checks, permit: mayModerate("rest_cannot_edit"), handle: (*call).updateComment},
		{methods: deleting, args: args{"force": forceArg, "password": schema.String}, permit: mayModerate("rest_cannot_delete"), handle: (*call).deleteComment},
	}})
}

func (c *call) targetComment() *comment { return c.comments[c.num("id")] }

func noSuchComment() *reply {
	return fail(http.StatusNotFound, "rest_comment_invalid_id", "There is no such comment.")
}

func (c *call) canReadCommentsOf(p *post) bool {
	return c.canRead(p) && (p.Password == "" || p.Password == c.str("password") || c.canChange(p, "edit"))
}

func (c *call) canReadComment(m *comment) bool {
	p := c.posts[m.Post]
	return m.Status == "approved" && c.canReadCommentsOf(p) || c.is(m.Author) || c.canChange(p, "edit")
}

func (c *call) mayListComments() *reply {
	hidden := slices.ContainsFunc(c.ids("post"), func(id int64) bool { return c.posts[id] != nil && !c.canReadCommentsOf(c.posts[id]) })
	protected := c.ids("author") != nil || c.ids("author_exclude") != nil || c.has("author_email") ||
		cmp.Or(c.str("status"), "approve") != "approve" || cmp.Or(c.str("type"), "comment") != "comment"
	return cmp.Or(
		c.require(!hidden, "rest_cannot_read_post"),
		c.require(!slices.Contains(c.ids("post"), 0) || c.can("moderate_comments"), "rest_cannot_read"),
		c.require(!c.editing() || c.can("moderate_comments"), "rest_forbidden_context"),
		c.require(!protected || c.can("edit_posts"), "rest_forbidden_param"))
}

func (c *call) mayGetComment() *reply {
	m := c.targetComment()
	if m == nil {
		return noSuchComment()
	}
	return cmp.Or(
		c.require(!c.editing() || c.can("moderate_comments"), "rest_forbidden_context"),
		c.require(c.canReadComment(m), "rest_cannot_read"),
		c.require(c.canReadCommentsOf(c.posts[m.Post]), "rest_cannot_read_post"))
}

func mayModerate(code string) func(*call) *reply {
	return func(c *call) *reply {
		m := c.targetComment()
		if m == nil {
			return noSuchComment()
		}
		return c.require(c.can("moderate_comments") || c.canChange(c.posts[m.Post], "edit"), code)
	}
}

func (c *call) mayComment() *reply {
	moderator, p := c.can("moderate_comments"), c.posts[c.num("post")]
	if failure := cmp.Or(
		c.require(c.user != nil, "rest_comment_login_required"),
		c.require(moderator || !c.has("author") || c.is(c.num("author")), "rest_comment_invalid_author"),
		c.require(moderator || !c.has("author_ip"), "rest_comment_invalid_author_ip"),
		c.require(moderator || !c.has("status"), "rest_comment_invalid_status"),
		c.require(p != nil, "rest_comment_invalid_post_id"),
	); failure != nil {
		return failure
	}
	return cmp.Or(
		c.require(p.Status != "draft", "rest_comment_draft_post"),
		c.require(p.Status != "trash", "rest_comment_trash_post"),
		c.require(c.canReadCommentsOf(p), "rest_cannot_read_post"),
		c.require(p.commentStatus == "open", "rest_comment_closed"))
}

func commentID(m *comment) int64     { return m.ID }
func commentPost(m *comment) int64   { return m.Post }
func commentParent(m *comment) int64 { return m.Parent }

func (c *call) listComments() *reply {
	var f filter[*comment]
	f.among(c.ids("post"), nil, commentPost)
	f.among(c.ids("include"), c.ids("exclude"), commentID)
	f.among(c.ids("parent"), c.ids("parent_exclude"), commentParent)
	f.among(c.ids("author"), c.ids("author_exclude"), func(m *comment) int64 { return m.Author })
	f.between(c, "after", "before", func(m *comment) time.Time { return m.Date })
	f.searched(c.str("search"), func(m *comment) []string { return []string{m.Content, m.AuthorName, m.AuthorEmail, m.authorURL} })
	status, kind, email := cmp.Or(c.str("status"), "all"), cmp.Or(c.str("type"), "all"), c.str("author_email")
	f.add(func(m *comment) bool {
		// The filter knows "approve", but not the "approved" that comments are read with.
		listed := status == "any" || status == "all" && (m.Status == "approved" || m.Status == "hold") ||
			status != "approved" && cmp.Or(commentStatuses[status], status) == m.Status
		return listed && (kind == "comment" || kind == "all") && (email == "" || strings.EqualFold(email, m.AuthorEmail))
	})
	comments := rowsWhere(c.comments, f.matches)
	switch orderby := c.str("orderby"); orderby {
	case "include":
		slices.SortStableFunc(comments, byPosition(c.ids("include"), commentID))
	case "date", "date_gmt":
		sortRows(c, comments, func(a, b *comment) int { return a.Date.Compare(b.Date) })
	default:
		sortRows(c, comments, by(map[string]func(*comment) int64{"id": commentID, "type": commentID, "post": commentPost, "parent": commentParent}[orderby]))
	}
	page := slices.DeleteFunc(pageOf(c, comments), func(m *comment) bool { return !c.canReadComment(m) })
	return c.paged(commentResource.renderAll(c, page), len(comments))
}

func (c *call) createComment() *reply {
	if c.num("id") != 0 {
		return fail(http.StatusBadRequest, "rest_comment_exists", "A new comment cannot have an id.")
	}
	switch cmp.Or(c.str("type"), "comment") {
	case "comment":
	case "note":
		return c.notModelled("notes")
	default:
		return fail(http.StatusBadRequest, "rest_invalid_comment_type", "Comments of that type cannot be created.")
	}
	m := &comment{Comment: Comment{Date: c.now(), Status: "hold"}}
	if failure := c.applyComment(m); failure != nil {
		return failure
	}
	if m.Author == 0 && m.AuthorName == "" && m.AuthorEmail == "" && m.authorURL == "" {
		m.writtenBy(c.user)
	}
	if m.AuthorName == "" || m.AuthorEmail == "" {
		return fail(http.StatusBadRequest, "rest_comment_author_data_required", "A comment needs its author's name and email address.")
	}
	earlier := rowsWhere(c.comments, func(o *comment) bool { return o.AuthorEmail == m.AuthorEmail })
	if find(earlier, func(o *comment) bool {
		return o.Post == m.Post && o.Parent == m.Parent && o.Content == m.Content && o.Status != "trash"
	}) != nil {
		return fail(http.StatusConflict, "comment_duplicate", "This comment has already been made.")
	}
	if !c.can("moderate_comments") && find(earlier, func(o *comment) bool { return m.Date.Sub(o.Date) < floodInterval }) != nil {
		return fail(http.StatusBadRequest, "comment_flood", "Comments are coming too quickly.")
	}
	if c.users[m.Author].can("moderate_comments") || m.Author == c.posts[m.Post].Author ||
		find(earlier, func(o *comment) bool { return o.Status == "approved" }) != nil {
		m.Status = "approved"
	}
	c.last.comment++
	m.ID = c.last.comment
	if c.params["context"] = "view"; c.can("moderate_comments") {
		c.params["context"] = "edit"
	}
	return c.created(c.storeComment(m), itemRoute(commentsRoute, m.ID))
}

func (c *call) updateComment() *reply {
	if c.has("type") && c.str("type") != "comment" {
		return fail(http.StatusNotFound, "rest_comment_invalid_type", "A comment's type cannot be changed.")
	}
	m := *c.targetComment()
	c.params["context"] = "edit"
	if failure := c.applyComment(&m); failure != nil {
		return failure
	}
	return c.storeComment(&m)
}

func (m *comment) writtenBy(u *user) {
	m.Author, m.AuthorName, m.AuthorEmail, m.authorURL = u.ID, u.Name, u.Email, u.url
}

func (m *comment) setStatus(status string) {
	switch known := commentStatuses[status]; {
	case status == "untrash", status == "unspam":
		m.Status = cmp.Or(m.statusBefore, "hold")
	case known != "" && known != m.Status:
		m.statusBefore, m.Status = m.Status, known
	}
}

func (c *call) applyComment(m *comment) *reply {
	if c.has("author") {
		u := c.users[c.num("author")]
		if u == nil {
			return fail(http.StatusBadRequest, "rest_comment_author_invalid", "There is no such author.")
		}
		m.writtenBy(u)
	}
	assign(c, "post", &m.Post)
	assign(c, "parent", &m.Parent)
	assign(c, "author_name", &m.AuthorName)
	assign(c, "author_email", &m.AuthorEmail)
	assign(c, "author_url", &m.authorURL)
	m.AuthorName, m.authorURL = markup.Name(m.AuthorName), markup.URL(m.authorURL)
	// Even an update puts the caller's address and user agent in place of the author's.
	m.authorIP, m.userAgent = "127.0.0.1", cmp.Or(c.str("author_user_agent"), c.header.Get("User-Agent"), m.userAgent)
	if c.can("moderate_comments") {
		assign(c, "author_ip", &m.authorIP)
	}
	if content, ok := c.text("content"); ok {
		m.Content = c.filtered(strings.TrimSpace(content), markup.FilterInline)
	}
	if date, ok := c.date(); ok {
		m.Date = date
	}
	if c.posts[m.Post] == nil {
		return c.require(false, "rest_comment_invalid_post_id")
	}
	if m.Content == "" {
		return fail(http.StatusBadRequest, "rest_comment_content_invalid", "A comment needs content.")
	}
	return nil
}

func (c *call) storeComment(m *comment) *reply {
	m.setStatus(c.str("status"))
	c.comments[m.ID] = m
	return cmp.Or(c.writeMeta("comment", &m.Meta), success(commentResource.render(c, m)))
}

func (c *call) deleteComment() *reply {
	m := *c.targetComment()
	if !c.flag("force") {
		if m.Status == "trash" {
			return fail(http.StatusGone, "rest_already_trashed", "The comment is already in the trash.")
		}
		m.setStatus("trash")
		c.comments[m.ID] = &m
		return commentResource.saved(c, &m)
	}
	c.rewriteComments(func(child *comment) bool { return child.Parent == m.ID }, func(child *comment) { child.Parent = m.Parent })
	delete(c.comments, m.ID)
	return commentResource.deleted(c, &m, "edit")
}
