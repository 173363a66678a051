// Package publish makes posts of a folder of Markdown files, and such files of posts.
package publish

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/cmd/wpgo/internal/progress"
	"github.com/wordpress/wordpress/cmd/wpgo/internal/text"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// Job describes one run on a folder, in either direction.
type Job struct {
	Dir    string
	DryRun bool
	// Force overwrites what was edited on the receiving side.
	Force bool
	// Move and Copy say what becomes of a post whose file has a new slug or parent: it gets those, or it stays beside a new post.
	Move, Copy bool
	// Out gets a line for each change.
	Out io.Writer
	// Progress is the terminal on which to draw a bar, or nil.
	Progress io.Writer
	// Say shows a message.
	Say func(string)
	// Verify reports credentials that do not work.
	Verify func(context.Context) error
}

// progressOnSite is what a run has learnt of a file's post, and done to it.
type progressOnSite struct {
	service   *posts.Service[posts.Post]
	hasLevels bool
	post      *posts.Post
	isSource  bool  // the file was exported from post
	hasSlug   bool  // post has the file's slug
	obstacle  error // why the post is left alone
	// leavesParent reports that post is being moved from under the parent that its file used to give.
	leavesParent bool

	links            map[*file]string // the addresses that its content was last given
	current          bool             // the post needs no write
	created, written bool
	settled          bool // its turn is over
}

// skipped is a failure that concerns one file alone.
type skipped struct{ error }

type run struct {
	Job
	*folder
	*catalog
	bar      *progress.Bar
	mistakes []error
	warned   map[string]bool
	mediaIDs map[string]int64
	owners   map[int64]*file // by their posts' ids
}

