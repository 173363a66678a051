package publish

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/internal/claim"
	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

const (
	slugsAtOnce   = 20 // so that the URL stays short enough for any server
	idsAtOnce     = 100
	trashedSuffix = "__trashed"
)

var (
	everyStatus = []posts.Status{posts.StatusAny, posts.StatusTrash}
	// plainSlug is stored as it is written.
	plainSlug = regexp.MustCompile(`^[a-z0-9_]+(-[a-z0-9_]+)*$`)
)

// isUnfinished recognizes the draft of an Upsert that was cut short. The next one finishes it.
func isUnfinished(post *posts.Post) bool { return strings.HasPrefix(post.Slug, claim.MarkPrefix) }

// A locator finds the posts of files that are of one type.
type locator struct {
	*run
	service *posts.Service[posts.Post]
	bySlug  map[string][]*posts.Post
	located map[*file]bool
}

func (r *run) newLocator(service *posts.Service[posts.Post]) *locator {
	return &locator{r, service, map[string][]*posts.Post{}, map[*file]bool{}}
}

func (l *locator) list(ctx context.Context, q posts.Query, opts ...rest.Option) (found []*posts.Post, err error) {
	q.Status = everyStatus
	for post, err := range l.service.Scan(ctx, q, append(opts, rest.Edit())...) {
		if err != nil {
			return nil, err
		}
		if !isUnfinished(post) {
			found = append(found, post)
		}
	}
	return found, nil
}

func (l *locator) byID(ctx context.Context, ids []int64) (map[int64]*posts.Post, error) {
	all := map[int64]*posts.Post{}
	for some := range slices.Chunk(ids, idsAtOnce) {
		found, err := l.list(ctx, posts.Query{Include: some})
		if err != nil {
			return nil, err
		}
		for _, post := range found {
			all[post.ID] = post
		}
	}
	return all, nil
}

// locate goes by an exported file's id, and then by the slug.
func (r *run) locate(ctx context.Context, files []*file) error {
	l := r.newLocator(files[0].service)
	if err := l.findExported(ctx, files); err != nil {
		return err
	}
	return l.findSlugs(ctx, slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return f.post != nil }))
}

func (r *run) take(f *file, post *posts.Post) {
	if owner := r.owners[post.ID]; owner != nil {
		r.mistakes = append(r.mistakes, f.mistake(f.lines[keyExported], fmt.Errorf("it is for post %d, and so is %s", post.ID, owner.shown)))
	}
	f.post, r.owners[post.ID] = post, f
}

func (l *locator) findExported(ctx context.Context, files []*file) error {
	var ids []int64
	for _, f := range files {
		if id := parseID(f.exported[noteID]); id > 0 {
			ids = append(ids, id)
		}
	}
	found, err := l.byID(ctx, ids)
	for _, f := range files {
		if post := found[parseID(f.exported[noteID])]; post != nil && l.exportedFrom(f.exported, post) {
			l.take(f, post)
			f.isSource, l.located[f] = true, true
		}
	}
	return err
}

// exportedFrom reports whether a file with the mark was exported from post. A site that moves keeps its GUIDs.
func (c *catalog) exportedFrom(m mark, post *posts.Post) bool {
	return m[noteID] == formatID(post.ID) && (m[noteSite] == hash(c.client.SiteURL()) || m[noteGUID] == hash(post.GUID.Raw))
}

func (l *locator) findSlugs(ctx context.Context, files []*file) error {
	var plain []string
	keys := map[string]*file{}
	for _, f := range files {
		if other := keys[f.key()]; other != nil {
			l.mistakes = append(l.mistakes, f.mistake(f.lines[fieldSlug], fmt.Errorf("%s has the slug %q too", other.shown, f.slug)))
		}
		if keys[f.key()] = f; plainSlug.MatchString(f.slug) {
			plain = append(plain, f.slug, f.slug+trashedSuffix)
		}
	}
	for some := range slices.Chunk(plain, 2*slugsAtOnce) {
		found, err := l.list(ctx, posts.Query{Slug: some})
		if err != nil {
			return err
		}
		for _, post := range found {
			slug := strings.TrimSuffix(post.Slug, trashedSuffix)
			if !slices.ContainsFunc(l.bySlug[slug], func(p *posts.Post) bool { return p.ID == post.ID }) {
				l.bySlug[slug] = append(l.bySlug[slug], post)
			}
		}
	}
	for _, f := range files {
		if err := l.choose(ctx, f); err != nil {
			return err
		}
	}
	return nil
}

