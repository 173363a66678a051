package publish

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/wordpress/wordpress/blocks/markdown"
	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/posts"
)

// absent stands for the id or URL of something that is yet to be made.
const absent = "/absent"

// A resolver turns a file's names into the site's ids and URLs. Only if making does it create what is missing.
type resolver struct {
	*run
	*file
	making bool
}

func (r resolver) all(ctx context.Context) (values, error) {
	want, err := r.settings(ctx)
	if err != nil {
		return nil, err
	}
	if r.featured != nil {
		if err := r.featuredImage(ctx, want); err != nil {
			return nil, r.mistake(r.lines[keyFeatured], err)
		}
	}
	r.links = map[*file]string{}
	content, err := markdown.ToBlocks(r.source, markdown.Options{TrustHTML: true, Anchors: true,
		Link:  func(url string) (string, error) { url, _, err := r.address(ctx, url, false); return url, err },
		Image: func(url string) (string, int64, error) { return r.address(ctx, url, true) },
	})
	if err != nil {
		return nil, r.mistake(1, err)
	}
	if r.headingTitle {
		_, content = cutHeading(content)
	}
	want[fieldContent] = content
	return want, nil
}

// settings are the fields that a post's address can depend on, and the other plain ones.
func (r resolver) settings(ctx context.Context) (values, error) {
	want := maps.Clone(r.values)
	switch {
	case r.hasSlug:
		want[fieldSlug] = strings.TrimSuffix(slugOf(r.post), trashedSuffix) // as the site spells it
	case !r.isSource:
		want[fieldSlug] = r.slug
	case want[fieldSlug] == "":
		delete(want, fieldSlug)
	}
	if r.leavesParent {
		want[fieldParent] = ""
	}
	if r.parent != nil {
		parent, err := r.postOf(ctx, r.parent)
		if want[fieldParent] = absent; err != nil {
			return nil, r.mistake(r.lines[fieldParent], err)
		} else if parent != nil {
			want[fieldParent] = formatID(parent.ID)
		}
	}
	for _, t := range r.taxonomiesOf(r.typeName) {
		if i := slices.IndexFunc(r.others, func(s setting) bool { return t.isCalled(s.key) }); i >= 0 {
			var err error
			if want[t.RESTBase], err = r.terms(ctx, t, r.others[i]); err != nil {
				return nil, r.mistake(r.others[i].line, err)
			}
		}
	}
	return want, nil
}

func (r resolver) terms(ctx context.Context, t *taxonomy, s setting) (string, error) {
	names, err := s.names()
	if err != nil || len(names) == 0 {
		return "", err
	}
	if err := t.load(ctx); err != nil {
		return "", err
	}
	var held, ids []int64
	if r.post != nil {
		held = termIDs(r.post, t.RESTBase)
	}
	for _, name := range names {
		found, err := t.find(name, held)
		if err == nil && len(found) == 0 {
			if found = []int64{-1}; r.making {
				found[0], err = t.create(ctx, name)
			}
		}
		if err != nil {
			return "", err
		}
		ids = append(ids, found...)
	}
	return formatIDs(ids), nil
}

func (r resolver) featuredImage(ctx context.Context, want values) error {
	if *r.featured == "" {
		want[fieldFeatured] = ""
		return nil
	}
	url, id, err := r.address(ctx, *r.featured, true)
	if err == nil && id == 0 && url != absent {
		var likely int64
		if r.post != nil {
			likely = r.post.FeaturedMedia
		}
		id, err = r.findMedia(ctx, url, likely)
	}
	switch {
	case err != nil:
		return err
	case url == absent:
		want[fieldFeatured] = absent
	case id != 0:
		want[fieldFeatured] = formatID(id)
	case r.exported == nil:
		return fmt.Errorf("%s is not in the site's media library; save it in the folder, and give its path", url)
	default:
		r.warnOnce(url, r.mistake(r.lines[keyFeatured], errors.New("the featured image is left out, because this site's media library lacks it")))
	}
	return nil
}

func (r resolver) address(ctx context.Context, url string, image bool) (string, int64, error) {
	to, err := r.follow(r.file, url, image)
	switch {
	case err != nil:
		return "", 0, err
	case to.file != nil:
		if post, err := r.postOf(ctx, to.file); post == nil {
			return absent, 0, err
		}
		r.links[to.file] = to.file.permalink()
		return r.links[to.file] + to.fragment, 0, nil
	case to.upload == nil:
		return url, 0, nil
	case to.upload.item == nil && !r.making:
		return absent, 0, nil
	case to.upload.item == nil:
		if err := r.upload(ctx, to.upload); err != nil {
			return "", 0, fmt.Errorf("cannot upload %s: %w", to.upload.name, err)
		}
	}
	return to.upload.item.SourceURL + to.fragment, to.upload.item.ID, nil
}

func (r resolver) upload(ctx context.Context, u *upload) error {
	opened, _, err := r.open(u.name)
	if err != nil {
		return err
	}
	defer opened.Close()
	result, err := r.client.Media.Upsert(ctx, media.File{Name: path.Base(u.name), Reader: opened}, media.Input{})
	if err == nil {
		u.item = result.Item
	}
	return err
}

// postOf gives a file that has no post an empty draft, so that no reader ever meets a link that waits for its target.
func (r resolver) postOf(ctx context.Context, other *file) (*posts.Post, error) {
	if other.post != nil || !r.making {
		return other.post, nil
	}
	if other.obstacle != nil {
		return nil, &skipped{fmt.Errorf("it needs %s, which was not published", other.shown)}
	}
	draft, err := resolver{r.run, other, true}.settings(ctx)
	if err != nil {
		return nil, err
	}
	draft[fieldContent], draft[fieldStatus] = "", string(posts.StatusDraft)
	if err := other.write(ctx, draft); other.post == nil {
		return nil, fmt.Errorf("cannot create %s: %w", other.shown, err)
	}
	return other.post, nil
}

// permalink foresees the address of a draft that this run is about to publish.
func (f *file) permalink() string {
	status := posts.Status(f.values[fieldStatus])
	goesLive := status == posts.StatusPrivate || (status == posts.StatusPublish || status == posts.StatusFuture) && f.post.DateGMT.Before(time.Now().Add(time.Minute))
	if f.post.Status != posts.StatusDraft || !goesLive || f.settled || f.obstacle != nil || f.post.PermalinkTemplate == "" {
		return f.post.Link
	}
	return strings.NewReplacer("%postname%", f.post.Slug, "%pagename%", f.post.Slug).Replace(f.post.PermalinkTemplate)
}
