package editor

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

const themesRoute = "/wp/v2/themes"

// Theme is an installed theme.
type Theme struct {
	// Stylesheet is the theme's folder, which identifies it.
	Stylesheet    string `json:"stylesheet"`
	StylesheetURI string `json:"stylesheet_uri"`
	// Template is the parent theme's folder, or Stylesheet if there is no parent.
	Template     string        `json:"template"`
	TemplateURI  string        `json:"template_uri"`
	Name         rest.Rendered `json:"name"`
	Description  rest.Rendered `json:"description"`
	Author       rest.Rendered `json:"author"`
	AuthorURI    rest.Rendered `json:"author_uri"`
	ThemeURI     rest.Rendered `json:"theme_uri"`
	Tags         ThemeTags     `json:"tags"`
	Version      string        `json:"version"`
	Status       Status        `json:"status"`
	IsBlockTheme bool          `json:"is_block_theme"` // WordPress 6.1 does not say
	RequiresPHP  string        `json:"requires_php"`
	RequiresWP   string        `json:"requires_wp"`
	Screenshot   string        `json:"screenshot"`
	TextDomain   string        `json:"textdomain"`

	// These three are sent for the active theme only.
	Supports                 *ThemeSupports     `json:"theme_supports,omitzero"`
	DefaultTemplateTypes     []TemplateKind     `json:"default_template_types,omitzero"`
	DefaultTemplatePartAreas []TemplatePartArea `json:"default_template_part_areas,omitzero"`

	Links    json.RawMessage            `json:"_links,omitzero"`
	Embedded json.RawMessage            `json:"_embedded,omitzero"`
	Extra    map[string]json.RawMessage `json:"_extra,omitzero"`
}

// ThemeTags are the keywords in a theme's header.
type ThemeTags struct {
	Raw      []string `json:"raw"`
	Rendered string   `json:"rendered"` // joined with commas
}

// TemplateKind describes a place in the template hierarchy, such as "single" or "404".
type TemplateKind struct {
	Slug        string `json:"slug"`
	Title       string `json:"title"`
	Description string `json:"description"`
}

// TemplatePartArea describes an area that a template part can be assigned to.
type TemplatePartArea struct {
	Area        Area   `json:"area"`
	Label       string `json:"label"`
	Description string `json:"description"`
	Icon        string `json:"icon"`
	AreaTag     string `json:"area_tag"` // the HTML element around the part
}

// Status says whether a theme or a sidebar is in use.
type Status string

// The states of a theme or sidebar.
const (
	StatusActive   Status = "active"
	StatusInactive Status = "inactive"
)

var globalStylesLink = regexp.MustCompile(`v2(?:/|%2[Ff])global-styles(?:/|%2[Ff])(\d+)`)

// GlobalStylesID returns the id of the site's own styles for this theme, or 0 if Links names none.
func (t Theme) GlobalStylesID() int64 {
	var links struct {
		Compact []struct{ Href string } `json:"wp:user-global-styles"`
		Full    []struct{ Href string } `json:"https://api.w.org/user-global-styles"`
	}
	_, _ = phpjson.Unmarshal(t.Links, &links) // unreadable links name none
	for _, link := range append(links.Compact, links.Full...) {
		if match := globalStylesLink.FindStringSubmatch(link.Href); match != nil {
			id, _ := strconv.ParseInt(match[1], 10, 64)
			return id
		}
	}
	return 0
}

// ThemeQuery filters themes.
type ThemeQuery struct {
	Status []Status `url:"status,omitempty"`

	// Extra holds further parameters, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

// ThemeService reads the installed themes. The API cannot install or switch them.
type ThemeService struct{ client rest.Doer }

// NewThemes returns the service for /wp/v2/themes.
func NewThemes(client rest.Doer) *ThemeService { return &ThemeService{client} }

// List returns all the themes that match q.
//
// https://developer.wordpress.org/rest-api/reference/themes/
func (s *ThemeService) List(ctx context.Context, q ThemeQuery, opts ...rest.Option) ([]Theme, error) {
	return service.List[Theme](ctx, s.client, themesRoute, q, opts)
}

// Active returns the theme in use. Unlike the others, anyone who can edit posts may read it.
func (s *ThemeService) Active(ctx context.Context, opts ...rest.Option) (*Theme, error) {
	themes, err := s.List(ctx, ThemeQuery{Status: []Status{StatusActive}}, service.RequireFields(opts, "status")...)
	if err != nil {
		return nil, err
	}
	for i := range themes {
		if themes[i].Status == StatusActive { // a cache may have ignored the filter
			return &themes[i], nil
		}
	}
	return nil, fmt.Errorf("wordpress: the active theme: %w", rest.ErrNotFound)
}

// Get returns the theme in the folder stylesheet, such as "twentytwentyfive" or "vendor/theme".
//
// https://developer.wordpress.org/rest-api/reference/themes/
func (s *ThemeService) Get(ctx context.Context, stylesheet string, opts ...rest.Option) (*Theme, error) {
	route, err := themePath(themesRoute, stylesheet)
	if err != nil {
		return nil, err
	}
	return rest.Send[Theme](ctx, s.client, rest.Request{Route: route}, opts...)
}

// themePath allows for themes that are one folder down. Any further slash is refused.
func themePath(route, stylesheet string) (string, error) {
	return rest.Path(route, strings.SplitN(stylesheet, "/", 2)...)
}
