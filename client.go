package wordpress

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/wordpress/wordpress/abilities"
	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/comments"
	"github.com/wordpress/wordpress/concurrency"
	"github.com/wordpress/wordpress/editor"
	"github.com/wordpress/wordpress/graphql"
	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/wire"
	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/site"
	"github.com/wordpress/wordpress/terms"
	"github.com/wordpress/wordpress/users"
)

// WordpressClient talks to one site. Make it with [Bootstrap]; it is safe for any number of goroutines.
type WordpressClient struct {
	// Posts and Pages serve the core post types; posts.Of serves any other.
	Posts, Pages *posts.Service[posts.Post]
	// Blocks serves reusable blocks, which the editor calls patterns.
	Blocks *posts.Service[posts.Block]
	// Categories, Tags and PatternCategories serve the core taxonomies; terms.Of serves any other.
	Categories, Tags, PatternCategories *terms.Service[terms.Term]

	// Media serves the media library, with uploads and downloads.
	Media *media.Service
	// Users serves accounts, the caller's own included, and their application passwords.
	Users *users.Service
	// Comments serves comments, pingbacks and notes.
	Comments *comments.Service

	// Indexes reads the API's description of its routes and schemas.
	Indexes *site.IndexService
	// Settings reads and changes the site's settings.
	Settings *site.SettingsService
	// Search looks through all public content at once.
	Search *site.SearchService
	// PostTypes lists the registered post types.
	PostTypes *site.PostTypeService
	// Statuses lists the registered post statuses.
	Statuses *site.StatusService
	// Taxonomies lists the registered taxonomies.
	Taxonomies *site.TaxonomyService
	// Plugins installs, activates and deletes plugins.
	Plugins *site.PluginService
	// Health runs Site Health checks.
	Health *site.HealthService
	// OEmbed turns URLs into embeddable HTML.
	OEmbed *site.OEmbedService

	// Themes serves the installed themes.
	Themes *editor.ThemeService
	// Templates serves block templates.
	Templates *editor.TemplateService
	// TemplateParts serves headers, footers and other parts of templates.
	TemplateParts *editor.TemplateService
	// GlobalStyles serves the site's and the theme's styles.
	GlobalStyles *editor.GlobalStylesService
	// FontFamilies serves the font library, faces included.
	FontFamilies *editor.FontFamilyService
	// FontCollections serves catalogues of fonts to install.
	FontCollections *editor.FontCollectionService
	// Menus serves classic menus.
	Menus *editor.MenuService
	// MenuItems serves the links in classic menus.
	MenuItems *editor.MenuItemService
	// MenuLocations serves the places where the theme shows menus.
	MenuLocations *editor.MenuLocationService
	// Navigation serves the menus of block themes.
	Navigation *posts.Service[posts.Post]
	// Sidebars serves the areas that hold widgets.
	Sidebars *editor.SidebarService
	// Widgets serves the widgets in sidebars.
	Widgets *editor.WidgetService
	// WidgetTypes serves the kinds of widget.
	WidgetTypes *editor.WidgetTypeService
	// BlockTypes serves the kinds of block, and renders dynamic ones.
	BlockTypes *editor.BlockTypeService
	// BlockPatterns serves registered patterns and their categories.
	BlockPatterns *editor.BlockPatternService
	// BlockDirectory serves WordPress.org's block directory.
	BlockDirectory *editor.BlockDirectoryService
	// PatternDirectory serves WordPress.org's pattern directory.
	PatternDirectory *editor.PatternDirectoryService
	// Icons serves the icons that blocks can show.
	Icons *editor.IconService
	// IconCollections serves the sets of icons.
	IconCollections *editor.IconCollectionService
	// ViewConfig serves the layout of admin screens.
	ViewConfig *editor.ViewConfigService
	// BlockEditor serves link previews, the theme export and the fallback navigation.
	BlockEditor *editor.BlockEditorService

	// GraphQL runs queries and mutations on a site that has the WPGraphQL plugin.
	GraphQL *graphql.Service

	// Abilities lists and runs the actions that WordPress 6.9 and later offers.
	Abilities *abilities.Service
	// Batch sends many writes in few requests, and imports items without duplicating them.
	Batch *batch.Service

	config        atomic.Pointer[configuration]
	reconfiguring sync.Mutex

	// These span configurations.
	pool     *wire.Pool
	ownsPool bool
	limiter  *concurrency.Limiter
	writes   atomic.Uint64 // begun and ended; reads share a request only while it stands still
	life     context.Context
	close    context.CancelFunc
	closing  sync.Once
}

