package editor

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// Template is a block template or a template part, from a theme's file, a plugin or the database.
type Template struct {
	// ID is "theme//slug".
	ID string `json:"id"`
	// WPID is the post that stores the template, or 0 while only a file or plugin provides it.
	WPID  int64  `json:"wp_id"`
	Slug  string `json:"slug"`
	Theme string `json:"theme"`
	// Type is "wp_template" or "wp_template_part".
	Type  string        `json:"type"`
	Title rest.Rendered `json:"title"`
	// Content holds the block markup in Raw. Templates are never rendered.
	Content     rest.Rendered `json:"content"`
	Description string        `json:"description"`
	Status      rest.Status   `json:"status"`
	// Source is where this content comes from: [SourceTheme], [SourcePlugin] or [SourceCustom].
	Source TemplateSource `json:"source"`
	// Origin is the source that a customised template started from.
	Origin TemplateSource `json:"origin"`
	// OriginalSource is who first provided it: [SourceTheme], [SourcePlugin], [SourceSite] or [SourceUser].
	OriginalSource TemplateSource `json:"original_source"`
	HasThemeFile   bool           `json:"has_theme_file"`
	Author         int64          `json:"author"`
	// AuthorText is the name of the theme, plugin, site or user behind it.
	AuthorText string `json:"author_text"`
	// Date and Modified are zero for a template that is not in the database.
	Date     rest.LocalTime `json:"date"`
	Modified rest.LocalTime `json:"modified"`
	// IsCustom marks a template that posts can choose, as opposed to one in the hierarchy. Parts lack it.
	IsCustom bool `json:"is_custom"`
	// Plugin is the plugin that registered the template, if one did.
	Plugin string `json:"plugin,omitzero"`
	// Area is set for parts only.
	Area Area `json:"area,omitzero"`

	Links    json.RawMessage            `json:"_links,omitzero"`
	Embedded json.RawMessage            `json:"_embedded,omitzero"`
	Extra    map[string]json.RawMessage `json:"_extra,omitzero"`
}

// TemplateSource says where a template comes from.
type TemplateSource string

// The sources of templates.
const (
	SourceTheme  TemplateSource = "theme"
	SourcePlugin TemplateSource = "plugin"
	SourceCustom TemplateSource = "custom" // the database
	SourceSite   TemplateSource = "site"
	SourceUser   TemplateSource = "user"
)

// Area is the region of a page that a template part is meant for. Themes and plugins add their own.
type Area string

// The areas of every WordPress version.
const (
	AreaHeader        Area = "header"
	AreaFooter        Area = "footer"
	AreaUncategorized Area = "uncategorized"
)

// TemplateInput is the body of a write to a template or part. Unset fields are left alone.
type TemplateInput struct {
	// Slug is required by Create, and cannot be changed later.
	Slug *string `json:"slug,omitzero"`
	// Theme is the active theme when empty. It cannot be changed later.
	Theme       string  `json:"theme,omitzero"`
	Title       *string `json:"title,omitzero"`
	Content     *string `json:"content,omitzero"`
	Description *string `json:"description,omitzero"`
	Author      int64   `json:"author,omitzero"`
	// Area applies to parts only.
	Area Area `json:"area,omitzero"`
	// Type and Status are accepted but overruled by core: the route decides the type, and every write publishes.
	Type   string      `json:"type,omitzero"`
	Status rest.Status `json:"status,omitzero"`

	// Extra is sent beside the other fields, and replaces those of the same name.
	Extra map[string]any `json:"-"`
}

