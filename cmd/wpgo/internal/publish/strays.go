package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// A stray is a post that publish made, and whose slug no file in the folder has.
type stray struct {
	post *posts.Post
	mark mark
}

// findStrays keeps a change of address, on the site or in a file, from leading to a second post.
func (r *run) findStrays(ctx context.Context) error {
	isMissing := func(f *file) bool { return f.post == nil && f.obstacle == nil }
	if !slices.ContainsFunc(r.files, isMissing) {
		return nil
	}
	strays, err := r.listStrays(ctx)
	if err != nil {
		return err
	}
	byKey := map[string]*posts.Post{}
	for _, s := range slices.Backward(strays) {
		byKey[s.mark[noteKey]] = s.post
	}
	for _, f := range r.files {
		switch post := byKey[f.key()]; {
		case !isMissing(f):
		case post != nil: // an editor has changed its slug or parent
			r.take(f, post)
		case f.exported[noteSite] == hash(r.client.SiteURL()) && !r.Force:
			f.obstacle = errors.New("its post was deleted on the site, or is of another type; --force creates it again")
		}
	}
	if r.Copy {
		return nil
	}

	strays = slices.DeleteFunc(strays, func(s stray) bool { return r.owners[s.post.ID] != nil || s.post.Status == posts.StatusTrash })
	likely, claims := map[*file][]stray{}, map[int64]int{}
	for _, f := range r.files {
		if isMissing(f) {
			likely[f] = f.likeliest(strays)
		}
		for _, s := range likely[f] {
			claims[s.post.ID]++
		}
	}
	for _, f := range r.files {
		if found := likely[f]; len(found) > 0 {
			r.reclaim(f, found[0], len(found) == 1 && claims[found[0].post.ID] == 1)
		}
	}
	return nil
}

// reclaim moves no post unasked, since a stray may as well belong to a similar file in another folder.
func (r *run) reclaim(f *file, s stray, alone bool) {
	const second = "--copy makes a second post"
	remedy := "--move gives it the new address, and " + second
	switch {
	case s.post.Type != f.typeName:
		remedy = "WordPress cannot change a post's type, so trash it first, or " + second
	case !alone:
		remedy = "other posts or files match as well, so give the right one the new slug on the site, or " + second
	case r.Move:
		r.take(f, s.post)
		f.leavesParent = f.parent == nil && s.mark[slot(fieldParent)] != ""
		return
	}
	f.obstacle = &skipped{fmt.Errorf("it seems to have been published before, as %s %d with the slug %q; %s", s.post.Type, s.post.ID, slugOf(s.post), remedy)}
}

// likeliest returns the strays that agree with f in the most of its path, title and text, and in at least one.
func (f *file) likeliest(strays []stray) (best []stray) {
	clues := mark{notePath: f.pathHash(), slot(fieldTitle): f.values.hash(fieldTitle), noteBody: f.bodyHash}
	most := 1
	for _, s := range strays {
		agreed := 0
		for name, clue := range clues {
			if clue != "" && s.mark[name] == clue {
				agreed++
			}
		}
		if agreed > most {
			best, most = nil, agreed
		}
		if agreed == most {
			best = append(best, s)
		}
	}
	return best
}

// listStrays returns them by id. WordPress's search looks into marks.
func (r *run) listStrays(ctx context.Context) (strays []stray, err error) {
	for _, name := range slices.Sorted(maps.Keys(r.types)) {
		inFolder := slices.ContainsFunc(r.files, func(f *file) bool { return f.typeName == name })
		if !inFolder && (strings.HasPrefix(name, "wp_") || name == "nav_menu_item") {
			continue
		}
		l := r.newLocator(posts.Of[posts.Post](r.client, r.types[name].Route()))
		marked, err := l.list(ctx, posts.Query{Search: markVersion}, rest.Fields("id"))
		if refusal, refused := errors.AsType[*rest.Error](err); refused && !inFolder && refusal.StatusCode/100 == 4 && !errors.Is(err, rest.ErrRateLimited) {
			continue // this user may not edit that type, and so has published none
		} else if err != nil {
			return nil, err
		}
		var ids []int64
		for _, post := range marked {
			if r.owners[post.ID] == nil {
				ids = append(ids, post.ID)
			}
		}
		found, err := l.byID(ctx, ids)
		if err != nil {
			return nil, err
		}
		for _, post := range found {
			if _, m := unstamp(post.Content.Raw); m != nil {
				strays = append(strays, stray{post, m})
			}
		}
	}
	slices.SortFunc(strays, func(a, b stray) int { return cmp.Compare(a.post.ID, b.post.ID) })
	return strays, nil
}
