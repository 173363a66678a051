package site

import (
	"cmp"
	"context"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/url"
	"strconv"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

const (
	embedRoute = "/oembed/1.0/embed"
	proxyRoute = "/oembed/1.0/proxy"
)

// OEmbedType is the kind of an [OEmbed].
type OEmbedType string

// The kinds that oEmbed defines.
const (
	OEmbedRich  OEmbedType = "rich"
	OEmbedVideo OEmbedType = "video"
	OEmbedPhoto OEmbedType = "photo"
	OEmbedLink  OEmbedType = "link"
)

// OEmbed says how to show a URL inside another page, in the format of https://oembed.com.
type OEmbed struct {
	Type    OEmbedType `json:"type"`
	Version string     `json:"version"`
	Title   string     `json:"title"`
	// HTML is the provider's markup, which may hold scripts.
	HTML string `json:"html"`
	// URL is the image, for [OEmbedPhoto].
	URL    string `json:"url,omitzero"`
	Width  Length `json:"width"`
	Height Length `json:"height"`

	AuthorName   string `json:"author_name"`
	AuthorURL    string `json:"author_url"`
	ProviderName string `json:"provider_name"`
	ProviderURL  string `json:"provider_url"`

	ThumbnailURL    string `json:"thumbnail_url,omitzero"`
	ThumbnailWidth  Length `json:"thumbnail_width,omitzero"`
	ThumbnailHeight Length `json:"thumbnail_height,omitzero"`

	// CacheAge is for how many seconds the provider suggests keeping the reply.
	CacheAge int64 `json:"cache_age,omitzero"`
	// Scripts lists what HTML needs loaded, when WordPress itself made it for an audio or video file.
	Scripts []string `json:"scripts,omitzero"`

	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// Length is a width or height: usually a number of pixels, but providers also send values such as "100%".
type Length string

// Pixels returns the length, or 0 if it is not a whole number.
func (l Length) Pixels() int {
	n, err := strconv.Atoi(string(l))
	if err != nil {
		return 0
	}
	return n
}

// OEmbedQuery names one of the site's own public posts.
type OEmbedQuery struct {
	URL string `url:"url"`
	// MaxWidth is in pixels. WordPress keeps it between 200 and 600.
	MaxWidth int `url:"maxwidth,omitempty"`

	// Extra holds further parameters, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

// OEmbedProxyQuery names a URL anywhere.
type OEmbedProxyQuery struct {
	URL string `url:"url"`
	// MaxWidth and MaxHeight are in pixels.
	MaxWidth  int `url:"maxwidth,omitempty"`
	MaxHeight int `url:"maxheight,omitempty"`
	// Discover, when false, keeps WordPress from fetching the URL to look for a provider that it does not know.
	Discover *bool `url:"discover,omitempty"`

	// Extra holds further parameters, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

// OEmbedService turns URLs into embeddable HTML. A URL that cannot be embedded is [rest.ErrNotFound].
type OEmbedService struct{ client rest.Doer }

// NewOEmbed returns the service for /oembed/1.0.
func NewOEmbed(client rest.Doer) *OEmbedService { return &OEmbedService{client: client} }

// Get returns the embed of one of the site's posts.
func (s *OEmbedService) Get(ctx context.Context, q OEmbedQuery, opts ...rest.Option) (*OEmbed, error) {
	return service.One[OEmbed](ctx, s.client, embedRoute, q, opts)
}

// GetXML is [OEmbedService.Get] in oEmbed's XML format, to pass on to a consumer that asks for it.
func (s *OEmbedService) GetXML(ctx context.Context, q OEmbedQuery, opts ...rest.Option) ([]byte, error) {
	query, err := rest.EncodeQuery(q)
	if err != nil {
		return nil, err
	}
	query.Set("format", "xml")
	resp, err := s.client.Do(ctx, (&rest.Request{Route: embedRoute, Query: query}).With(opts...))
	if err != nil {
		return nil, err
	}
	// Refusals come as XML too, unless something turned the request away before the route ran.
	var document struct {
		XMLName xml.Name `xml:"oembed"`
		Code    string   `xml:"code"`
		Message string   `xml:"message"`
	}
	if err := xml.Unmarshal(resp.Body, &document); err != nil {
		return nil, cmp.Or(resp.Err(), fmt.Errorf("wordpress: GET %s: the reply is not oEmbed's XML: %w", embedRoute, err))
	}
	if document.Code != "" {
		return nil, &rest.Error{StatusCode: resp.StatusCode, Code: document.Code, Message: document.Message, Response: resp}
	}
	return resp.Body, nil
}

// Proxy has the site ask the URL's provider, as its editor does. It takes a user who may write posts.
func (s *OEmbedService) Proxy(ctx context.Context, q OEmbedProxyQuery, opts ...rest.Option) (*OEmbed, error) {
	return service.One[OEmbed](ctx, s.client, proxyRoute, q, opts)
}
