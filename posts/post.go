package posts

import (
	"encoding/json"

	"github.com/wordpress/wordpress/rest"
)

// Post is a post, a page or an item of a custom type. Fields that its type does not support, or
// that the request left out, are zero. Embed it in a struct to add a plugin's fields.
type Post struct {
	ID int64 `json:"id"`
	// Date is when the post was or will be published, on the site's clock. DateGMT is the instant.
	Date    rest.LocalTime `json:"date"`
	DateGMT rest.Time      `json:"date_gmt"`
	// Modified is the last edit, on the site's clock. It starts as Date, even if that is in the future.
	Modified    rest.LocalTime `json:"modified"`
	ModifiedGMT rest.Time      `json:"modified_gmt"`
	// GUID identifies the post in feeds. It looks like an address, but Link is the one to visit.
	GUID rest.Rendered `json:"guid"`
	Link string        `json:"link"`
	// Slug is percent-encoded, and can be empty until the post is published.
	Slug   string `json:"slug"`
	Status Status `json:"status"`
	// Type is the registered name, such as "post" or "page".
	Type string `json:"type"`

	Title   rest.Rendered `json:"title"`
	Content rest.Rendered `json:"content"`
	Excerpt rest.Rendered `json:"excerpt"`

	Author int64 `json:"author"`
	// FeaturedMedia is the id of the featured image, or 0.
	FeaturedMedia int64           `json:"featured_media"`
	CommentStatus rest.Discussion `json:"comment_status"`
	PingStatus    rest.Discussion `json:"ping_status"`
	// Template names the theme's template for this post. Empty is the default one.
	Template string `json:"template"`
	// ClassList holds the CSS classes that a theme would put on the post's element.
	ClassList []string `json:"class_list,omitzero"`

	// Format, Sticky, Categories and Tags are for posts.
	Format     Format  `json:"format,omitzero"`
	Sticky     bool    `json:"sticky"`
	Categories []int64 `json:"categories,omitzero"`
	Tags       []int64 `json:"tags,omitzero"`

	// Parent and MenuOrder are for pages and other types with levels.
	Parent    int64 `json:"parent"`
	MenuOrder int   `json:"menu_order"`

	// Password is what visitors must enter to read the post. Like the next two, it needs [rest.Edit].
	Password string `json:"password,omitzero"`
	// PermalinkTemplate is Link with a placeholder where the slug goes.
	PermalinkTemplate string `json:"permalink_template,omitzero"`
	// GeneratedSlug is the slug that WordPress would give the post.
	GeneratedSlug string `json:"generated_slug,omitzero"`

	// Meta holds the meta that is registered for the REST API.
	Meta rest.Meta `json:"meta,omitzero"`
	// ACF holds the fields of Advanced Custom Fields.
	ACF rest.Meta `json:"acf,omitzero"`

	Links json.RawMessage `json:"_links,omitzero"`
	// Embedded is filled by [rest.Embed], and read by the methods named Embedded….
	Embedded json.RawMessage `json:"_embedded,omitzero"`
	// Extra holds the members that no field took, such as custom taxonomies. See [Post.Field].
	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// Field reads a member of Extra into v, accepting PHP's spellings. One that the reply lacks is [rest.ErrNotFound].
func (p *Post) Field(name string, v any) error { return rest.Meta(p.Extra).Get(name, v) }

// Block is a reusable block, which the editor calls a pattern.
// Its title and content are never rendered: read their Raw.
type Block struct {
	Post
	PatternCategories []int64 `json:"wp_pattern_category,omitzero"`
	// SyncStatus is written as the meta key wp_pattern_sync_status.
	SyncStatus SyncStatus `json:"wp_pattern_sync_status"`
}

// SyncStatus says whether the posts that use a block follow its changes.
type SyncStatus string

// The sync statuses.
const (
	SyncFull    SyncStatus = ""
	SyncPartial SyncStatus = "partial"
	SyncNone    SyncStatus = "unsynced"
)

// Status is a post's place in the publishing workflow. Plugins add their own.
type Status = rest.Status

// The statuses of WordPress core.
const (
	StatusPublish   = rest.StatusPublish
	StatusFuture    = rest.StatusFuture
	StatusDraft     = rest.StatusDraft
	StatusPending   = rest.StatusPending
	StatusPrivate   = rest.StatusPrivate
	StatusTrash     = rest.StatusTrash // not for an Input: use Service.Trash
	StatusAutoDraft = rest.StatusAutoDraft
	StatusAny       = rest.StatusAny // in queries only; it leaves out the trash
)

// Format tells the theme what kind of content a post holds.
type Format string

// The post formats.
const (
	FormatStandard Format = "standard"
	FormatAside    Format = "aside"
	FormatAudio    Format = "audio"
	FormatChat     Format = "chat"
	FormatGallery  Format = "gallery"
	FormatImage    Format = "image"
	FormatLink     Format = "link"
	FormatQuote    Format = "quote"
	FormatStatus   Format = "status"
	FormatVideo    Format = "video"
)
