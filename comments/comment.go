package comments

import (
	"encoding/json"
	"net/url"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/users"
)

// Comment is a comment, a pingback or a note.
type Comment struct {
	ID   int64 `json:"id"`
	Post int64 `json:"post"`
	// Parent is the comment that this one answers, or 0.
	Parent  int64          `json:"parent"`
	Type    Type           `json:"type"`
	Status  Status         `json:"status"`
	Content rest.Rendered  `json:"content"`
	Link    string         `json:"link"`
	Date    rest.LocalTime `json:"date"`
	DateGMT rest.Time      `json:"date_gmt"`

	// Author is the writer's user id, or 0 for a visitor.
	Author     int64  `json:"author"`
	AuthorName string `json:"author_name"`
	AuthorURL  string `json:"author_url"`
	// AuthorAvatarURLs is keyed by width in pixels: "24", "48" and "96". It is empty if avatars are off.
	AuthorAvatarURLs map[string]string `json:"author_avatar_urls,omitzero"`

	// These are sent in the edit context only.
	AuthorEmail     string `json:"author_email,omitzero"`
	AuthorIP        string `json:"author_ip,omitzero"`
	AuthorUserAgent string `json:"author_user_agent,omitzero"`

	Meta     rest.Meta       `json:"meta,omitzero"`
	ACF      rest.Meta       `json:"acf,omitzero"`
	Links    json.RawMessage `json:"_links,omitzero"`
	Embedded json.RawMessage `json:"_embedded,omitzero"`
	// Extra holds the fields that plugins add.
	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// Field reads a member of Extra into v, accepting PHP's spellings. One that the reply lacks is [rest.ErrNotFound].
func (c *Comment) Field(name string, v any) error { return rest.Meta(c.Extra).Get(name, v) }

// The relations to name in [rest.Embed].
const (
	EmbedAuthor = "author"
	EmbedParent = "in-reply-to"
)

// EmbeddedAuthor returns the writer's account that [rest.Embed] included. The error is [rest.ErrNotFound]
// for a visitor's comment, and if the caller may not see the account or it was not asked for.
func (c *Comment) EmbeddedAuthor() (*users.User, error) {
	return service.Embedded[users.User](c.Embedded, EmbedAuthor)
}

// EmbeddedParent returns the comment that this one answers, on the terms of [Comment.EmbeddedAuthor].
func (c *Comment) EmbeddedParent() (*Comment, error) {
	return service.Embedded[Comment](c.Embedded, EmbedParent)
}

// Status is where a comment stands in moderation. The same values serve to read, write and filter.
type Status string

// The statuses that a comment can have.
const (
	StatusApproved Status = "approved"
	StatusHold     Status = "hold" // awaiting moderation
	StatusSpam     Status = "spam"
	StatusTrash    Status = "trash"
)

// Statuses for a [Query] only.
const (
	StatusAll Status = "all" // approved or on hold
	StatusAny Status = "any" // spam and trash too
)

// Statuses for an [Input] only. Each gives a comment back the status that it had before.
const (
	StatusUnspam  Status = "unspam"
	StatusUntrash Status = "untrash"
)

// EncodeValues spells the status as a filter. WordPress reports "approved", but finds nothing under that name.
func (s Status) EncodeValues(key string, query *url.Values) error {
	if s == StatusApproved {
		s = "approve"
	}
	query.Set(key, string(s))
	return nil
}

// Type is a kind of comment. Plugins add their own, such as "review".
type Type string

// The types of WordPress core.
const (
	TypeComment   Type = "comment"
	TypePingback  Type = "pingback"
	TypeTrackback Type = "trackback"
	TypeNote      Type = "note" // an editor's remark on a block, from WordPress 6.9
	TypeAll       Type = "all"  // in a Query only
)
