package users

import (
	"encoding/json"
	"log/slog"
	"net/url"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/rest"
)

// User is an account.
type User struct {
	ID int64 `json:"id"`
	// Name is the name shown to readers.
	Name string `json:"name"`
	Slug string `json:"slug"`
	// URL is the user's own website, and Link their archive page on this one.
	URL         string `json:"url"`
	Link        string `json:"link"`
	Description string `json:"description"`
	// AvatarURLs is keyed by width in pixels: "24", "48" and "96". It is empty if avatars are off.
	AvatarURLs map[string]string `json:"avatar_urls,omitzero"`
	Meta       rest.Meta         `json:"meta,omitzero"`
	ACF        rest.Meta         `json:"acf,omitzero"`

	// These are sent in the edit context only.
	Username       string    `json:"username,omitzero"`
	Email          string    `json:"email,omitzero"`
	FirstName      string    `json:"first_name,omitzero"`
	LastName       string    `json:"last_name,omitzero"`
	Nickname       string    `json:"nickname,omitzero"`
	Locale         string    `json:"locale,omitzero"`
	RegisteredDate rest.Time `json:"registered_date,omitzero"`
	Roles          []Role    `json:"roles,omitzero"`
	// Capabilities holds all that the user may do, and ExtraCapabilities the part that is
	// stored on the account instead of coming from a role.
	Capabilities      Capabilities `json:"capabilities,omitzero"`
	ExtraCapabilities Capabilities `json:"extra_capabilities,omitzero"`

	Links    json.RawMessage `json:"_links,omitzero"`
	Embedded json.RawMessage `json:"_embedded,omitzero"`
	// Extra holds the fields that plugins add.
	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// Field reads a member of Extra into v, accepting PHP's spellings. One that the reply lacks is [rest.ErrNotFound].
func (u *User) Field(name string, v any) error { return rest.Meta(u.Extra).Get(name, v) }

// Role names a set of capabilities. Plugins add their own.
type Role string

// The roles of WordPress core.
const (
	RoleAdministrator Role = "administrator"
	RoleEditor        Role = "editor"
	RoleAuthor        Role = "author"
	RoleContributor   Role = "contributor"
	RoleSubscriber    Role = "subscriber"
)

// Capabilities tells by name, such as "upload_files", what a user may do.
type Capabilities map[string]bool

// UnmarshalJSON reads each value as WordPress does when it checks a capability: plugins
// store numbers, words and lists here, and all that PHP does not call empty grants it.
func (c *Capabilities) UnmarshalJSON(data []byte) error {
	var stored map[string]any
	if _, err := phpjson.Unmarshal(data, &stored); err != nil {
		return err
	}
	*c = make(Capabilities, len(stored))
	for name, value := range stored {
		if list, isList := value.([]any); isList {
			(*c)[name] = len(list) > 0
		} else {
			(*c)[name] = value != nil && value != false && value != 0.0 && value != "" && value != "0"
		}
	}
	return nil
}

// Input is a new user or a change to one. A nil or zero field is left alone.
// A new user needs Username, Email and Password. Neither fmt nor slog shows the password.
type Input struct {
	// Username cannot be changed later.
	Username *string `json:"username,omitzero"`
	Email    *string `json:"email,omitzero"`
	// Password is the login password. WordPress refuses one with a backslash.
	Password    *string `json:"password,omitzero"`
	Name        *string `json:"name,omitzero"`
	FirstName   *string `json:"first_name,omitzero"`
	LastName    *string `json:"last_name,omitzero"`
	Nickname    *string `json:"nickname,omitzero"`
	Slug        *string `json:"slug,omitzero"`
	URL         *string `json:"url,omitzero"`
	Description *string `json:"description,omitzero"`
	// Locale must be installed on the site. new("") selects the site's own.
	Locale *string `json:"locale,omitzero"`
	// Roles replaces all of the user's roles; an empty list leaves them with none.
	Roles []Role `json:"roles,omitzero"`
	// Meta and ACF take a map or a struct of your own, and change only the keys in it.
	Meta any `json:"meta,omitzero"`
	ACF  any `json:"acf,omitzero"`
	// Extra is sent beside the other fields.
	Extra map[string]any `json:"-"`
}

// LogValue hides the password from handlers that log a struct as JSON.
func (in Input) LogValue() slog.Value {
	type withoutMethods Input
	if in.Password != nil {
		in.Password = new(redacted)
	}
	return slog.AnyValue(withoutMethods(in))
}

// Query selects users. The zero Query is the first ten, by name.
type Query struct {
	Context rest.Context `url:"context,omitempty"`
	Page    int          `url:"page,omitempty"`
	PerPage int          `url:"per_page,omitempty"` // 100 at most
	Offset  int          `url:"offset,omitempty"`
	Order   rest.Order   `url:"order,omitempty"`
	OrderBy OrderBy      `url:"orderby,omitempty"`

	Search string `url:"search,omitempty"`
	// SearchColumns narrows Search, from WordPress 6.8.
	SearchColumns []SearchColumn `url:"search_columns,omitempty"`
	Include       []int64        `url:"include,comma,omitempty"`
	Exclude       []int64        `url:"exclude,comma,omitempty"`
	Slug          []string       `url:"slug,omitempty"`
	// Roles and Capabilities match users with any of those named, and need the right to list users.
	Roles        []Role   `url:"roles,omitempty"`
	Capabilities []string `url:"capabilities,omitempty"`
	Who          Who      `url:"who,omitempty"`
	// HasPublishedPosts matches users who have published anything, and
	// PublishedIn, which overrides it, those who have published one of the named post types.
	HasPublishedPosts bool     `url:"has_published_posts,omitempty"`
	PublishedIn       []string `url:"has_published_posts,omitempty"`

	// Extra holds the parameters that plugins add.
	Extra url.Values `url:"-"`
}

// settled leaves one value for the parameter that is either a boolean or a list.
func (q Query) settled() Query {
	q.HasPublishedPosts = q.HasPublishedPosts && len(q.PublishedIn) == 0
	return q
}

// OrderBy is what users are sorted by.
type OrderBy string

// The sort keys. Email and registration date need the right to list users.
const (
	OrderByID             OrderBy = "id"
	OrderByName           OrderBy = "name"
	OrderBySlug           OrderBy = "slug"
	OrderByEmail          OrderBy = "email"
	OrderByURL            OrderBy = "url"
	OrderByRegisteredDate OrderBy = "registered_date"
	OrderByInclude        OrderBy = "include"       // the order of Query.Include
	OrderByIncludeSlugs   OrderBy = "include_slugs" // the order of Query.Slug
)

// SearchColumn is a field that a search looks in.
type SearchColumn string

// The fields that can be searched.
const (
	SearchID       SearchColumn = "id"
	SearchName     SearchColumn = "name"
	SearchUsername SearchColumn = "username"
	SearchSlug     SearchColumn = "slug"
	SearchEmail    SearchColumn = "email"
)

// Who is a group of users.
type Who string

// WhoAuthors is everyone who may write posts. Asking for it takes only the right to edit posts.
const WhoAuthors Who = "authors"
