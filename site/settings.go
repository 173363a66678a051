package site

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/wordpress/wordpress/rest"
)

const settingsRoute = "/wp/v2/settings"

// Settings are the options of a site that the API exposes.
type Settings struct {
	// Title and Description, the tagline, are HTML-escaped.
	Title       string `json:"title"`
	Description string `json:"description"`
	// URL is where WordPress is installed, and Email is the administrator's. Sites in a network have neither.
	URL   string `json:"url"`
	Email string `json:"email"`

	// Timezone is an IANA name, or empty when the site has a fixed offset. See [Index.Location].
	Timezone string `json:"timezone"`
	// DateFormat and TimeFormat are in PHP's notation, such as "F j, Y".
	DateFormat  string       `json:"date_format"`
	TimeFormat  string       `json:"time_format"`
	StartOfWeek time.Weekday `json:"start_of_week"`
	// Language is a locale such as "en_US".
	Language string `json:"language"`

	// UseSmilies turns text such as :-) into emoji.
	UseSmilies      bool  `json:"use_smilies"`
	DefaultCategory int64 `json:"default_category"`
	// DefaultPostFormat is a format such as "aside", or "0" for the standard one.
	DefaultPostFormat string `json:"default_post_format"`

	PostsPerPage int       `json:"posts_per_page"`
	ShowOnFront  FrontPage `json:"show_on_front"`
	// PageOnFront and PageForPosts are page ids, used with [FrontPageStatic].
	PageOnFront  int64 `json:"page_on_front"`
	PageForPosts int64 `json:"page_for_posts"`

	DefaultPingStatus    rest.Discussion `json:"default_ping_status"`
	DefaultCommentStatus rest.Discussion `json:"default_comment_status"`

	// SiteLogo and SiteIcon are media ids, or 0.
	SiteLogo int64 `json:"site_logo"`
	SiteIcon int64 `json:"site_icon"`

	// Extra holds the settings that plugins register.
	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// SettingsInput names the settings to change. A nil or empty field is left alone.
type SettingsInput struct {
	Title       *string `json:"title,omitzero"`
	Description *string `json:"description,omitzero"`
	// URL moves the site's admin pages and files: a wrong one locks everybody out.
	URL   *string `json:"url,omitzero"`
	Email *string `json:"email,omitzero"`

	Timezone    *string       `json:"timezone,omitzero"`
	DateFormat  *string       `json:"date_format,omitzero"`
	TimeFormat  *string       `json:"time_format,omitzero"`
	StartOfWeek *time.Weekday `json:"start_of_week,omitzero"`
	// Language must be installed on the site already.
	Language *string `json:"language,omitzero"`

	UseSmilies        *bool   `json:"use_smilies,omitzero"`
	DefaultCategory   *int64  `json:"default_category,omitzero"`
	DefaultPostFormat *string `json:"default_post_format,omitzero"`

	PostsPerPage *int      `json:"posts_per_page,omitzero"`
	ShowOnFront  FrontPage `json:"show_on_front,omitzero"`
	PageOnFront  *int64    `json:"page_on_front,omitzero"`
	PageForPosts *int64    `json:"page_for_posts,omitzero"`

	DefaultPingStatus    rest.Discussion `json:"default_ping_status,omitzero"`
	DefaultCommentStatus rest.Discussion `json:"default_comment_status,omitzero"`

	// SiteLogo and SiteIcon are removed by 0.
	SiteLogo *int64 `json:"site_logo,omitzero"`
	SiteIcon *int64 `json:"site_icon,omitzero"`

	// Extra sets the settings that plugins register. A nil value resets a setting to its default.
	Extra map[string]any `json:"-"`
}

// SettingsService reads and changes a site's settings, which takes an administrator.
type SettingsService struct{ client rest.Doer }

// NewSettings returns the service for /wp/v2/settings.
func NewSettings(client rest.Doer) *SettingsService { return &SettingsService{client: client} }

// Get returns the settings.
//
// https://developer.wordpress.org/rest-api/reference/settings/#retrieve-a-site-setting
func (s *SettingsService) Get(ctx context.Context, opts ...rest.Option) (*Settings, error) {
	return rest.Send[Settings](ctx, s.client, rest.Request{Route: settingsRoute}, opts...)
}

// Update changes the settings that in sets, and returns them all. WordPress answers some values that
// it does not take, such as an unknown time zone, by keeping the old one, so look at the result.
//
// https://developer.wordpress.org/rest-api/reference/settings/#update-a-site-setting
func (s *SettingsService) Update(ctx context.Context, in SettingsInput, opts ...rest.Option) (*Settings, error) {
	return rest.Send[Settings](ctx, s.client, rest.Request{Method: http.MethodPut, Route: settingsRoute, Body: in}, opts...)
}