// Reconfigure changes any settings, all at once or not at all. change gets the current ones, and must not
// call Reconfigure. Calls in flight finish on the settings they began with, except that a new concurrency
// limit applies at once. Services follow the change, and the connection pool and an unchanged cache survive.
func (c *WordpressClient) Reconfigure(change func(*Bootstrapper)) error {
	c.reconfiguring.Lock()
	defer c.reconfiguring.Unlock()
	if c.life.Err() != nil {
		return fmt.Errorf("wordpress: %w", rest.ErrClosed)
	}
	if change == nil {
		return errors.New("wordpress: Reconfigure got a nil function")
	}
	previous := c.config.Load()
	b := previous.bootstrapper()
	change(b)
	config, err := c.configure(b, previous)
	if err != nil {
		return err
	}
	c.install(config)
	return nil
}

func (c *WordpressClient) install(config *configuration) {
	c.limiter.SetLimit(*cmp.Or(config.settings.limit, new(0)))
	c.config.Store(config)
}

func (c *configuration) bootstrapper() *Bootstrapper {
	return &Bootstrapper{settings: c.settings.clone(), base: c.site}
}

// Derive begins a client for another site, or another member of a network, with this client's settings and
// connection pool. It has no credentials until given some, default headers only on the same origin,
// and its own limits, circuit breaker and cache entries.
func (c *WordpressClient) Derive(siteURL string) *Bootstrapper {
	b := c.config.Load().bootstrapper().WithSite(siteURL).WithoutAuth()
	pipeline.DropCredentials(b.settings.header)
	b.pool = c.pool
	return b
}

// Close refuses further calls with [rest.ErrClosed], and ends logins and cache renewals. Calls in flight finish.
// After the last of them no connection is left, once every client that shares the pool is closed too.
// It always returns nil.
func (c *WordpressClient) Close() error {
	c.close()
	c.closing.Do(c.pool.Release)
	if c.ownsPool {
		c.pool.CloseIdle()
	}
	return nil
}

// SiteURL returns the site's address, without a trailing slash.
func (c *WordpressClient) SiteURL() string { return c.config.Load().site.String() }

// APIRoot returns the address of the REST API in use. It is a guess until a call has succeeded.
func (c *WordpressClient) APIRoot() string { return c.config.Load().site.Root().String() }

// GraphQLOptions returns the options in force, which any graphql.Service made on this client obeys.
func (c *WordpressClient) GraphQLOptions() graphql.Options { return c.config.Load().settings.graphQL }

// Invalidate tells the client of a change made elsewhere, such as one that a webhook reports. Later reads get
// neither earlier cache entries nor earlier requests' replies. Routes narrow it when the cache is PerResource.
func (c *WordpressClient) Invalidate(ctx context.Context, routes ...string) error {
	c.writes.Add(1)
	if cache := c.config.Load().cache; cache != nil {
		return cache.Invalidate(ctx, routes...)
	}
	return nil
}

// Discover returns the site's API index, finding the API root if it is not at the usual place.
func (c *WordpressClient) Discover(ctx context.Context, opts ...rest.Option) (*site.Index, error) {
	return site.NewIndexes(c).Get(ctx, opts...)
}

// String names the site and nothing else, since the settings hold secrets.
func (c *WordpressClient) String() string { return "wordpress.WordpressClient for " + c.SiteURL() }

// GoString is String.
func (c *WordpressClient) GoString() string { return c.String() }

// LogValue is String.
func (c *WordpressClient) LogValue() slog.Value { return slog.StringValue(c.String()) }
