package wordpress

import (
	"github.com/wordpress/wordpress/editor"
	"github.com/wordpress/wordpress/posts"
)

type editorServices struct {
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
}

func (s *editorServices) bind(client *WordpressClient) {
	s.Themes = editor.NewThemes(client)
	s.Templates = editor.NewTemplates(client)
	s.TemplateParts = editor.NewTemplateParts(client)
	s.GlobalStyles = editor.NewGlobalStyles(client)
	s.FontFamilies = editor.NewFontFamilies(client)
	s.FontCollections = editor.NewFontCollections(client)
	s.Menus = editor.NewMenus(client)
	s.MenuItems = editor.NewMenuItems(client)
	s.MenuLocations = editor.NewMenuLocations(client)
	s.Navigation = editor.NewNavigation(client)
	s.Sidebars = editor.NewSidebars(client)
	s.Widgets = editor.NewWidgets(client)
	s.WidgetTypes = editor.NewWidgetTypes(client)
	s.BlockTypes = editor.NewBlockTypes(client)
	s.BlockPatterns = editor.NewBlockPatterns(client)
	s.BlockDirectory = editor.NewBlockDirectory(client)
	s.PatternDirectory = editor.NewPatternDirectory(client)
	s.Icons = editor.NewIcons(client)
	s.IconCollections = editor.NewIconCollections(client)
	s.ViewConfig = editor.NewViewConfig(client)
	s.BlockEditor = editor.NewBlockEditor(client)
}
