package posts

import (
	"time"

	"github.com/wordpress/wordpress/rest"
)

// Input is the body of a write. A zero field is left alone; a pointer to a zero value, or an
// empty slice that is not nil, clears. What the site does not keep is a [*rest.NotKeptError].
type Input struct {
	Title   *string `json:"title,omitzero"`
	Content *string `json:"content,omitzero"`
	Excerpt *string `json:"excerpt,omitzero"`
	// Slug is made from the title by default. WordPress rewrites one that is taken.
	Slug *string `json:"slug,omitzero"`
	// Status is StatusDraft for a new post by default.
	Status Status `json:"status,omitzero"`
	// Date is when to publish, in any zone. A future one turns StatusPublish into StatusFuture.
	Date time.Time `json:"date,omitzero"`
	// DateGMT means the same as Date, which wins if both are set.
	DateGMT time.Time `json:"date_gmt,omitzero"`
	// Password hides the content from visitors who lack it. A sticky post cannot have one.
	Password *string `json:"password,omitzero"`

	// Author is the caller for a new post by default.
	Author int64 `json:"author,omitzero"`
	// FeaturedMedia is the id of an image.
	FeaturedMedia *int64          `json:"featured_media,omitzero"`
	CommentStatus rest.Discussion `json:"comment_status,omitzero"`
	PingStatus    rest.Discussion `json:"ping_status,omitzero"`
	Template      *string         `json:"template,omitzero"`

	Format Format `json:"format,omitzero"`
	Sticky *bool  `json:"sticky,omitzero"`
	// Categories, Tags and PatternCategories each replace the whole list.
	Categories        []int64 `json:"categories,omitzero"`
	Tags              []int64 `json:"tags,omitzero"`
	PatternCategories []int64 `json:"wp_pattern_category,omitzero"`

	Parent    *int64 `json:"parent,omitzero"`
	MenuOrder *int   `json:"menu_order,omitzero"`

	// Meta is a struct or map of registered meta. Keys that it omits are left alone, and null deletes one.
	Meta any `json:"meta,omitzero"`
	// ACF is the same for the fields of Advanced Custom Fields. See [BlanksAsNull].
	ACF any `json:"acf,omitzero"`
	// Extra holds custom taxonomies and the fields of plugins. It is sent beside the
	// other fields, and replaces those of the same name. A nil value sends null.
	Extra map[string]any `json:"-"`
}
