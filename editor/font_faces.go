package editor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// FontFace is one weight and style of a font family.
type FontFace struct {
	ID int64 `json:"id"`
	// Parent is the family's id.
	Parent           int64            `json:"parent"`
	ThemeJSONVersion int              `json:"theme_json_version"`
	Settings         FontFaceSettings `json:"font_face_settings"`

	Links    json.RawMessage            `json:"_links,omitzero"`
	Embedded json.RawMessage            `json:"_embedded,omitzero"`
	Extra    map[string]json.RawMessage `json:"_extra,omitzero"`
}

// FontFaceSettings are the descriptors of a CSS @font-face rule.
type FontFaceSettings struct {
	// FontFamily is required.
	FontFamily string `json:"fontFamily,omitzero"`
	// Src holds the addresses of the font files.
	Src       Strings `json:"src,omitzero"`
	FontStyle string  `json:"fontStyle,omitzero"`
	// FontWeight is a weight such as "400", or a range such as "100 900".
	FontWeight            string      `json:"fontWeight,omitzero"`
	FontDisplay           FontDisplay `json:"fontDisplay,omitzero"`
	FontStretch           string      `json:"fontStretch,omitzero"`
	FontVariant           string      `json:"fontVariant,omitzero"`
	FontFeatureSettings   string      `json:"fontFeatureSettings,omitzero"`
	FontVariationSettings string      `json:"fontVariationSettings,omitzero"`
	AscentOverride        string      `json:"ascentOverride,omitzero"`
	DescentOverride       string      `json:"descentOverride,omitzero"`
	LineGapOverride       string      `json:"lineGapOverride,omitzero"`
	SizeAdjust            string      `json:"sizeAdjust,omitzero"`
	UnicodeRange          string      `json:"unicodeRange,omitzero"`
	// Preview is the address of a sample image.
	Preview string `json:"preview,omitzero"`
}

// FontDisplay says what a browser shows while a font loads.
type FontDisplay string

// The values of CSS's font-display.
const (
	FontDisplayAuto     FontDisplay = "auto"
	FontDisplayBlock    FontDisplay = "block"
	FontDisplayFallback FontDisplay = "fallback"
	FontDisplaySwap     FontDisplay = "swap"
	FontDisplayOptional FontDisplay = "optional"
)

// FontFaceInput is the body of a new font face.
type FontFaceInput struct {
	// ThemeJSONVersion is the format of Settings. Zero means the site's latest.
	ThemeJSONVersion int              `json:"theme_json_version,omitzero"`
	Settings         FontFaceSettings `json:"font_face_settings"`

	// Extra is sent beside the other fields, and replaces those of the same name.
	Extra map[string]any `json:"-"`
}

