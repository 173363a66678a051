package editor

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

const widgetTypesRoute = "/wp/v2/widget-types"

// WidgetType is a kind of widget, such as "block" or "search".
type WidgetType struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description"`
	// IsMulti reports that a site can have several widgets of the type.
	IsMulti bool `json:"is_multi"`
	// ClassName is the CSS class of its widgets.
	ClassName string `json:"classname"`

	Links    json.RawMessage            `json:"_links,omitzero"`
	Embedded json.RawMessage            `json:"_embedded,omitzero"`
	Extra    map[string]json.RawMessage `json:"_extra,omitzero"`
}

// WidgetFormInput is a filled-in admin form.
type WidgetFormInput struct {
	// Instance is the settings before the form was filled in. Only Encoded and Hash are read.
	Instance WidgetInstance `json:"instance,omitzero"`
	FormData FormData       `json:"form_data,omitzero"`

	// Extra is sent beside the other fields, and replaces those of the same name.
	Extra map[string]any `json:"-"`
}

// EncodedWidget is what a widget type makes of a [WidgetFormInput].
type EncodedWidget struct {
	// Instance can be saved through [WidgetInput].
	Instance WidgetInstance `json:"instance"`
	// Form is the HTML of the admin form with these settings.
	Form string `json:"form"`
	// Preview is the widget's HTML.
	Preview string `json:"preview"`

	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// WidgetPreview is a widget as the theme would show it.
type WidgetPreview struct {
	// Preview is a whole HTML page.
	Preview string `json:"preview"`

	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// WidgetTypeService reads widget types and tries out their settings.
type WidgetTypeService struct{ client rest.Doer }

// NewWidgetTypes returns the service for /wp/v2/widget-types.
func NewWidgetTypes(client rest.Doer) *WidgetTypeService { return &WidgetTypeService{client} }

// List returns all the widget types.
//
// https://developer.wordpress.org/rest-api/reference/widget-types/
func (s *WidgetTypeService) List(ctx context.Context, opts ...rest.Option) ([]WidgetType, error) {
	return service.List[WidgetType](ctx, s.client, widgetTypesRoute, nil, opts)
}

// Get returns one widget type.
//
// https://developer.wordpress.org/rest-api/reference/widget-types/
func (s *WidgetTypeService) Get(ctx context.Context, id string, opts ...rest.Option) (*WidgetType, error) {
	return service.Named[WidgetType](ctx, s.client, widgetTypesRoute, id, opts)
}

// Encode turns an admin form into settings, and saves nothing.
func (s *WidgetTypeService) Encode(ctx context.Context, id string, form WidgetFormInput, opts ...rest.Option) (*EncodedWidget, error) {
	route, err := rest.Path(widgetTypesRoute, id, "encode")
	if err != nil {
		return nil, err
	}
	return rest.Send[EncodedWidget](ctx, s.client, rest.Request{Method: http.MethodPost, Route: route, Body: form, ReadOnly: true}, opts...)
}

// Render previews a widget with the given settings, and saves nothing.
// WordPress reads only Encoded and Hash, which come from Encode or an existing widget.
func (s *WidgetTypeService) Render(ctx context.Context, id string, instance WidgetInstance, opts ...rest.Option) (*WidgetPreview, error) {
	route, err := rest.Path(widgetTypesRoute, id, "render")
	if err != nil {
		return nil, err
	}
	req := rest.Request{Method: http.MethodPost, Route: route, Body: WidgetFormInput{Instance: instance}, ReadOnly: true}
	return rest.Send[WidgetPreview](ctx, s.client, req, opts...)
}
