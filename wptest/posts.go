package wptest

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// Post is a post, page or item of a custom type, as stored.
type Post struct {
	// ID is the next free one by default. A higher one leaves a gap, as revisions do on real sites.
	ID int64
	// Type is "post" by default.
	Type string
	// Status is "publish" by default, which a future Date turns into "future".
	Status string
	// Slug comes from Title by default, and is made unique. A draft or pending post keeps the Slug
	// it is given, even one that is taken or empty.
	Slug                    string
	Title, Content, Excerpt string
	Password                string
	// Author is the administrator by default.
	Author                           int64
	Parent, FeaturedMedia, MenuOrder int64
	Sticky                           bool
	// Date is now by default, and Modified is Date. Both are kept to the second.
	Date, Modified time.Time
	// Terms holds term IDs by taxonomy, such as "category" or "post_tag".
	Terms map[string][]int64
	// Meta holds meta values, of which the API shows those from [Server.RegisterMeta].
	// Fields holds the values of fields from [Server.RegisterField].
	// Both come back from the site in their JSON form, with numbers as json.Number.
	Meta, Fields map[string]any
}

type post struct {
	Post
	kind                              *postType
	floating                          bool   // a draft whose date follows its last save
	slugBeforeTrash                   string // restored when it leaves the trash
	statusBeforeTrash                 string // still decides who may change it
	commentStatus, pingStatus, format string
	file                              *file // of an attachment
	altText                           string
}

var postStatuses = []string{"publish", "future", "draft", "pending", "private"}

func (p *post) unpublished() bool { return p.Status == "draft" || p.Status == "pending" }

func (p *post) route() string { return itemRoute(p.kind.route(), p.ID) }

// AddPost stores a post and returns it with its defaults filled in.
func (s *Server) AddPost(p Post) Post {
	s.mu.Lock()
	defer s.mu.Unlock()
	p.Type, p.Status, p.Author = cmp.Or(p.Type, "post"), cmp.Or(p.Status, "publish"), cmp.Or(p.Author, s.Admin.ID)
	if p.ID < 0 || s.posts[p.ID] != nil {
		s.misuse("post ID %d is not free", p.ID)
	}
	if p.Type == "attachment" {
		s.misuse("add attachments with AddMedia")
	}
	s.checkSeed(p)
	stored := s.newPost(s.postType(p.Type))
	stored.Post, stored.floating = s.copyPost(p), p.Date.IsZero()
	stored.Date = s.local(cmp.Or(p.Date, s.clock()))
	stored.Modified = s.local(cmp.Or(p.Modified, stored.Date))
	s.settle(stored, nil)
	s.putPost(stored)
	return s.copyPost(stored.Post)
}

// UpdatePost changes a post as an editor on the site would, and returns the result. Modified becomes
// now unless change sets it. The site is locked while change runs, so it must not call the site.
func (s *Server) UpdatePost(id int64, change func(*Post)) Post {
	s.mu.Lock()
	defer s.mu.Unlock()
	old := s.posts[id]
	if old == nil {
		s.misuse("there is no post %d to update", id)
	}
	changed := s.copyPost(old.Post)
	changed.Modified = s.now()
	change(&changed)
	if changed.ID != id || changed.Type != old.Type {
		s.misuse("the ID and Type of post %d cannot change", id)
	}
	s.checkSeed(changed)
	p := *old
	p.Post, p.floating = s.copyPost(changed), old.floating && changed.Date.Equal(old.Date)
	p.Date, p.Modified = s.local(p.Date), s.local(p.Modified)
	s.settle(&p, old)
	s.putPost(&p)
	return s.copyPost(p.Post)
}

// DeletePost removes a post for good and reports whether it was there.
func (s *Server) DeletePost(id int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.posts[id]
	if p != nil {
		s.removePost(p)
	}
	return p != nil
}

// Post returns a stored post of any type and status.
func (s *Server) Post(id int64) (Post, bool) {
	s.publishDue()
	s.mu.RLock()
	defer s.mu.RUnlock()
	if p := s.posts[id]; p != nil {
		return s.copyPost(p.Post), true
	}
	return Post{}, false
}

// Posts returns the stored posts of one type, such as "post" or "page", of any status and ordered by ID.
func (s *Server) Posts(postType string) []Post {
	s.publishDue()
	s.mu.RLock()
	defer s.mu.RUnlock()
	var posts []Post
	for p := range s.knownPostType(postType).ordered["id"].Values(false, 0) {
		posts = append(posts, s.copyPost(p.Post))
	}
	return posts
}

// Published returns each post as it was when a request, or its date, made it public, in that order. A real site
// fires its publish hook at those moments, and plugins send newsletters. Posts that have since been deleted are included.
func (s *Server) Published() []Post {
	s.publishDue()
	s.mu.RLock()
	defer s.mu.RUnlock()
	posts := make([]Post, len(s.published))
	for i, p := range s.published {
		posts[i] = s.copyPost(p.Post)
	}
	return posts
}

func (s *Server) checkSeed(p Post) {
	kind := s.knownPostType(p.Type)
	if !slices.Contains(postStatuses, p.Status) && p.Status != "trash" && p.Status != kind.listedStatus() {
		s.misuse("post status %q is not one of %s or trash", p.Status, strings.Join(postStatuses, ", "))
	}
	if p.Parent != 0 && (s.posts[p.Parent] == nil || s.descendsFrom(p.Parent, p.ID)) {
		s.misuse("post %d cannot be the parent of %q", p.Parent, p.Title)
	}
	for name, ids := range p.Terms {
		for _, id := range ids {
			if t := s.terms[id]; t == nil || t.Taxonomy != name {
				s.misuse("taxonomy %q has no term %d", name, id)
			}
		}
	}
}

