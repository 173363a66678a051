package wptest

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/wptest/internal/markup"
)

// Slugs that would collide with WordPress's own addresses.
var (
	feedSlugs  = []string{"feed", "rdf", "rss", "rss2", "atom", "embed"}
	pageNumber = regexp.MustCompile(`^(?:page)?\d+$`)
	yearNumber = regexp.MustCompile(`^0*[1-9]\d*$`)
)

// settleSlug gives p the slug that any save would. For a new post old is nil.
func (s *Server) settleSlug(p, old *post) {
	wasTrashed := old != nil && old.Status == "trash"
	if wasTrashed && p.Status != "trash" && p.Slug == old.Slug && p.slugBeforeTrash != "" {
		p.Slug = p.slugBeforeTrash
	}
	p.Slug = markup.Slug(p.Slug)
	if p.Status == "trash" && !wasTrashed {
		p.slugBeforeTrash, p.Slug = p.Slug, p.Slug+"__trashed"
	}
	if p.unpublished() {
		return
	}
	wanted := cmp.Or(p.Slug, markup.Slug(p.Title), itoa(p.ID))
	var number int
	if p.Slug, number = s.freeSlug(p, p.Parent, wanted); number > 0 && !p.kind.Hierarchical && !p.kind.isMedia() {
		p.kind.suffixFrom[wanted] = number
	}
}

// applySlug stores the slug that was sent. The API numbers a draft's taken slug itself, but overlooks
// a new post that is a draft only by default, and looks among siblings only if parent was sent too.
func (c *call) applySlug(p, old *post) {
	assign(c, "slug", &p.Slug)
	switch {
	case p.Status == "pending" && !c.canOn(p.kind, "publish"):
		p.Slug = ""
	case c.str("slug") != "" && p.unpublished() && (old != nil || c.has("status")):
		p.Slug, _ = c.freeSlug(p, c.num("parent"), markup.Slug(p.Slug))
	}
}

// generatedSlug is the slug that p's title would give it, with percent escapes undone.
func (s *Server) generatedSlug(p *post) string {
	slug, _ := s.freeSlug(p, p.Parent, cmp.Or(markup.Slug(p.Title), itoa(p.ID)))
	plain, _ := url.PathUnescape(slug) // a slug's escapes are all whole
	return plain
}

// freeSlug returns slug if p may have it below parent, and otherwise slug with a number, and that number.
func (s *Server) freeSlug(p *post, parent int64, slug string) (string, int) {
	var current string
	if stored := s.posts[p.ID]; stored != nil {
		current = stored.Slug
	}
	reserved := slices.Contains(feedSlugs, slug) || p.kind.Hierarchical && pageNumber.MatchString(slug) ||
		p.Type == "post" && !s.plainPermalinks && slug != current && yearNumber.MatchString(slug)
	if !reserved && !s.slugTaken(p, parent, slug) {
		return slug, 0
	}
	n := 2
	if !strings.HasPrefix(current, slug+"-") {
		n = max(n, p.kind.suffixFrom[slug]) // counting from 2 would make many posts with one title quadratic
	}
	for s.slugTaken(p, parent, slug+"-"+strconv.Itoa(n)) {
		n++
	}
	return slug + "-" + strconv.Itoa(n), n
}

// slugTaken reports whether another post has the slug. A file competes with every type, and a
// hierarchical post with its siblings, files among them.
func (s *Server) slugTaken(p *post, parent int64, slug string) bool {
	return slices.ContainsFunc(s.postTypes, func(t *postType) bool {
		competes := t == p.kind || p.kind.isMedia() || p.kind.Hierarchical && t.isMedia()
		return competes && slices.ContainsFunc(t.bySlug[slug], func(other *post) bool {
			return other.ID != p.ID && (!p.kind.Hierarchical || other.Parent == parent)
		})
	})
}
