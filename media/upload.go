package media

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/internal/kept"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

// Upload streams a file into the library, with the fields of in, in one request that never runs twice.
//
// If the site stores an image and then crashes while resizing it, Upload has it finish the job. Should
// that fail too, the error is an [*IncompleteError]. After [rest.ErrOutcomeUnknown] the item may exist;
// [Service.Upsert] is safe to repeat. A refusal of its meta has still made the item.
// A file past the site's limit gives [rest.ErrTooLarge].
//
// https://developer.wordpress.org/rest-api/reference/media/#create-a-media-item
func (s *Service) Upload(ctx context.Context, file File, in Input, opts ...rest.Option) (*Item, error) {
	body, err := form(file, in.forWire())
	if err != nil {
		return nil, err
	}
	ctx = sitepin.Hold(ctx)
	item, err := s.create(ctx, route, body, append(slices.Clip(opts), rest.Value(kept.FormKey{}, kept.InputOf(in))))
	if err == nil && in.Title == nil {
		if title, lost := file.lostTitle(item); lost {
			// The file is stored as it was sent, so a firewall that refuses this title too is no failure.
			if titled, err := s.Update(ctx, item.ID, Input{Title: &title}, service.Lookup(service.Step(opts, "title"), "id", "title")...); err == nil {
				item.Title = titled.Title
			}
		}
	}
	return item, explainSize(err)
}

// UploadFile is [Service.Upload] for the file at path.
func (s *Service) UploadFile(ctx context.Context, path string, in Input, opts ...rest.Option) (*Item, error) {
	content, err := os.Open(filepath.Clean(path))
	if err != nil {
		return nil, fmt.Errorf("wordpress: %w", err)
	}
	defer content.Close()
	if info, err := content.Stat(); err == nil && info.IsDir() {
		return nil, fmt.Errorf("wordpress: %s is a folder, not a file", path)
	}
	return s.Upload(ctx, File{Name: filepath.Base(path), Reader: content}, in, opts...)
}

// UploadFromURL has the site fetch an image itself, from a public address that ends in an image's
// extension. Before WordPress 7.1 it gives [rest.ErrNoRoute].
//
// WordPress heeds little of in on this path, so the rest takes a
// second request. If that one fails, the error is an [*IncompleteError].
func (s *Service) UploadFromURL(ctx context.Context, address string, in Input, opts ...rest.Option) (*Item, error) {
	if address = strings.TrimSpace(address); address == "" {
		return nil, errors.New("wordpress: there is no address to upload from")
	}
	ctx = sitepin.Hold(ctx)
	heeded := Input{Post: in.Post, GenerateSubSizes: in.GenerateSubSizes, ConvertFormat: in.ConvertFormat, Extra: map[string]any{"url": address}}
	item, err := s.create(ctx, route, heeded, service.RequireFields(opts, "id"))
	if service.HasCode(err, codeNoDisposition) {
		// The site took the JSON for a file.
		return nil, fmt.Errorf("wordpress: uploading from a URL needs WordPress 7.1: %w", rest.ErrNoRoute)
	}
	in.Post, in.GenerateSubSizes, in.ConvertFormat = nil, nil, nil
	if err != nil || reflect.ValueOf(in).IsZero() {
		return item, err
	}
	return s.describe(ctx, item.ID, in, opts)
}

// describe gives a new item the fields that the request which made it could not.
func (s *Service) describe(ctx context.Context, id int64, in Input, opts []rest.Option) (*Item, error) {
	item, err := s.Update(ctx, id, in, service.Step(opts, "describe")...)
	if partly, ok := errors.AsType[*rest.NotKeptError](err); ok {
		partly.Created = true
		return item, err
	} else if err != nil {
		return nil, &IncompleteError{ID: id, Err: err}
	}
	return item, nil
}

const codeNoDisposition = "rest_upload_no_content_disposition"

// explainSize names the cause when PHP or WordPress turned a file down for its size, each in words of its own.
func explainSize(err error) error {
	refusal, refused := errors.AsType[*rest.Error](err)
	switch {
	case !refused:
	case refusal.Code == "rest_upload_no_data", refusal.Code == codeNoDisposition:
		return fmt.Errorf("wordpress: PHP dropped the file, as %w for its post_max_size: %w", rest.ErrTooLarge, err)
	case refusal.Code == "rest_upload_file_too_big",
		refusal.StatusCode == http.StatusInternalServerError && strings.Contains(refusal.Message, "upload_max_filesize"):
		return fmt.Errorf("wordpress: the file is %w for the site: %w", rest.ErrTooLarge, err)
	}
	return err
}