func (s *Server) descendsFrom(id, ancestor int64) bool {
	for p := s.posts[id]; p != nil; p = s.posts[p.Parent] {
		if p.ID == ancestor {
			return true
		}
	}
	return false
}

func (s *Server) copyPost(p Post) Post {
	p.Meta, p.Fields, p.Terms = s.plainMap(p.Meta), s.plainMap(p.Fields), maps.Clone(p.Terms)
	for name, ids := range p.Terms {
		p.Terms[name] = slices.Clone(ids)
	}
	return p
}

func (s *Server) newPost(kind *postType) *post {
	p := &post{Post: Post{Type: kind.Name, Status: "draft", Date: s.now()}, kind: kind, floating: true,
		commentStatus: "closed", pingStatus: "closed", format: "standard"}
	if kind.Name != "page" && s.settings["default_comment_status"] == "open" {
		p.commentStatus = "open"
	}
	if kind.Name == "post" && s.settings["default_ping_status"] == "open" {
		p.pingStatus = "open"
	}
	if kind.isMedia() {
		p.Status = "inherit"
	}
	return p
}

// settle applies the rules that WordPress applies on every save. For a new post old is nil.
func (s *Server) settle(p, old *post) {
	if p.ID == 0 {
		p.ID = s.last.post + 1
	}
	s.last.post = max(s.last.post, p.ID)

	if p.floating && old != nil {
		p.Date = s.now()
	}
	p.floating = p.floating && p.unpublished()
	if p.Status == "publish" || p.Status == "future" {
		p.Status = "publish"
		if p.Date.Sub(s.now()) >= time.Minute {
			p.Status = "future"
		}
	}

	if p.Status == "trash" && old != nil && old.Status != "trash" {
		p.statusBeforeTrash = old.Status
	}
	s.settleSlug(p, old)

	if fallback := s.defaultCategory(); p.Type == "post" && len(p.Terms["category"]) == 0 && fallback != nil {
		p.Terms = with(p.Terms, "category", []int64{fallback.ID})
	}
}

// putPost stores p, replacing the post with its ID.
func (s *Server) putPost(p *post) {
	if old := s.posts[p.ID]; old != nil {
		s.unlist(old, old.Slug != p.Slug)
	}
	s.posts[p.ID] = p
	if p.file != nil {
		s.files[p.file.path] = p.file
	}
	for _, set := range p.kind.ordered {
		set.Add(p)
	}
	if p.Slug != "" {
		p.kind.bySlug[p.Slug] = append(p.kind.bySlug[p.Slug], p)
	}
	if p.Status == "future" {
		if len(s.scheduled) == 0 || p.Date.Before(s.nextDue) {
			s.nextDue = p.Date
		}
		s.scheduled[p.ID] = true
	}
	s.tally(p, 1)
}

func (s *Server) unlist(p *post, freesSlug bool) {
	t := p.kind
	for _, set := range t.ordered {
		set.Remove(p)
	}
	if t.bySlug[p.Slug] = slices.DeleteFunc(t.bySlug[p.Slug], func(other *post) bool { return other == p }); len(t.bySlug[p.Slug]) == 0 {
		delete(t.bySlug, p.Slug)
	}
	if i := strings.LastIndex(p.Slug, "-"); i >= 0 && freesSlug {
		delete(t.suffixFrom, p.Slug[:i])
	}
	delete(s.scheduled, p.ID)
	s.tally(p, -1)
}

// tally keeps the counts that would otherwise need a walk over every post.
func (s *Server) tally(p *post, change int) {
	p.kind.statusCounts[p.Status] += change
	if p.Parent != 0 {
		s.childCounts[p.Parent] += change
	}
	if p.Status != "publish" {
		return
	}
	s.publishedBy[p.Author] += change
	for _, ids := range p.Terms {
		for _, id := range ids {
			s.termUses[id] += change
		}
	}
}

// rewritePosts changes the posts that match without touching their dates, as WordPress's own
// housekeeping does.
func (s *Server) rewritePosts(match func(*post) bool, change func(*post)) {
	for _, old := range rowsWhere(s.posts, match) {
		p := *old
		change(&p)
		s.putPost(&p)
	}
}

func (s *Server) removePost(p *post) {
	s.unlist(p, true)
	delete(s.posts, p.ID)
	if p.file != nil {
		delete(s.files, p.file.path)
	}
	maps.DeleteFunc(s.comments, func(_ int64, m *comment) bool { return m.Post == p.ID })
	if s.childCounts[p.ID] > 0 {
		s.rewritePosts(func(child *post) bool { return child.Parent == p.ID }, func(child *post) { child.Parent = p.Parent })
	}
}

// publishDue does the work of WP-Cron, which publishes scheduled posts and leaves Modified alone.
func (s *Server) publishDue() {
	s.mu.RLock()
	due := len(s.scheduled) > 0 && !s.nextDue.After(s.now())
	s.mu.RUnlock()
	if !due {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	waiting := s.scheduled
	s.scheduled = map[int64]bool{}
	for id := range waiting {
		p := *s.posts[id]
		if !p.Date.After(s.now()) {
			p.Status, s.published = "publish", append(s.published, &p)
		}
		s.putPost(&p)
	}
}
