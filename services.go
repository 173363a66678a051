package wordpress

import (
	"github.com/wordpress/wordpress/abilities"
	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/comments"
	"github.com/wordpress/wordpress/editor"
	"github.com/wordpress/wordpress/graphql"
	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/posts"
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

	clientState
}

func (c *WordpressClient) bindServices() {
	c.Posts, c.Pages, c.Blocks = posts.New(c), posts.NewPages(c), posts.NewBlocks(c)
	c.Categories, c.Tags, c.PatternCategories = terms.NewCategories(c), terms.NewTags(c), terms.NewPatternCategories(c)

	c.Media, c.Comments = media.New(c), comments.New(c)
	c.Users = users.New(c)

	c.Indexes = site.NewIndexes(c)
	c.Settings = site.NewSettings(c)
	c.Search = site.NewSearch(c)
	c.PostTypes = site.NewPostTypes(c)
	c.Statuses = site.NewStatuses(c)
	c.Taxonomies = site.NewTaxonomies(c)
	c.Plugins = site.NewPlugins(c)
	c.Health = site.NewHealth(c)
	c.OEmbed = site.NewOEmbed(c)

	c.Themes = editor.NewThemes(c)
	c.Templates = editor.NewTemplates(c)
	c.TemplateParts = editor.NewTemplateParts(c)
	c.GlobalStyles = editor.NewGlobalStyles(c)
	c.FontFamilies = editor.NewFontFamilies(c)
	c.FontCollections = editor.NewFontCollections(c)
	c.Menus = editor.NewMenus(c)
	c.MenuItems = editor.NewMenuItems(c)
	c.MenuLocations = editor.NewMenuLocations(c)
	c.Navigation = editor.NewNavigation(c)
	c.Sidebars = editor.NewSidebars(c)
	c.Widgets = editor.NewWidgets(c)
	c.WidgetTypes = editor.NewWidgetTypes(c)
	c.BlockTypes = editor.NewBlockTypes(c)
	c.BlockPatterns = editor.NewBlockPatterns(c)
	c.BlockDirectory = editor.NewBlockDirectory(c)
	c.PatternDirectory = editor.NewPatternDirectory(c)
	c.Icons = editor.NewIcons(c)
	c.IconCollections = editor.NewIconCollections(c)
	c.ViewConfig = editor.NewViewConfig(c)
	c.BlockEditor = editor.NewBlockEditor(c)

	c.GraphQL = graphql.New(graphQLClient{c})

	c.Abilities, c.Batch = abilities.New(c), batch.New(c)
}

// graphQLClient shows package graphql the client's current options.
type graphQLClient struct{ *WordpressClient }

func (c graphQLClient) GraphQLOptions() graphql.Options { return c.config.Load().settings.graphQL }
