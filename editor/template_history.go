package editor

import (
	"context"
	"fmt"
	"iter"
	"net/http"
	"strconv"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// maxPerPage is the most that WordPress gives in one page.
const maxPerPage = 100

// TemplateRevision is a saved or autosaved state of a template. WPID identifies it; ID is the template's.
type TemplateRevision struct {
	Template
	// Parent is the template's WPID.
	Parent int64 `json:"parent"`
}

// Revisions returns the service for the saved states of one template.
func (s *TemplateService) Revisions(id string) *TemplateRevisionService {
	return &TemplateRevisionService{s.history(id)}
}

// Autosaves returns the service for the unpublished edits of one template.
func (s *TemplateService) Autosaves(id string) *TemplateAutosaveService {
	return &TemplateAutosaveService{s.history(id)}
}

type templateHistory struct {
	client     rest.Doer
	route      string
	templateID string
}

func (s *TemplateService) history(id string) templateHistory {
	// WordPress 6.1 takes the whole path for a template's id. Later versions have another code for a missing parent.
	client := detectShadow(s.client, func(resp *rest.Response) bool { return service.HasCode(resp.Err(), "rest_template_not_found") })
	return templateHistory{client, s.route, id}
}

func (h templateHistory) path(below ...string) (string, error) {
	return templatePath(h.route, h.templateID, below...)
}

// TemplateRevisionService is the saved states of one template or part. WordPress 6.1 lacks it.
type TemplateRevisionService struct{ templateHistory }

// List returns one page of revisions, newest first. A template that is only a file has none.
//
// https://developer.wordpress.org/rest-api/reference/wp_template-revisions/
func (s *TemplateRevisionService) List(ctx context.Context, q posts.RevisionQuery, opts ...rest.Option) (*rest.Page[TemplateRevision], error) {
	route, err := s.path("revisions")
	if err != nil {
		return nil, err
	}
	page, err := rest.NewCollection[TemplateRevision, posts.RevisionQuery, struct{}](s.client, route).List(ctx, q, opts...)
	if service.HasCode(err, codeOnlyAFile) {
		return &rest.Page[TemplateRevision]{Items: []TemplateRevision{}}, nil
	}
	return page, err
}

// All yields each revision that matches q once, oldest first unless q states an order.
// An error is yielded last, with a nil revision.
func (s *TemplateRevisionService) All(ctx context.Context, q posts.RevisionQuery, opts ...rest.Option) iter.Seq2[*TemplateRevision, error] {
	// The generic walk tells items apart by id, which all of these share.
	if q.OrderBy == "" && q.Order == "" {
		q.OrderBy, q.Order = posts.OrderByID, rest.OrderAsc
	}
	if q.PerPage == 0 {
		q.PerPage = maxPerPage
	}
	q.Page = max(q.Page, 1)
	opts = service.RequireFields(opts, "wp_id")
	return func(yield func(*TemplateRevision, error) bool) {
		ctx, seen := sitepin.Hold(ctx), map[int64]bool{}
		for next := q; ; next.Page++ {
			page, err := s.List(ctx, next, opts...)
			if next.Page > q.Page && service.HasCode(err, "rest_revision_invalid_page_number", "rest_revision_invalid_offset_number") {
				return
			}
			if err != nil {
				yield(nil, err)
				return
			}
			before := len(seen)
			for i, revision := range page.Items {
				if !seen[revision.WPID] && !yield(&page.Items[i], nil) {
					return
				}
				seen[revision.WPID] = true
			}
			switch {
			case len(page.Items) > 0 && len(seen) == before:
				yield(nil, fmt.Errorf("wordpress: revisions of %s: page %d only repeats earlier ones, so the list may be incomplete", s.templateID, next.Page))
				return
			case len(page.Items) == 0, page.TotalPages >= 0 && next.Page >= page.TotalPages:
				return
			case next.Offset > 0: // it overrides the page
				next.Offset += next.PerPage
			}
		}
	}
}

// Get returns the revision whose WPID is id.
//
// https://developer.wordpress.org/rest-api/reference/wp_template-revisions/
func (s *TemplateRevisionService) Get(ctx context.Context, id int64, opts ...rest.Option) (*TemplateRevision, error) {
	route, err := s.path("revisions", strconv.FormatInt(id, 10))
	if err != nil {
		return nil, err
	}
	return rest.Send[TemplateRevision](ctx, s.client, rest.Request{Route: route}, opts...)
}

// Delete removes the revision whose WPID is id. WordPress forbids it, even to administrators, unless a plugin allows it.
//
// https://developer.wordpress.org/rest-api/reference/wp_template-revisions/
func (s *TemplateRevisionService) Delete(ctx context.Context, id int64, opts ...rest.Option) error {
	route, err := s.path("revisions", strconv.FormatInt(id, 10))
	if err != nil {
		return err
	}
	return rest.Delete(ctx, s.client, route, opts...)
}

// TemplateAutosaveService is the unpublished edits of one template or part, at most one for each user. WordPress 6.1 lacks it.
type TemplateAutosaveService struct{ templateHistory }

// List returns the autosaves of every user. A template that is only a file has none.
//
// https://developer.wordpress.org/rest-api/reference/wp_template-revisions/
func (s *TemplateAutosaveService) List(ctx context.Context, opts ...rest.Option) ([]TemplateRevision, error) {
	route, err := s.path("autosaves")
	if err != nil {
		return nil, err
	}
	autosaves, err := service.List[TemplateRevision](ctx, s.client, route, nil, opts)
	if service.HasCode(err, codeOnlyAFile) {
		return []TemplateRevision{}, nil
	}
	return autosaves, err
}

// Get returns the autosave whose WPID is id.
//
// https://developer.wordpress.org/rest-api/reference/wp_template-revisions/
func (s *TemplateAutosaveService) Get(ctx context.Context, id int64, opts ...rest.Option) (*TemplateRevision, error) {
	route, err := s.path("autosaves", strconv.FormatInt(id, 10))
	if err != nil {
		return nil, err
	}
	ctx, opts = sitepin.Hold(ctx), service.RequireFields(opts, "wp_id")
	latest, err := rest.Send[TemplateRevision](ctx, s.client, rest.Request{Route: route}, opts...)
	if err != nil || latest.WPID == id {
		return latest, err
	}
	// WordPress ignores the id and sends the latest autosave, whoever made it.
	autosaves, err := s.List(ctx, opts...)
	if err != nil {
		return nil, err
	}
	for i := range autosaves {
		if autosaves[i].WPID == id {
			return &autosaves[i], nil
		}
	}
	return nil, fmt.Errorf("wordpress: autosave %d of %s: %w", id, s.templateID, rest.ErrNotFound)
}

// Create saves in as the caller's autosave and leaves the template alone. A template that is only a file is refused.
//
// https://developer.wordpress.org/rest-api/reference/wp_template-revisions/
func (s *TemplateAutosaveService) Create(ctx context.Context, in TemplateInput, opts ...rest.Option) (*TemplateRevision, error) {
	route, err := s.path("autosaves")
	if err != nil {
		return nil, err
	}
	return write[TemplateRevision](ctx, s.client, http.MethodPost, route, in, opts)
}

const codeOnlyAFile = "rest_invalid_template"