// Publish brings the site up to date with the folder. It writes nothing unless every file is sound.
func (j Job) Publish(ctx context.Context, client *wordpress.WordpressClient) error {
	root, err := os.OpenRoot(j.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	r := &run{Job: j, warned: map[string]bool{}, mediaIDs: map[string]int64{}, owners: map[int64]*file{}}
	if r.folder, err = listFolder(root); err != nil {
		return err
	}
	if len(r.files) == 0 {
		return fmt.Errorf("%s has no Markdown files", j.Dir)
	}
	if err := r.check(); err != nil {
		return fmt.Errorf("%w\nnothing was sent", err)
	}
	if err := j.Verify(ctx); err != nil {
		return err
	}
	if r.catalog, err = readCatalog(ctx, client); err != nil {
		return err
	}
	if err := r.plan(ctx); err != nil {
		return fmt.Errorf("%w\nnothing was changed", err)
	}
	return r.apply(ctx)
}

func (r *run) warnOnce(topic string, warning error) {
	if !r.warned[topic] {
		r.warned[topic] = true
		r.bar.Wipe()
		r.Say(warning.Error())
	}
}

// plan only reads.
func (r *run) plan(ctx context.Context) error {
	byType := map[string][]*file{}
	for _, f := range r.files {
		r.mistakes = append(r.mistakes, r.checkOnSite(ctx, f))
		byType[f.typeName] = append(byType[f.typeName], f)
	}
	if err := errors.Join(r.mistakes...); err != nil {
		return err
	}
	for _, files := range byType {
		if err := r.locate(ctx, files); err != nil {
			return err
		}
	}
	if err := r.findStrays(ctx); err != nil {
		return err
	}
	if err := r.findUploads(ctx); err != nil {
		return err
	}
	for _, f := range r.files {
		want, err := resolver{r, f, false}.all(ctx)
		if _, fromSite := errors.AsType[*rest.Error](err); fromSite || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		if r.mistakes = append(r.mistakes, err); err == nil {
			f.judge(want, r.Force)
		}
	}
	return errors.Join(r.mistakes...)
}

var coreStatuses = []string{"draft", "publish", "future", "pending", "private"}

func (r *run) checkOnSite(ctx context.Context, f *file) error {
	kind, known := r.types[f.typeName]
	if !known {
		return f.mistake(f.lines[keyType], fmt.Errorf("the site has no type %q, only %s", f.typeName, strings.Join(slices.Sorted(maps.Keys(r.types)), ", ")))
	}
	f.service, f.hasLevels = posts.Of[posts.Post](r.client, kind.Route()), kind.Hierarchical
	if f.parent != nil && (!kind.Hierarchical || f.parent.typeName != f.typeName) {
		return f.mistake(f.lines[fieldParent], errors.New("a parent must be of the same type, and that must have levels, as page has"))
	}
	if status, given := f.values[fieldStatus]; given && !slices.Contains(coreStatuses, status) {
		all, err := r.client.Statuses.List(ctx, rest.Edit())
		if _, known := all[posts.Status(status)]; err != nil || !known || status == string(posts.StatusTrash) {
			return f.mistake(f.lines[fieldStatus], errors.Join(fmt.Errorf("the status %q is not one of %s", status, strings.Join(coreStatuses, ", ")), err))
		}
	}
	for _, s := range f.others {
		if !slices.ContainsFunc(r.taxonomiesOf(f.typeName), func(t *taxonomy) bool { return t.isCalled(s.key) }) {
			r.warnOnce(f.typeName+" "+s.key, f.mistake(s.line, fmt.Errorf("%s is ignored, because the type %s has no such setting or taxonomy", s.key, f.typeName)))
		}
	}
	return nil
}

func (r *run) apply(ctx context.Context) error {
	r.bar = progress.New(r.Progress, "publishing", len(r.files))
	for _, f := range r.files {
		if err := r.settle(ctx, f); err != nil {
			return err
		}
		r.bar.Step()
	}
	// A post may not have got the address that was foreseen, or may have moved.
	for _, f := range r.files {
		if !r.DryRun && f.hasStaleLink() {
			if err := r.settle(ctx, f); err != nil {
				return err
			}
		}
	}

	var created, updated, unchanged, failed int
	for _, f := range r.files {
		switch {
		case f.obstacle != nil:
			failed++
		case f.created:
			created++
		case f.written:
			updated++
		default:
			unchanged++
		}
	}
	r.bar.Wipe()
	summary := fmt.Sprintf("%d created, %d updated, %d unchanged", created, updated, unchanged)
	if r.DryRun {
		summary = "dry run: " + summary
	}
	if failed > 0 {
		return fmt.Errorf("%s, %d not published", summary, failed)
	}
	r.Say(summary)
	return nil
}

func (f *file) hasStaleLink() bool {
	for to, address := range f.links {
		if to.permalink() != address {
			return true
		}
	}
	return false
}

// settle gives a file its turn and tells the outcome. It fails only if other files would fail too.
func (r *run) settle(ctx context.Context, f *file) error {
	told := f.written
	if f.obstacle == nil && (!f.current || f.hasStaleLink()) {
		if f.obstacle = r.update(ctx, f); f.obstacle != nil && !concernsOneFile(f.obstacle) {
			r.bar.Wipe()
			return fmt.Errorf("%w\nthe run is incomplete, and the next one finishes it", f.blame(f.obstacle))
		}
	}
	f.settled = !r.DryRun
	if f.written && !told {
		verb, address := "updated", ""
		if f.created {
			verb = "created"
		}
		if r.DryRun {
			verb = "would " + strings.TrimSuffix(verb, "d")
		}
		if f.post != nil {
			address = " " + f.post.Link
		}
		r.bar.Wipe()
		if _, err := fmt.Fprintln(r.Out, text.Line(verb+" "+f.shown+address)); err != nil {
			return err
		}
	}
	if f.obstacle != nil {
		r.warnOnce("file "+f.name, f.blame(f.obstacle))
	}
	return nil
}

func (f *file) blame(err error) error {
	if strings.HasPrefix(err.Error(), f.shown+":") {
		return err
	}
	return fmt.Errorf("%s: %w", f.shown, err)
}

func concernsOneFile(err error) bool {
	_, isSkipped := errors.AsType[*skipped](err)
	_, notKept := errors.AsType[*rest.NotKeptError](err)
	refusal, refused := errors.AsType[*rest.Error](err)
	return isSkipped || notKept || errors.Is(err, rest.ErrConflict) || refused && (strings.HasPrefix(refusal.Code, "rest_upload_") ||
		refusal.StatusCode/100 == 4 && refusal.StatusCode != http.StatusUnauthorized && refusal.StatusCode != http.StatusTooManyRequests)
}

func (r *run) update(ctx context.Context, f *file) error {
	want, err := resolver{r, f, !r.DryRun}.all(ctx)
	if err != nil {
		return err
	}
	if f.judge(want, r.Force); f.obstacle != nil || f.current {
		return f.obstacle
	}
	if r.DryRun {
		f.created, f.written = f.post == nil, true
		return nil
	}
	before := f.post
	err = f.write(ctx, want)
	f.written = f.written || f.post != before
	return err
}