func (l *locator) choose(ctx context.Context, f *file) (err error) {
	if l.located[f] {
		return nil
	}
	l.located[f] = true
	var parentID int64
	if f.parent != nil {
		if err := l.choose(ctx, f.parent); err != nil || f.parent.post == nil {
			return err
		}
		parentID = f.parent.post.ID
	}
	candidates := l.bySlug[f.slug]
	if !plainSlug.MatchString(f.slug) {
		slugs, err := f.spellings(ctx)
		if err != nil && !errors.Is(err, rest.ErrConflict) { // then its mark finds its post, or the write is refused
			return err
		}
		if candidates, err = l.list(ctx, posts.Query{Slug: slugs}); err != nil {
			return err
		}
	}
	// Its own post comes first, and one in the trash last.
	var best []*posts.Post
	bestRank := 0
	for _, post := range candidates {
		rank := 1
		if _, m := unstamp(post.Content.Raw); m[noteKey] == f.key() {
			rank++
		} else if post.Parent != parentID {
			continue
		}
		if post.Status != posts.StatusTrash {
			rank += 2
		}
		if rank > bestRank {
			best, bestRank = nil, rank
		}
		if rank == bestRank {
			best = append(best, post)
		}
	}
	switch {
	case len(best) > 1:
		f.obstacle = fmt.Errorf("posts %d and %d both have the slug %q", best[0].ID, best[1].ID, f.slug)
	case len(best) == 1:
		l.take(f, best[0])
		f.hasSlug = true
	}
	return nil
}

// spellings returns the slugs under which Upsert would find a post for f. WordPress saves "café" as "cafe", but does not look for that.
func (f *file) spellings(ctx context.Context) ([]string, error) {
	slugs := []string{f.slug, f.slug + trashedSuffix}
	if plainSlug.MatchString(f.slug) {
		return slugs, nil
	}
	for _, slug := range slices.Clone(slugs) {
		post, err := f.service.BySlug(ctx, slug, rest.Param("status", "any,trash"), rest.Edit(), rest.Fields("id", "slug"))
		if err == nil {
			slugs = append(slugs, post.Slug)
		} else if !errors.Is(err, rest.ErrNotFound) {
			return slugs, err
		}
	}
	return slugs, nil
}

// findUploads learns which files the library has.
func (r *run) findUploads(ctx context.Context) error {
	items := map[string]*media.Item{}
	for _, u := range r.uploads {
		items[u.slug] = nil
	}
	for some := range slices.Chunk(slices.Sorted(maps.Keys(items)), idsAtOnce/2) {
		q := media.Query{Slug: some, Status: []rest.Status{rest.StatusInherit, rest.StatusPrivate}}
		for item, err := range r.client.Media.Scan(ctx, q, rest.Fields("id", "slug", "source_url")) {
			if err != nil {
				return err
			}
			if items[item.Slug] == nil {
				items[item.Slug] = item
			}
		}
	}
	for _, u := range r.uploads {
		u.item = items[u.slug]
	}
	return nil
}

// findMedia returns the id of the item whose file is at url, or 0.
func (r *run) findMedia(ctx context.Context, url string, likely int64) (int64, error) {
	if id, asked := r.mediaIDs[url]; asked {
		return id, nil
	}
	queries := []media.Query{{Include: []int64{likely}}, {Search: path.Base(url)}}
	if likely == 0 {
		queries = queries[1:]
	}
	r.mediaIDs[url] = 0
	for _, q := range queries {
		for item, err := range r.client.Media.All(ctx, q, rest.Fields("id", "source_url")) {
			if err != nil {
				return 0, err
			}
			if item.SourceURL == url || strings.HasPrefix(url, "/") && strings.HasSuffix(item.SourceURL, url) {
				r.mediaIDs[url] = item.ID
				return item.ID, nil
			}
		}
	}
	return 0, nil
}
