package media

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/wordpress/wordpress/internal/fileslug"
	"github.com/wordpress/wordpress/internal/kept"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

// Upserted is the outcome of [Service.Upsert].
type Upserted struct {
	Item *Item
	// Created reports that the file was uploaded.
	Created bool
	// Unchanged reports that the item was there and already held the input, so nothing was written.
	Unchanged bool
}

// Upsert uploads a file unless an earlier Upsert has uploaded the same bytes, under whatever name. It then only
// updates that item, if it differs from in. It can be repeated, and run by several callers at once.
//
// The item is known by its slug, which is made from the content, so in cannot set one. A Reader that cannot seek is
// first copied to a temporary file. If the site did not keep all of in, the result comes with a [*rest.NotKeptError].
func (s *Service) Upsert(ctx context.Context, file File, in Input, opts ...rest.Option) (*Upserted, error) {
	if err := service.RefuseKey("Upsert", opts); err != nil {
		return nil, err
	}
	if _, inExtra := in.Extra["slug"]; inExtra || in.Slug != nil {
		return nil, fmt.Errorf("wordpress: cannot upsert the file %q: its slug is made from its content, so the input cannot set one", file.Name)
	}
	if file.Reader == nil {
		return nil, fmt.Errorf("wordpress: the file %q has no Reader", file.Name)
	}
	slug, discard, err := file.fingerprint()
	defer discard()
	if err != nil {
		return nil, fmt.Errorf("wordpress: cannot read the file %q: %w", file.Name, err)
	}
	ctx, opts = sitepin.Hold(ctx), service.RequireFields(opts, "id", "slug")
	id, err := s.oldestWithSlug(ctx, slug, opts)
	if err != nil {
		return nil, err
	}
	if id == 0 {
		var result *Upserted
		if result, id, err = s.uploadWithSlug(ctx, slug, file, in, opts); id == 0 {
			return result, err
		}
	}
	in.GenerateSubSizes, in.ConvertFormat = nil, nil // they are about the upload
	compared := in
	if compared.Status == rest.StatusPublish {
		compared.Status = rest.StatusInherit
	}
	item, held, err := service.ReadHeld[Item](ctx, s.client, route, id, kept.InputOf(compared), opts)
	if err == nil && !held {
		item, err = s.Update(ctx, id, in, opts...)
	}
	if item == nil {
		return nil, err
	}
	return &Upserted{Item: item, Unchanged: held}, err
}

// uploadWithSlug gives the id of a rival, in place of a result, if another caller uploaded the file first.
// It deletes only its own upload, which nobody can be using yet.
func (s *Service) uploadWithSlug(ctx context.Context, slug string, file File, in Input, opts []rest.Option) (_ *Upserted, rival int64, err error) {
	in.Slug = &slug
	item, err := s.Upload(ctx, file, in, opts...)
	if item == nil {
		return nil, 0, err
	}
	rival, failure := s.oldestWithSlug(ctx, slug, opts)
	if item.Slug == slug && (rival == 0 || rival >= item.ID) {
		return &Upserted{Item: item, Created: true}, 0, err
	}
	ctx, opts, cancel := service.Tidying(ctx, opts)
	defer cancel()
	if err := s.Delete(ctx, item.ID, opts...); err != nil && !errors.Is(err, rest.ErrNotFound) {
		return nil, 0, reply.Doubt(fmt.Errorf("wordpress: media item %d duplicates the file %q, and could not be deleted: %w", item.ID, file.Name, err))
	}
	if failure == nil {
		failure = fmt.Errorf("wordpress: cannot upsert the file %q: WordPress gave it the slug %q for %q, by which it would not be found again: %w", file.Name, item.Slug, slug, rest.ErrConflict)
	}
	return nil, rival, failure
}

// oldestWithSlug returns the lowest id of the items with the slug, or 0.
func (s *Service) oldestWithSlug(ctx context.Context, slug string, opts []rest.Option) (int64, error) {
	item, err := s.BySlug(ctx, slug, slices.Concat(service.Lookup(opts, "id"),
		[]rest.Option{rest.Param("context"), rest.Param("status", "inherit,private"), rest.Param("orderby", "id"), rest.Param("order", "asc")})...)
	if errors.Is(err, rest.ErrNotFound) {
		return 0, nil
	} else if err != nil {
		return 0, service.ExplainStatusRefusal(err)
	}
	return item.ID, nil
}

// fingerprint returns the slug for the file's content, and leaves f ready to be read from where it was.
func (f *File) fingerprint() (slug string, discard func(), err error) {
	source, start := f.Reader, int64(0)
	discard = func() {}
	seeker, seeks := source.(io.ReadSeeker)
	if seeks {
		start, err = seeker.Seek(0, io.SeekCurrent) // a pipe has the method too
	}
	if !seeks || err != nil {
		spool, err := os.CreateTemp("", "wordpress-upload-")
		if err != nil {
			return "", discard, err
		}
		discard = func() { _, _ = spool.Close(), os.Remove(spool.Name()) }
		seeker, start, source = spool, 0, io.TeeReader(source, spool)
	}
	if slug, err = fileslug.Of(source); err == nil {
		_, err = seeker.Seek(start, io.SeekStart)
	}
	f.Reader = seeker
	return slug, discard, err
}
