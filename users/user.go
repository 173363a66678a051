package users

import (
	"encoding/json"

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