// TemplateQuery filters templates or parts.
type TemplateQuery struct {
	Context rest.Context `url:"context,omitempty"`
	// WPID keeps the template that this post stores.
	WPID int64 `url:"wp_id,omitempty"`
	// Area keeps the parts in one area.
	Area Area `url:"area,omitempty"`
	// PostType keeps the custom templates that posts of this type can choose.
	PostType string `url:"post_type,omitempty"`

	// Extra holds further parameters, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

// TemplateLookupQuery names a template whose fallback is wanted.
type TemplateLookupQuery struct {
	// Slug is required, such as "category-news".
	Slug string `url:"slug"`
	// IsCustom treats Slug as a template that posts choose, outside the hierarchy.
	IsCustom bool `url:"is_custom,omitempty"`
	// TemplatePrefix is the part of Slug that names its kind, such as "category" or "taxonomy-genre".
	TemplatePrefix string `url:"template_prefix,omitempty"`

	// Extra holds further parameters, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

// TemplateService manages templates or template parts. An id is "theme//slug", as in [Template.ID].
type TemplateService struct {
	client rest.Doer
	route  string
}

// NewTemplates returns the service for /wp/v2/templates.
func NewTemplates(client rest.Doer) *TemplateService {
	return &TemplateService{client, "/wp/v2/templates"}
}

// NewTemplateParts returns the service for /wp/v2/template-parts.
func NewTemplateParts(client rest.Doer) *TemplateService {
	return &TemplateService{client, "/wp/v2/template-parts"}
}

// List returns all of the active theme's templates that match q.
//
// https://developer.wordpress.org/rest-api/reference/wp_templates/
func (s *TemplateService) List(ctx context.Context, q TemplateQuery, opts ...rest.Option) ([]Template, error) {
	return service.List[Template](ctx, s.client, s.route, q, opts)
}

// Get returns one template, with the site's changes if it has any.
//
// https://developer.wordpress.org/rest-api/reference/wp_templates/
func (s *TemplateService) Get(ctx context.Context, id string, opts ...rest.Option) (*Template, error) {
	route, err := templatePath(s.route, id)
	if err != nil {
		return nil, err
	}
	return rest.Send[Template](ctx, s.client, rest.Request{Route: route}, opts...)
}

// Original returns a template as its theme or plugin provides it, without the site's changes.
func (s *TemplateService) Original(ctx context.Context, id string, opts ...rest.Option) (*Template, error) {
	return s.Get(ctx, id, slices.Concat(opts, []rest.Option{rest.Param("source", string(SourceTheme))})...)
}

// Lookup returns the template that the hierarchy falls back to for a slug, or [rest.ErrNotFound].
// The answer is a template even when the service is that for parts.
func (s *TemplateService) Lookup(ctx context.Context, q TemplateLookupQuery, opts ...rest.Option) (*Template, error) {
	found, err := service.One[Template](ctx, s.client, s.route+"/lookup", q, service.RequireFields(opts, "id"))
	if err == nil && found.ID == "" {
		return nil, fmt.Errorf("wordpress: a template for %q: %w", q.Slug, rest.ErrNotFound)
	}
	return found, err
}

// Create adds a template, which needs a Slug and some text. If the database has one with that slug, WordPress numbers the new slug.
//
// https://developer.wordpress.org/rest-api/reference/wp_templates/
func (s *TemplateService) Create(ctx context.Context, in TemplateInput, opts ...rest.Option) (*Template, error) {
	return write[Template](ctx, s.client, http.MethodPost, s.route, in, opts)
}

// Update changes the fields that in sets. A theme's file is never changed: WordPress saves a copy that overrides it.
//
// https://developer.wordpress.org/rest-api/reference/wp_templates/
func (s *TemplateService) Update(ctx context.Context, id string, in TemplateInput, opts ...rest.Option) (*Template, error) {
	route, err := templatePath(s.route, id)
	if err != nil {
		return nil, err
	}
	return write[Template](ctx, s.client, http.MethodPut, route, in, opts)
}

// Trash moves the database's copy of a template to the trash, where its id gains the suffix "__trashed".
//
// https://developer.wordpress.org/rest-api/reference/wp_templates/
func (s *TemplateService) Trash(ctx context.Context, id string, opts ...rest.Option) (*Template, error) {
	route, err := templatePath(s.route, id)
	if err != nil {
		return nil, err
	}
	return rest.Send[Template](ctx, s.client, rest.Request{Method: http.MethodDelete, Route: route}, opts...)
}

// Delete removes the database's copy of a template for good, so that the theme's file, if any, applies again.
// A template that is only a file is refused with the code rest_invalid_template.
//
// https://developer.wordpress.org/rest-api/reference/wp_templates/
func (s *TemplateService) Delete(ctx context.Context, id string, opts ...rest.Option) error {
	route, err := templatePath(s.route, id)
	if err != nil {
		return err
	}
	return rest.Delete(ctx, s.client, route, opts...)
}

// templatePath sends "theme//slug" with one slash. WordPress puts the other back, and some proxies redirect on two.
func templatePath(route, id string, below ...string) (string, error) {
	theme, slug, found := strings.Cut(id, "//")
	if !found {
		theme, slug, _ = strings.Cut(id, "/")
	}
	route, err := themePath(route, theme)
	if err == nil {
		route, err = rest.Path(route, append([]string{slug}, below...)...)
	}
	if err != nil {
		return "", fmt.Errorf(`wordpress: %q is not a template id, which has the form "theme//slug"`, id)
	}
	return route, nil
}