// FontFaceQuery filters a family's faces.
type FontFaceQuery struct {
	Context rest.Context `url:"context,omitempty"`
	Page    int          `url:"page,omitempty"`
	PerPage int          `url:"per_page,omitempty"`
	Offset  int          `url:"offset,omitempty"`
	Include []int64      `url:"include,omitempty,comma"`
	Exclude []int64      `url:"exclude,omitempty,comma"`
	Order   rest.Order   `url:"order,omitempty"`
	// OrderBy is [posts.OrderByID], the default, or [posts.OrderByInclude].
	OrderBy posts.OrderBy `url:"orderby,omitempty"`
	// SearchSemantics is accepted, but has no effect because fonts cannot be searched.
	SearchSemantics posts.SearchSemantics `url:"search_semantics,omitempty"`

	// Extra holds further parameters, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

// FontFaceService is the faces of one font family. A face cannot be changed: delete it and add another.
type FontFaceService struct {
	client rest.Doer
	items  *rest.Collection[FontFace, FontFaceQuery, FontFaceInput]
}

// Faces returns the service for the faces of one family.
func (s *FontFamilyService) Faces(id int64) *FontFaceService {
	route := fmt.Sprintf("%s/%d/font-faces", fontFamiliesRoute, id)
	return &FontFaceService{s.client, rest.NewCollection[FontFace, FontFaceQuery, FontFaceInput](s.client, route)}
}

// Route returns the route of the family's list of faces.
func (s *FontFaceService) Route() string { return s.items.Route() }

// List returns one page of the faces that match q.
func (s *FontFaceService) List(ctx context.Context, q FontFaceQuery, opts ...rest.Option) (*rest.Page[FontFace], error) {
	return s.items.List(ctx, q, opts...)
}

// All yields every face that matches q, by id unless q states an order. See [rest.Collection.All].
func (s *FontFaceService) All(ctx context.Context, q FontFaceQuery, opts ...rest.Option) iter.Seq2[*FontFace, error] {
	return s.items.All(ctx, q, opts...)
}

// Scan is All by id, and exact while the site changes. See [rest.Collection.Scan].
func (s *FontFaceService) Scan(ctx context.Context, q FontFaceQuery, opts ...rest.Option) iter.Seq2[*FontFace, error] {
	return s.items.Scan(ctx, q, opts...)
}

// Get returns one face.
func (s *FontFaceService) Get(ctx context.Context, id int64, opts ...rest.Option) (*FontFace, error) {
	return s.items.Get(ctx, id, opts...)
}

// GetMany returns the faces with the given ids, in that order, leaving out those not found.
func (s *FontFaceService) GetMany(ctx context.Context, ids []int64, opts ...rest.Option) ([]FontFace, error) {
	return s.items.GetMany(ctx, ids, opts...)
}

// Create adds a face whose files stay at the addresses in its Src.
// A face that the library has already is refused with the code rest_duplicate_font_face.
func (s *FontFaceService) Create(ctx context.Context, in FontFaceInput, opts ...rest.Option) (_ *FontFace, err error) {
	if in.Extra, err = withSettingsText(in.Extra, "font_face_settings", in.Settings); err != nil {
		return nil, err
	}
	return s.items.Create(ctx, in, opts...)
}

// Upload is Create with files, which the site stores and lists in Src after any addresses given there.
// A name must end in .woff2, .woff, .ttf or .otf, to match the content.
// The files are streamed, so the call is never retried.
func (s *FontFaceService) Upload(ctx context.Context, files []media.File, in FontFaceInput, opts ...rest.Option) (*FontFace, error) {
	if len(files) == 0 {
		return nil, errors.New("wordpress: uploading a font face needs at least one file")
	}
	var body rest.Multipart
	in.Settings.Src = slices.Clone(in.Settings.Src)
	for i, file := range files {
		if file.Name == "" || file.Reader == nil {
			return nil, fmt.Errorf("wordpress: font file %d needs a Name and a Reader", i)
		}
		// WordPress replaces a source that names a part with the stored file's address.
		part := "file-" + strconv.Itoa(i)
		in.Settings.Src = append(in.Settings.Src, part)
		body.Files = append(body.Files, rest.File{Field: part, Name: service.UploadName(file.Name), Stream: rest.Stream{ContentType: file.ContentType, Reader: file.Reader, Size: file.Size}})
	}
	var err error
	if in.Extra, err = withSettingsText(in.Extra, "font_face_settings", in.Settings); err != nil {
		return nil, err
	}
	if body.Fields, err = phpform.Fields(in); err != nil {
		return nil, fmt.Errorf("wordpress: cannot encode the font's fields: %w", err)
	}
	return rest.Send[FontFace](ctx, s.client, rest.Request{Method: http.MethodPost, Route: s.items.Route(), Body: body}, opts...)
}

// UploadFile is Upload for one file on disk.
func (s *FontFaceService) UploadFile(ctx context.Context, path string, in FontFaceInput, opts ...rest.Option) (*FontFace, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("wordpress: cannot upload the font: %w", err)
	}
	defer file.Close()
	return s.Upload(ctx, []media.File{{Name: filepath.Base(path), Reader: file}}, in, opts...)
}

// Delete removes a face and its uploaded files for good. Fonts have no trash.
func (s *FontFaceService) Delete(ctx context.Context, id int64, opts ...rest.Option) error {
	return s.items.Delete(ctx, id, opts...)
}
