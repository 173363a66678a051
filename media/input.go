package media

import (
	"strings"
	"time"

	"github.com/wordpress/wordpress/rest"
)

// Input describes an upload or changes an item. A nil or zero field is left alone.
type Input struct {
	// Title is taken from the image's own data or the file name if an upload has none.
	Title *string `json:"title,omitzero"`
	// AltText is plain text on one line: WordPress strips tags from it.
	AltText     *string `json:"alt_text,omitzero"`
	Caption     *string `json:"caption,omitzero"`
	Description *string `json:"description,omitzero"`
	Slug        *string `json:"slug,omitzero"`
	// Post attaches the item to a post; new(int64(0)) detaches it.
	Post   *int64 `json:"post,omitzero"`
	Author int64  `json:"author,omitzero"`
	// Status hides the item's page if it is private; publish is stored as inherit. The file stays public.
	Status rest.Status `json:"status,omitzero"`
	// Date overrides DateGMT. Either may be in any zone.
	Date    time.Time `json:"date,omitzero"`
	DateGMT time.Time `json:"date_gmt,omitzero"`
	// FeaturedMedia is the cover image of audio or video; new(int64(0)) removes it.
	FeaturedMedia *int64          `json:"featured_media,omitzero"`
	CommentStatus rest.Discussion `json:"comment_status,omitzero"`
	PingStatus    rest.Discussion `json:"ping_status,omitzero"`
	Template      *string         `json:"template,omitzero"`

	// GenerateSubSizes and ConvertFormat apply to uploads, from WordPress 7.1. When false,
	// the site makes no resized copies (see [Service.Sideload]), or keeps the file's format.
	GenerateSubSizes *bool `json:"generate_sub_sizes,omitzero"`
	ConvertFormat    *bool `json:"convert_format,omitzero"`

	// Meta and ACF take a map or a struct of your own, and change only the keys in it.
	Meta any `json:"meta,omitzero"`
	ACF  any `json:"acf,omitzero"`
	// Extra is sent beside the other fields.
	Extra map[string]any `json:"-"`
}

// forWire returns in as WordPress must be told it.
func (in Input) forWire() Input {
	if in.AltText != nil {
		// Alone among the fields, it loses a level of backslashes on its way to the database.
		in.AltText = new(strings.ReplaceAll(*in.AltText, `\`, `\\`))
	}
	if in.Status == rest.StatusInherit {
		in.Status = rest.StatusPublish // WordPress refuses the status that it reports
	}
	return in
}
