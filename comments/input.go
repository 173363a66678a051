package comments

import "time"

// Input is a new comment or a change to one. A nil or zero field is left alone.
// A new comment needs Post and Content, and is the caller's own unless it names an author.
type Input struct {
	Post int64 `json:"post,omitzero"`
	// Parent is the comment to answer; new(int64(0)) moves a reply to the top level.
	Parent  *int64  `json:"parent,omitzero"`
	Content *string `json:"content,omitzero"`
	// Type is [TypeComment] or [TypeNote], and cannot be changed later.
	Type Type `json:"type,omitzero"`
	// Date overrides DateGMT. Either may be in any zone.
	Date    time.Time `json:"date,omitzero"`
	DateGMT time.Time `json:"date_gmt,omitzero"`

	AuthorName      *string `json:"author_name,omitzero"`
	AuthorEmail     *string `json:"author_email,omitzero"`
	AuthorURL       *string `json:"author_url,omitzero"`
	AuthorUserAgent string  `json:"author_user_agent,omitzero"`

	// These take the right to moderate comments.
	Status   Status `json:"status,omitzero"`
	Author   int64  `json:"author,omitzero"`
	AuthorIP string `json:"author_ip,omitzero"`

	// Meta and ACF take a map or a struct of your own, and change only the keys in it.
	Meta any `json:"meta,omitzero"`
	ACF  any `json:"acf,omitzero"`
	// Extra is sent beside the other fields.
	Extra map[string]any `json:"-"`
}
