package media

import (
	"context"
	"slices"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

// EditInput describes an edited copy of an image.
type EditInput struct {
	// Modifiers are applied in order.
	Modifiers []Modifier `json:"modifiers,omitzero"`
	// Src is the image's SourceURL. If it is empty, one more request looks it up.
	Src string `json:"src,omitzero"`

	// These describe the copy, like their namesakes in [Input].
	Title       *string `json:"title,omitzero"`
	AltText     *string `json:"alt_text,omitzero"`
	Caption     *string `json:"caption,omitzero"`
	Description *string `json:"description,omitzero"`
	Post        *int64  `json:"post,omitzero"`

	// These are the older way to say [Rotate] and then [Crop], which takes all four. Modifiers overrides them.
	Rotation int      `json:"rotation,omitzero"`
	X        *float64 `json:"x,omitzero"`
	Y        *float64 `json:"y,omitzero"`
	Width    *float64 `json:"width,omitzero"`
	Height   *float64 `json:"height,omitzero"`

	// Extra is sent beside the other fields.
	Extra map[string]any `json:"-"`
}

// Modifier is one step of an edit. [Rotate], [Crop] and [Flip] make them.
type Modifier struct {
	Type string       `json:"type"`
	Args ModifierArgs `json:"args"`
}

// ModifierArgs holds the arguments of every type of [Modifier].
type ModifierArgs struct {
	Angle  *float64  `json:"angle,omitzero"`
	Left   *float64  `json:"left,omitzero"`
	Top    *float64  `json:"top,omitzero"`
	Width  *float64  `json:"width,omitzero"`
	Height *float64  `json:"height,omitzero"`
	Flip   *FlipArgs `json:"flip,omitzero"`
}

// FlipArgs says which ways to mirror an image.
type FlipArgs struct {
	Horizontal bool `json:"horizontal"` // swaps left and right
	Vertical   bool `json:"vertical"`   // swaps top and bottom
}

// Rotate turns the image clockwise.
func Rotate(degrees float64) Modifier {
	return Modifier{Type: "rotate", Args: ModifierArgs{Angle: &degrees}}
}

// Crop keeps a rectangle of the image. The arguments are percentages of its size, not pixels.
func Crop(left, top, width, height float64) Modifier {
	return Modifier{Type: "crop", Args: ModifierArgs{Left: &left, Top: &top, Width: &width, Height: &height}}
}

// Flip mirrors the image, from WordPress 6.9.
func Flip(ways FlipArgs) Modifier {
	return Modifier{Type: "flip", Args: ModifierArgs{Flip: &ways}}
}

// Edit rotates, crops or flips an image. It returns a new item, and leaves
// the original as it is. It survives a crash as [Service.Upload] does.
func (s *Service) Edit(ctx context.Context, id int64, in EditInput, opts ...rest.Option) (*Item, error) {
	ctx = sitepin.Hold(ctx)
	if in.Src == "" {
		original, err := s.Get(ctx, id, service.Lookup(opts, "source_url")...)
		if err != nil {
			return nil, err
		}
		in.Src = original.SourceURL
	}
	// Unlike other writes, this one answers in the view context by default.
	opts = slices.Insert(slices.Clone(service.RequireFields(opts, "id")), 0, rest.Edit())
	item, err := s.create(ctx, actionRoute(id, "edit"), in, opts)
	if err != nil || in.describes(item) {
		return item, err
	}
	// Before 6.9, WordPress copies the original's fields whatever it is told.
	return s.describe(ctx, item.ID, Input{Title: in.Title, AltText: in.AltText, Caption: in.Caption, Description: in.Description, Post: in.Post}, opts)
}

func (in EditInput) describes(item *Item) bool {
	return unsetOr(in.Title, item.Title.Raw) && unsetOr(in.AltText, item.AltText) && unsetOr(in.Caption, item.Caption.Raw) &&
		unsetOr(in.Description, item.Description.Raw) && unsetOr(in.Post, item.Post)
}

func unsetOr[T comparable](wanted *T, got T) bool { return wanted == nil || *wanted == got }
