package editor

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

const widgetsRoute = "/wp/v2/widgets"

// Widget is a widget in a sidebar.
type Widget struct {
	// ID is the type and a number, such as "text-2".
	ID string `json:"id"`
	// IDBase is the id of its [WidgetType].
	IDBase  string `json:"id_base"`
	Sidebar string `json:"sidebar"`
	// Rendered is its HTML on the site, and empty while it is inactive.
	Rendered string `json:"rendered"`
	// RenderedForm is the HTML of its admin form, in the edit context.
	RenderedForm string `json:"rendered_form,omitzero"`
	// Instance holds its settings, in the edit context.
	Instance WidgetInstance `json:"instance,omitzero"`

	Links    json.RawMessage            `json:"_links,omitzero"`
	Embedded json.RawMessage            `json:"_embedded,omitzero"`
	Extra    map[string]json.RawMessage `json:"_extra,omitzero"`
}

// WidgetInstance holds a widget's settings. A write uses Raw if it is set, and otherwise Encoded and Hash.
type WidgetInstance struct {
	// Raw is for the types that publish their settings, as core's do. Each has its own: a block widget has "content".
	Raw map[string]any `json:"raw,omitzero"`
	// Encoded is PHP's own form of the settings. Only the site that made it accepts it, by its Hash.
	Encoded string `json:"encoded,omitzero"`
	Hash    string `json:"hash,omitzero"`
}

// FormData holds the fields of a widget's admin form, under the names that the form gives them,
// such as "widget-text[2][title]". It is sent as one URL-encoded string.
type FormData url.Values

// MarshalText encodes the fields as a browser would.
func (f FormData) MarshalText() ([]byte, error) { return []byte(url.Values(f).Encode()), nil }

// WidgetInput is the body of a write to a widget. Unset fields are left alone.
type WidgetInput struct {
	// IDBase is the type. Create requires it.
	IDBase string `json:"id_base,omitzero"`
	// Sidebar gets the widget at its end. A new widget without one is inactive.
	Sidebar string `json:"sidebar,omitzero"`
	// Instance replaces the settings: most types reset those that it leaves out.
	Instance WidgetInstance `json:"instance,omitzero"`
	// FormData sets them instead, for types that do not publish their settings.
	FormData FormData `json:"form_data,omitzero"`

	// Extra is sent beside the other fields, and replaces those of the same name.
	Extra map[string]any `json:"-"`
}

// WidgetQuery filters widgets.
type WidgetQuery struct {
	Context rest.Context `url:"context,omitempty"`
	Sidebar string       `url:"sidebar,omitempty"`

	// Extra holds further parameters, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

// WidgetService manages widgets. A write that names a sidebar first checks that it exists.
type WidgetService struct{ client rest.Doer }

// NewWidgets returns the service for /wp/v2/widgets.
func NewWidgets(client rest.Doer) *WidgetService { return &WidgetService{client} }

// List returns all the widgets that match q, inactive ones included.
//
// https://developer.wordpress.org/rest-api/reference/widgets/
func (s *WidgetService) List(ctx context.Context, q WidgetQuery, opts ...rest.Option) ([]Widget, error) {
	return service.List[Widget](ctx, s.client, widgetsRoute, q, opts)
}

// Get returns one widget. Its settings come with [rest.Edit].
//
// https://developer.wordpress.org/rest-api/reference/widgets/
func (s *WidgetService) Get(ctx context.Context, id string, opts ...rest.Option) (*Widget, error) {
	return service.Named[Widget](ctx, s.client, widgetsRoute, id, opts)
}

// Create adds a widget.
//
// https://developer.wordpress.org/rest-api/reference/widgets/
func (s *WidgetService) Create(ctx context.Context, in WidgetInput, opts ...rest.Option) (*Widget, error) {
	return s.save(ctx, http.MethodPost, widgetsRoute, in, opts)
}

// Update changes a widget's settings, moves it, or both.
//
// https://developer.wordpress.org/rest-api/reference/widgets/
func (s *WidgetService) Update(ctx context.Context, id string, in WidgetInput, opts ...rest.Option) (*Widget, error) {
	route, err := rest.Path(widgetsRoute, id)
	if err != nil {
		return nil, err
	}
	return s.save(ctx, http.MethodPut, route, in, opts)
}

func (s *WidgetService) save(ctx context.Context, method, route string, in WidgetInput, opts []rest.Option) (*Widget, error) {
	ctx = sitepin.Hold(ctx)
	if err := requireSidebar(ctx, s.client, in.Sidebar, opts); err != nil {
		return nil, err
	}
	return write[Widget](ctx, s.client, method, route, in, opts)
}

// Deactivate moves a widget to [InactiveWidgets] with its settings, which is what widgets have for a trash.
//
// https://developer.wordpress.org/rest-api/reference/widgets/
func (s *WidgetService) Deactivate(ctx context.Context, id string, opts ...rest.Option) (*Widget, error) {
	route, err := rest.Path(widgetsRoute, id)
	if err != nil {
		return nil, err
	}
	return rest.Send[Widget](ctx, s.client, rest.Request{Method: http.MethodDelete, Route: route}, opts...)
}

// Delete removes a widget and its settings for good.
//
// https://developer.wordpress.org/rest-api/reference/widgets/
func (s *WidgetService) Delete(ctx context.Context, id string, opts ...rest.Option) error {
	route, err := rest.Path(widgetsRoute, id)
	if err != nil {
		return err
	}
	return rest.Delete(ctx, s.client, route, opts...)
}
