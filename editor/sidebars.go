package editor

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

const sidebarsRoute = "/wp/v2/sidebars"

// InactiveWidgets is the id of the sidebar that keeps widgets which are not shown.
const InactiveWidgets = "wp_inactive_widgets"

// Sidebar is an area of a classic theme that holds widgets.
type Sidebar struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description"`
	// Status is StatusInactive for a sidebar that the theme does not register. Versions after 6.1 say so of all under a block theme.
	Status Status `json:"status"`
	// Widgets holds the ids of its widgets, in order.
	Widgets []string `json:"widgets"`
	// Class is its CSS class on the admin screen.
	Class string `json:"class"`
	// The markup that the theme puts around each widget and its title.
	BeforeWidget string `json:"before_widget"`
	AfterWidget  string `json:"after_widget"`
	BeforeTitle  string `json:"before_title"`
	AfterTitle   string `json:"after_title"`

	Links    json.RawMessage            `json:"_links,omitzero"`
	Embedded json.RawMessage            `json:"_embedded,omitzero"`
	Extra    map[string]json.RawMessage `json:"_extra,omitzero"`
}

// SidebarInput is the body of a write to a sidebar.
type SidebarInput struct {
	// Widgets replaces the sidebar's widgets, taking them from other sidebars. Those left out become inactive.
	// Nil leaves them alone.
	Widgets []string `json:"widgets,omitzero"`

	// Extra is sent beside the other fields, and replaces those of the same name.
	Extra map[string]any `json:"-"`
}

// SidebarService reads sidebars and arranges their widgets.
type SidebarService struct{ client rest.Doer }

// NewSidebars returns the service for /wp/v2/sidebars.
func NewSidebars(client rest.Doer) *SidebarService { return &SidebarService{client} }

// List returns all the sidebars.
//
// https://developer.wordpress.org/rest-api/reference/sidebars/
func (s *SidebarService) List(ctx context.Context, opts ...rest.Option) ([]Sidebar, error) {
	return service.List[Sidebar](ctx, s.client, sidebarsRoute, nil, opts)
}

// Get returns one sidebar.
//
// https://developer.wordpress.org/rest-api/reference/sidebars/
func (s *SidebarService) Get(ctx context.Context, id string, opts ...rest.Option) (*Sidebar, error) {
	return service.Named[Sidebar](ctx, s.client, sidebarsRoute, id, opts)
}

// Update sets a sidebar's widgets and their order. It first checks that the sidebar exists.
//
// https://developer.wordpress.org/rest-api/reference/sidebars/
func (s *SidebarService) Update(ctx context.Context, id string, in SidebarInput, opts ...rest.Option) (*Sidebar, error) {
	route, err := rest.Path(sidebarsRoute, id)
	if err != nil {
		return nil, err
	}
	ctx = sitepin.Hold(ctx)
	if err := requireSidebar(ctx, s.client, id, opts); err != nil {
		return nil, err
	}
	return write[Sidebar](ctx, s.client, http.MethodPut, route, in, opts)
}

// requireSidebar exists because WordPress moves widgets to a misspelt sidebar, off the site, and reports success.
func requireSidebar(ctx context.Context, client rest.Doer, id string, opts []rest.Option) error {
	if id == "" || id == InactiveWidgets {
		return nil
	}
	_, err := service.Named[Sidebar](ctx, client, sidebarsRoute, id, service.Lookup(opts, "id"))
	return err
}
