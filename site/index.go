package site

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/wordpress/wordpress/rest"
)

// Index is what a site says about itself at the root of its API.
type Index struct {
	// Name and Description are HTML-escaped.
	Name        string `json:"name"`
	Description string `json:"description"`
	// URL is where WordPress is installed, and Home is the address that visitors use.
	URL  string `json:"url"`
	Home string `json:"home"`
	// GMTOffset is how many hours the site's clock is ahead of UTC today.
	GMTOffset float64 `json:"gmt_offset"`
	// Timezone is an IANA name, or empty when the site has a fixed offset. See [Index.Location].
	Timezone string `json:"timezone_string"`

	// ShowOnFront and the two page ids are sent from WordPress 6.8.
	ShowOnFront  FrontPage `json:"show_on_front,omitzero"`
	PageOnFront  int64     `json:"page_on_front,omitzero"`
	PageForPosts int64     `json:"page_for_posts,omitzero"`

	// SiteLogo and SiteIcon are media ids, or 0.
	SiteLogo    int64  `json:"site_logo"`
	SiteIcon    int64  `json:"site_icon"`
	SiteIconURL string `json:"site_icon_url"`

	// The image settings are sent from WordPress 7.1, over HTTPS, to users who may upload.
	ImageSizes map[string]ImageSize `json:"image_sizes,omitzero"`
	// ImageSizeThreshold is the longest side, in pixels, that an upload keeps; 0 is no limit.
	ImageSizeThreshold int  `json:"image_size_threshold,omitzero"`
	ImageStripMeta     bool `json:"image_strip_meta,omitzero"`
	ImageMaxBitDepth   int  `json:"image_max_bit_depth,omitzero"`

	// Namespaces names the APIs on offer, such as "wp/v2" and "wc/v3".
	Namespaces     []string       `json:"namespaces"`
	Authentication Authentication `json:"authentication"`
	Routes         Routes         `json:"routes"`

	Links    json.RawMessage            `json:"_links,omitzero"`
	Embedded json.RawMessage            `json:"_embedded,omitzero"`
	Extra    map[string]json.RawMessage `json:"_extra,omitzero"`
}

// FrontPage says what a site's front page shows.
type FrontPage string

// The kinds of front page.
const (
	FrontPagePosts  FrontPage = "posts" // the latest posts
	FrontPageStatic FrontPage = "page"  // the page in PageOnFront
)

// ImageSize is a size in which the site keeps a copy of each image. A side of 0 is not limited.
type ImageSize struct {
	Width  int  `json:"width"`
	Height int  `json:"height"`
	Crop   Crop `json:"crop"`
}

// Crop says whether an image is cut to a size rather than fitted into it.
type Crop struct {
	Enabled bool
	// Anchor is the part that is kept, such as ["left", "top"]. Nil is the centre.
	Anchor []string
}

// MarshalJSON writes the anchor if there is one, and otherwise a boolean.
func (c Crop) MarshalJSON() ([]byte, error) { return encodeOrFlag(c.Anchor, c.Enabled) }

// UnmarshalJSON reads a boolean or an anchor.
func (c *Crop) UnmarshalJSON(data []byte) (err error) {
	c.Anchor, c.Enabled, err = decodeOrFlag[[]string](data)
	c.Enabled = c.Enabled || len(c.Anchor) > 0
	return err
}

// Authentication lists the ways of logging in that a site advertises. Most plugins advertise none.
type Authentication struct {
	// ApplicationPasswords is nil when they are turned off, as they are without HTTPS.
	ApplicationPasswords *ApplicationPasswords      `json:"application-passwords,omitzero"`
	Extra                map[string]json.RawMessage `json:"_extra,omitzero"`
}

// ApplicationPasswords advertises that a site accepts application passwords.
type ApplicationPasswords struct {
	Endpoints AuthEndpoints `json:"endpoints"`
}

// AuthEndpoints holds the addresses of a login scheme.
type AuthEndpoints struct {
	// Authorization is the page on which a user approves an application.
	Authorization string `json:"authorization"`
}

// HasNamespace reports whether the site offers a namespace such as "wc/v3".
func (i *Index) HasNamespace(namespace string) bool {
	return slices.Contains(i.Namespaces, strings.Trim(namespace, "/"))
}

// Location returns the site's time zone, for [rest.LocalTime.In]. It fails if the site names
// a zone that this machine lacks; importing time/tzdata supplies them all.
func (i *Index) Location() (*time.Location, error) {
	if i.Timezone == "" {
		return time.FixedZone(fmt.Sprintf("UTC%+g", i.GMTOffset), int(math.Round(i.GMTOffset*3600))), nil
	}
	zone, err := time.LoadLocation(i.Timezone)
	if err != nil {
		return nil, fmt.Errorf("wordpress: cannot load the site's time zone: %w", err)
	}
	return zone, nil
}

// Namespace is the index of one namespace.
type Namespace struct {
	Namespace string `json:"namespace"`
	Routes    Routes `json:"routes"`

	Links json.RawMessage            `json:"_links,omitzero"`
	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// IndexService reads the API's description of itself.
type IndexService struct{ client rest.Doer }

// NewIndexes returns the service for the API root and the namespace indexes.
func NewIndexes(client rest.Doer) *IndexService { return &IndexService{client: client} }

// IncludeSchemas makes [IndexService.Get] and [IndexService.Namespace] fill in each [Route.Schema],
// which makes the reply several times larger.
func IncludeSchemas() rest.Option { return rest.Param("context", "help") }

// Get returns the index at the API root. Its routes are most of its size,
// so name the other fields with [rest.Fields] when they are all you need.
//
// https://developer.wordpress.org/rest-api/using-the-rest-api/discovery/
func (s *IndexService) Get(ctx context.Context, opts ...rest.Option) (*Index, error) {
	return rest.Send[Index](ctx, s.client, rest.Request{Route: "/"}, opts...)
}

// Namespace returns the routes of one namespace, such as "wp/v2". One that the site lacks is [rest.ErrNoRoute].
func (s *IndexService) Namespace(ctx context.Context, namespace string, opts ...rest.Option) (*Namespace, error) {
	route, err := rest.Path("/", strings.Split(strings.Trim(namespace, "/"), "/")...)
	if err != nil {
		return nil, err
	}
	return rest.Send[Namespace](ctx, s.client, rest.Request{Route: route}, opts...)
}

// Describe returns the route that serves an escaped path such as "/wp/v2/posts/1", with its schema.
// A path that nothing serves is [rest.ErrNoRoute].
//
// https://developer.wordpress.org/rest-api/extending-the-rest-api/schema/
func (s *IndexService) Describe(ctx context.Context, path string, opts ...rest.Option) (*Route, error) {
	// A pointer, because WordPress answers [] with status 200 when no route matches.
	route, err := rest.Send[*Route](ctx, s.client, rest.Request{Method: http.MethodOptions, Route: path}, opts...)
	if err != nil {
		return nil, err
	}
	if *route == nil || len((*route).Endpoints) == 0 {
		return nil, fmt.Errorf("wordpress: OPTIONS %s: %w", path, rest.ErrNoRoute)
	}
	return *route, nil
}
