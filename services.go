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

	c.GraphQL = graphql.New(c)

	c.Abilities, c.Batch = abilities.New(c), batch.New(c)
}
