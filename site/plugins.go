package site

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

const pluginsRoute = "/wp/v2/plugins"

// PluginStatus says whether a plugin runs.
type PluginStatus string

// The plugin statuses.
const (
	PluginInactive      PluginStatus = "inactive"
	PluginActive        PluginStatus = "active"
	PluginNetworkActive PluginStatus = "network-active" // on every site of a network
)

// Plugin is an installed plugin.
type Plugin struct {
	// ID is the path of the main file without ".php", such as "akismet/akismet".
	ID          string        `json:"plugin"`
	Status      PluginStatus  `json:"status"`
	Name        string        `json:"name"`
	Description rest.Rendered `json:"description"`
	Version     string        `json:"version"`
	PluginURI   string        `json:"plugin_uri"`
	Author      string        `json:"author"`
	AuthorURI   string        `json:"author_uri"`
	// NetworkOnly reports that, in a network, it can be active only on all sites at once.
	NetworkOnly bool `json:"network_only"`
	// RequiresWP and RequiresPHP are the oldest versions that it runs on, or empty.
	RequiresWP  string `json:"requires_wp"`
	RequiresPHP string `json:"requires_php"`
	// TextDomain names its translations.
	TextDomain string `json:"textdomain"`

	Links json.RawMessage            `json:"_links,omitzero"`
	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// PluginQuery selects plugins.
type PluginQuery struct {
	Context rest.Context `url:"context,omitempty"`
	// Search matches any of a plugin's headers, and minds case.
	Search string         `url:"search,omitempty"`
	Status []PluginStatus `url:"status,omitempty"`

	// Extra holds further parameters, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

// PluginInstallInput names a plugin to install.
type PluginInstallInput struct {
	// Slug is its name in the WordPress.org directory, such as "akismet".
	Slug string `json:"slug"`
	// Status is [PluginInactive] when empty.
	Status PluginStatus `json:"status,omitzero"`

	// Extra is sent beside the other fields, and replaces those of the same name.
	Extra map[string]any `json:"-"`
}

// PluginInput changes an installed plugin.
type PluginInput struct {
	Status PluginStatus `json:"status,omitzero"`

	// Extra is sent beside the other fields, and replaces those of the same name.
	Extra map[string]any `json:"-"`
}

// PluginService manages a site's plugins, which takes an administrator. Must-use plugins are not among them.
// Its methods take a [Plugin.ID], with or without ".php".
type PluginService struct{ client rest.Doer }

// NewPlugins returns the service for /wp/v2/plugins.
func NewPlugins(client rest.Doer) *PluginService { return &PluginService{client: client} }

// List returns all the plugins that match q.
//
// https://developer.wordpress.org/rest-api/reference/plugins/
func (s *PluginService) List(ctx context.Context, q PluginQuery, opts ...rest.Option) ([]Plugin, error) {
	return service.List[Plugin](ctx, s.client, pluginsRoute, q, opts)
}

// Get returns one plugin.
//
// https://developer.wordpress.org/rest-api/reference/plugins/
func (s *PluginService) Get(ctx context.Context, id string, opts ...rest.Option) (*Plugin, error) {
	route, opts, err := addressPlugin(id, opts)
	if err != nil {
		return nil, err
	}
	return rest.Send[Plugin](ctx, s.client, rest.Request{Route: route}, opts...)
}

// Install has the site download a plugin from WordPress.org. If the plugin then cannot be activated,
// the call fails but the plugin stays installed. One that is there already gives the code "folder_exists".
//
// https://developer.wordpress.org/rest-api/reference/plugins/#create-a-plugin
func (s *PluginService) Install(ctx context.Context, in PluginInstallInput, opts ...rest.Option) (*Plugin, error) {
	return rest.Send[Plugin](ctx, s.client, rest.Request{Method: http.MethodPost, Route: pluginsRoute, Body: in}, opts...)
}

// Update activates or deactivates a plugin. It does not install a newer version, which the API cannot do.
//
// https://developer.wordpress.org/rest-api/reference/plugins/#update-a-plugin
func (s *PluginService) Update(ctx context.Context, id string, in PluginInput, opts ...rest.Option) (*Plugin, error) {
	route, opts, err := addressPlugin(id, opts)
	if err != nil {
		return nil, err
	}
	if _, named := in.Extra["plugin"]; named {
		return nil, fmt.Errorf(`wordpress: PUT %s: the input has a "plugin" field, which WordPress would change instead; leave it out`, route)
	}
	return rest.Send[Plugin](ctx, s.client, rest.Request{Method: http.MethodPut, Route: route, Body: in}, opts...)
}

// Delete uninstalls an inactive plugin. Most plugins remove their data when this happens.
//
// https://developer.wordpress.org/rest-api/reference/plugins/#delete-a-plugin
func (s *PluginService) Delete(ctx context.Context, id string, opts ...rest.Option) error {
	route, opts, err := addressPlugin(id, opts)
	if err != nil {
		return err
	}
	return rest.Delete(ctx, s.client, route, opts...)
}

// plainPluginID matches the ids that can go in a path.
var plainPluginID = regexp.MustCompile(`^[\w/-]+$`)

// addressPlugin returns the route of a plugin, and opts with whatever else it takes to name it.
func addressPlugin(id string, opts []rest.Option) (string, []rest.Option, error) {
	path := strings.TrimSuffix(strings.TrimSpace(id), ".php")
	// WordPress strips percent escapes and tags from an id, and would act on what is left.
	if strings.Count(path, "/") > 1 || strings.ContainsAny(path, "%<") {
		return "", nil, fmt.Errorf(`wordpress: %q is not a plugin id, such as "akismet/akismet"`, id)
	}
	route, err := rest.Path(pluginsRoute, strings.Split(path, "/")...)
	if err != nil || plainPluginID.MatchString(path) {
		return route, opts, err
	}
	// The route takes no dots and does not unescape spaces, but a parameter overrides its path.
	return pluginsRoute + "/-", append(slices.Clip(opts), rest.Param("plugin", path)), nil
}
