package publish

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/blocks/markdown"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// judge decides whether the post is current, or holds an edit that a write would undo.
func (f *file) judge(want values, force bool) {
	if f.current = false; f.post == nil {
		return
	}
	if f.post.Status == posts.StatusTrash {
		if !force {
			f.obstacle = &skipped{fmt.Errorf("post %d is in the trash; --force restores it", f.post.ID)}
		}
		return
	}
	now := want.in(f.post)
	var differing []string
	for name := range want {
		if now.hash(name) != want.hash(name) && (name != fieldContent || !f.isSource || exportedAs(now[name]) != want[name]) {
			differing = append(differing, name)
		}
	}

	// A field that the site already has as the file wants it is nobody's loss.
	atRisk := func(m mark) []string {
		return slices.DeleteFunc(m.edited(now), func(name string) bool { return !slices.Contains(differing, name) })
	}
	_, published := unstamp(f.post.Content.Raw)
	f.current = published[noteFile] == want.fingerprint(f.slug) && len(published.edited(now)) == 0 ||
		f.isSource && len(differing) == 0 && len(f.exported.edited(now)) == 0
	lost := slices.Sorted(slices.Values(differing))
	if published != nil {
		lost = atRisk(published)
	}
	if f.isSource && (published == nil || len(atRisk(f.exported)) < len(lost)) {
		lost = atRisk(f.exported)
	}
	if !f.current && len(lost) > 0 && !force {
		how := "edited"
		if published == nil && !f.isSource {
			how = "written or edited"
		}
		f.obstacle = &skipped{fmt.Errorf("post %d was %s on the site (%s) and is left alone; --force overwrites it", f.post.ID, how, strings.Join(lost, ", "))}
	}
}

// exportedAs returns what publishing the export of content would send.
func exportedAs(content string) string {
	source, err := markdown.FromBlocks(content)
	if err == nil {
		content, _ = markdown.ToBlocks(source, markdown.Options{TrustHTML: true, Anchors: true})
	}
	return content
}

// write creates or updates the post, with a mark that describes the result.
func (f *file) write(ctx context.Context, want values) error {
	m := mark{}
	if f.post != nil { // a field that the file stops giving is remembered, in case it starts again
		_, old := unstamp(f.post.Content.Raw)
		maps.Copy(m, old)
		for _, name := range []string{fieldStatus, fieldDate, fieldDateGMT} { // but these change as a matter of course
			delete(m, slot(name))
		}
	}
	m[noteKey], m[noteFile] = f.key(), want.fingerprint(f.slug)
	m[notePath], m[noteBody] = f.pathHash(), f.bodyHash
	m.record(want)
	err := f.send(ctx, want, m)
	_, notKept := errors.AsType[*rest.NotKeptError](err)
	if err != nil && !notKept {
		return err
	}

	// What the site itself has changed must not pass for an editor's work, nor what it has dropped for published.
	stored := want.in(f.post)
	if notKept {
		delete(m, noteFile)
	}
	if notKept || len(m.edited(stored)) > 0 {
		m.record(stored)
		if again := f.send(ctx, values{fieldContent: stored[fieldContent]}, m); err == nil {
			return again
		}
	}
	return err
}

func (f *file) send(ctx context.Context, v values, m mark) (err error) {
	v = maps.Clone(v)
	if v[fieldContent], err = stamp(v[fieldContent], m); err != nil {
		return &skipped{err}
	}
	if f.post != nil {
		if v[fieldSlug] == slugOf(f.post) {
			delete(v, fieldSlug)
		}
		if f.post.Status == posts.StatusTrash && v[fieldStatus] == "" {
			v[fieldStatus] = string(posts.StatusDraft)
		}
		post, err := f.service.UpdateIfUnchanged(ctx, f.post, v.input())
		if post != nil {
			f.post = post
		}
		return err
	}
	delete(v, fieldSlug)
	in := v.input()
	if in.Parent == nil && f.hasLevels {
		in.Parent = new(int64(0))
	}
	// Upsert would overwrite a post that has appeared since the plan, which in a large folder is minutes ago.
	taken := posts.Query{Status: everyStatus}
	if taken.Slug, err = f.spellings(ctx); err != nil {
		return err
	}
	if in.Parent != nil {
		taken.Parent = []int64{*in.Parent}
	}
	for post, err := range f.service.All(ctx, taken, rest.Edit(), rest.Fields("id")) {
		if err == nil {
			err = &skipped{fmt.Errorf("post %d has taken the slug %q during this run, and is left alone", post.ID, f.slug)}
		}
		return err
	}
	result, err := f.service.Upsert(ctx, f.slug, in)
	if result != nil {
		f.post, f.created, f.hasSlug = result.Post, true, true
	}
	return err
}
