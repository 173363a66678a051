package media

import (
	"context"
	"net/http"
	"slices"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/rest"
)

// SizeNames names the sizes that one file serves as, such as "thumbnail". Besides the site's registered sizes there
// are "original", "scaled", "source_original", "animated_video" and "animated_video_poster", which must stand alone.
type SizeNames []string

// MarshalJSON writes a single name as a string, which is the only way that WordPress takes the special ones.
func (n SizeNames) MarshalJSON() ([]byte, error) { return phpjson.MarshalOneOrMany(n) }

// UnmarshalJSON reads a name or a list of them.
func (n *SizeNames) UnmarshalJSON(data []byte) error {
	return phpjson.UnmarshalOneOrMany(data, (*[]string)(n))
}

// SideloadInput says what a sideloaded file is.
type SideloadInput struct {
	ImageSize SizeNames `json:"image_size,omitzero"`
	// ConvertFormat, when false, keeps the site from changing the file's format.
	ConvertFormat *bool `json:"convert_format,omitzero"`
	// Extra is sent beside the other fields.
	Extra map[string]any `json:"-"`
}

// SubSize is the site's receipt for a sideloaded file. Pass it to [Service.Finalize] unchanged.
type SubSize struct {
	ImageSize     SizeNames `json:"image_size"`
	File          string    `json:"file,omitzero"`
	Width         int       `json:"width,omitzero"`
	Height        int       `json:"height,omitzero"`
	Filesize      int64     `json:"filesize,omitzero"`
	MIMEType      string    `json:"mime_type,omitzero"`
	OriginalImage string    `json:"original_image,omitzero"`
}

// Sideload stores a size of an image that you made yourself, to spare the site the work.
// The item lists it only after [Service.Finalize].
//
// Both need WordPress 7.1 and HTTPS, and give [rest.ErrNoRoute] elsewhere.
func (s *Service) Sideload(ctx context.Context, id int64, file File, in SideloadInput, opts ...rest.Option) (*SubSize, error) {
	body, err := form(file, in)
	if err != nil {
		return nil, err
	}
	req := rest.Request{Method: http.MethodPost, Route: actionRoute(id, "sideload"), Body: body}
	// A receipt is of no use in part.
	size, err := rest.Send[SubSize](ctx, s.client, req, append(slices.Clip(opts), rest.Param("_fields"))...)
	return size, explainSize(err)
}

// Finalize records sideloaded sizes on their item, and tells plugins that it is complete.
func (s *Service) Finalize(ctx context.Context, id int64, sizes []SubSize, opts ...rest.Option) (*Item, error) {
	body := struct {
		SubSizes []SubSize `json:"sub_sizes,omitzero"`
	}{sizes}
	return rest.Send[Item](ctx, s.client, rest.Request{Method: http.MethodPost, Route: actionRoute(id, "finalize"), Body: body}, opts...)
}
