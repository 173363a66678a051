package media

import (
	"encoding/json"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/users"
)

// Item is a file in the media library, which WordPress also calls an attachment.
type Item struct {
	ID   int64  `json:"id"`
	Slug string `json:"slug"`
	// Type is "attachment".
	Type string `json:"type"`
	// Status is usually [rest.StatusInherit]: the item is as public as the post that it is attached to.
	Status rest.Status   `json:"status"`
	GUID   rest.Rendered `json:"guid"`
	// Link is the item's page, and SourceURL the file itself.
	Link      string `json:"link"`
	SourceURL string `json:"source_url"`

	Title       rest.Rendered `json:"title"`
	Caption     rest.Rendered `json:"caption"`
	Description rest.Rendered `json:"description"`
	AltText     string        `json:"alt_text"`

	Date        rest.LocalTime `json:"date"`
	DateGMT     rest.Time      `json:"date_gmt"`
	Modified    rest.LocalTime `json:"modified"`
	ModifiedGMT rest.Time      `json:"modified_gmt"`

	Author int64 `json:"author"`
	// Post is the post that the item is attached to, or 0.
	Post int64 `json:"post"`
	// FeaturedMedia is the cover image of audio or video.
	FeaturedMedia int64           `json:"featured_media"`
	CommentStatus rest.Discussion `json:"comment_status"`
	PingStatus    rest.Discussion `json:"ping_status"`
	Template      string          `json:"template"`
	ClassList     []string        `json:"class_list,omitzero"`

	// MediaType is [TypeImage] or [TypeFile].
	MediaType    Type    `json:"media_type"`
	MIMEType     string  `json:"mime_type"`
	MediaDetails Details `json:"media_details"`
	// Filename and Filesize, in bytes, are sent from WordPress 7.1.
	Filename string `json:"filename,omitzero"`
	Filesize int64  `json:"filesize,omitzero"`

	// These are sent in the edit context only.
	PermalinkTemplate string `json:"permalink_template,omitzero"`
	GeneratedSlug     string `json:"generated_slug,omitzero"`
	// MissingImageSizes names the sizes that [Service.PostProcess] has yet to make.
	MissingImageSizes []string `json:"missing_image_sizes,omitzero"`

	// These tell a client that makes sizes itself how the site would. They are
	// sent for images, in the edit context, from WordPress 7.1.
	EXIFOrientation int          `json:"exif_orientation,omitzero"`
	ImageQuality    ImageQuality `json:"image_quality,omitzero"`
	// ImageOutputFormat is the MIME type to convert to, or "" to keep the format.
	ImageOutputFormat    string `json:"image_output_format,omitzero"`
	ImageSaveProgressive bool   `json:"image_save_progressive,omitzero"`

	Meta     rest.Meta       `json:"meta,omitzero"`
	ACF      rest.Meta       `json:"acf,omitzero"`
	Links    json.RawMessage `json:"_links,omitzero"`
	Embedded json.RawMessage `json:"_embedded,omitzero"`
	// Extra holds the fields that plugins add.
	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// SizeURL returns the address of the named size, such as "thumbnail". If there is no
// such size, as when the image is smaller than that already, it returns SourceURL.
func (i *Item) SizeURL(name string) string {
	if size := i.MediaDetails.Sizes[name]; size.SourceURL != "" {
		return size.SourceURL
	}
	return i.SourceURL
}

// Field reads a member of Extra into v, accepting PHP's spellings. One that the reply lacks is [rest.ErrNotFound].
func (i *Item) Field(name string, v any) error { return rest.Meta(i.Extra).Get(name, v) }

// EmbedAuthor is the relation to name in [rest.Embed] for [Item.EmbeddedAuthor].
const EmbedAuthor = "author"

// EmbeddedAuthor returns the uploader that [rest.Embed] included. The error is
// [rest.ErrNotFound] if the caller may not see them, or they were not asked for.
func (i *Item) EmbeddedAuthor() (*users.User, error) {
	return service.Embedded[users.User](i.Embedded, EmbedAuthor)
}

// Type is a broad kind of file.
type Type string

// An [Item] is an image or a file. A [Query] takes every type but TypeFile.
const (
	TypeImage       Type = "image"
	TypeFile        Type = "file"
	TypeVideo       Type = "video"
	TypeAudio       Type = "audio"
	TypeText        Type = "text"
	TypeApplication Type = "application"
)

// Details is what WordPress found out about a file. Which fields are set depends on its kind.
type Details struct {
	// File is the path below the uploads folder.
	File     string `json:"file,omitzero"`
	Filesize int64  `json:"filesize,omitzero"`
	Width    int    `json:"width,omitzero"`
	Height   int    `json:"height,omitzero"`
	// Sizes holds the resized copies of an image, or the previews of a PDF, by name.
	Sizes     map[string]Size `json:"sizes,omitzero"`
	ImageMeta ImageMeta       `json:"image_meta,omitzero"`
	// OriginalImage names the uploaded file, in File's folder, if WordPress scaled or turned it.
	OriginalImage string `json:"original_image,omitzero"`
	// ParentImage is the image that [Service.Edit] made this one from.
	ParentImage ParentImage `json:"parent_image,omitzero"`

	// Length is the playing time of audio or video in seconds, and LengthFormatted the same as "3:07".
	Length          float64 `json:"length,omitzero"`
	LengthFormatted string  `json:"length_formatted,omitzero"`

	// Extra holds the rest, such as codecs, ID3 tags and what plugins add.
	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// Size is one resized copy of an image.
type Size struct {
	File      string `json:"file"`
	Width     int    `json:"width"`
	Height    int    `json:"height"`
	Filesize  int64  `json:"filesize,omitzero"`
	MIMEType  string `json:"mime_type"`
	SourceURL string `json:"source_url"`
	// Extra holds the fields that plugins add.
	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// ImageMeta is what WordPress read from an image's EXIF and IPTC data.
type ImageMeta struct {
	Title     string   `json:"title,omitzero"`
	Caption   string   `json:"caption,omitzero"`
	Alt       string   `json:"alt,omitzero"`
	Credit    string   `json:"credit,omitzero"`
	Copyright string   `json:"copyright,omitzero"`
	Keywords  []string `json:"keywords,omitzero"`
	Camera    string   `json:"camera,omitzero"`
	// CreatedTimestamp is the camera's clock, counted like Unix time.
	CreatedTimestamp int64   `json:"created_timestamp,omitzero"`
	Aperture         float64 `json:"aperture,omitzero"`      // f-number
	FocalLength      float64 `json:"focal_length,omitzero"`  // millimetres
	ShutterSpeed     float64 `json:"shutter_speed,omitzero"` // seconds
	ISO              int     `json:"iso,omitzero"`
	Orientation      int     `json:"orientation,omitzero"` // EXIF's 1 to 8
	// Extra holds the fields that plugins add.
	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// ParentImage is the source of an edited image.
type ParentImage struct {
	AttachmentID int64  `json:"attachment_id"`
	File         string `json:"file"`
}

// ImageQuality is the compression quality that the site saves an image with, from 1 to 100.
type ImageQuality struct {
	Default int `json:"default"`
	// Sizes holds the sizes that depart from Default.
	Sizes map[string]int `json:"sizes,omitzero"`
}
