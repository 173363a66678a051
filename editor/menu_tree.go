package editor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

// MenuNode is an entry of a menu, as visitors see it.
type MenuNode struct {
	// Label and Description are plain text.
	Label, Description string
	// URL is empty for an entry that only opens its children.
	URL      string
	NewTab   bool
	Children []MenuNode
}

// Tree returns the menu at the theme's location of that name, or else the classic or block menu with that slug.
// Classic menus need credentials. A name that none of them has is [rest.ErrNotFound].
func (s *MenuService) Tree(ctx context.Context, name string, opts ...rest.Option) ([]MenuNode, error) {
	ctx, opts = sitepin.Hold(ctx), append(slices.Clip(opts), rest.Param("_fields"))
	var denied error // a place that the caller may not look in might have had it
	for _, look := range []func(context.Context, string, []rest.Option) ([]MenuNode, error){s.treeAtLocation, s.classicTree, s.blockTree} {
		switch tree, err := look(ctx, strings.TrimSpace(name), opts); {
		case errors.Is(err, rest.ErrUnauthorized), errors.Is(err, rest.ErrForbidden):
			denied = err
		case !errors.Is(err, rest.ErrNotFound):
			return tree, err
		}
	}
	if denied != nil {
		return nil, fmt.Errorf("wordpress: no menu %q among those that this user may read: %w", name, denied)
	}
	return nil, fmt.Errorf("wordpress: menu %q: %w", name, rest.ErrNotFound)
}

func (s *MenuService) treeAtLocation(ctx context.Context, name string, opts []rest.Option) ([]MenuNode, error) {
	locations, err := NewMenuLocations(s.client).List(ctx, opts...)
	if err != nil {
		return nil, err
	}
	if locations[name].Menu == 0 {
		return nil, rest.ErrNotFound
	}
	return s.treeOf(ctx, locations[name].Menu, opts)
}

func (s *MenuService) classicTree(ctx context.Context, slug string, opts []rest.Option) ([]MenuNode, error) {
	menu, err := s.BySlug(ctx, slug, opts...)
	if err != nil {
		return nil, err
	}
	return s.treeOf(ctx, menu.ID, opts)
}

// treeOf drops links to what is gone, and puts items that have lost their parent last, as WordPress does.
func (s *MenuService) treeOf(ctx context.Context, menuID int64, opts []rest.Option) ([]MenuNode, error) {
	items, err := NewMenuItems(s.client).InMenu(ctx, menuID, opts...)
	if err != nil {
		return nil, err
	}
	items = slices.DeleteFunc(items, func(item MenuItem) bool { return item.Invalid })
	children, listed, placed := map[int64][]MenuItem{}, map[int64]bool{}, map[int64]bool{}
	for _, item := range items {
		children[item.Parent], listed[item.ID] = append(children[item.Parent], item), true
	}
	var nodes func([]MenuItem) []MenuNode
	nodes = func(siblings []MenuItem) (tree []MenuNode) {
		for _, item := range siblings {
			if !placed[item.ID] {
				placed[item.ID] = true
				tree = append(tree, MenuNode{
					Label: item.Title.Text(), Description: rest.Rendered{Rendered: item.Description}.Text(),
					URL: item.URL, NewTab: item.Target == "_blank", Children: nodes(children[item.ID]),
				})
			}
		}
		return tree
	}
	orphans := slices.DeleteFunc(slices.Clone(items), func(item MenuItem) bool { return listed[item.Parent] })
	return nodes(slices.Concat(children[0], orphans, items)), nil // what is left is in a loop of parents
}

// blockTree reads the rendered menu, in which WordPress has expanded page lists and left out links to drafts.
func (s *MenuService) blockTree(ctx context.Context, slug string, opts []rest.Option) ([]MenuNode, error) {
	menu, err := NewNavigation(s.client).BySlug(ctx, slug, opts...)
	if err != nil {
		return nil, err
	}
	root, err := html.Parse(strings.NewReader(menu.Content.Rendered))
	if err != nil {
		return nil, fmt.Errorf("wordpress: menu %q: %w", slug, err)
	}
	return entriesIn(root), nil
}

// entriesIn returns the outermost list items and links below parent.
func entriesIn(parent *html.Node) (tree []MenuNode) {
	for n := range parent.ChildNodes() {
		if n.Type != html.ElementNode || n.Data != "li" && n.Data != "a" {
			tree = append(tree, entriesIn(n)...)
			continue
		}
		var entry MenuNode
		entry.read(n)
		if entry.Label = strings.Join(strings.Fields(entry.Label), " "); entry.Label != "" || entry.URL != "" {
			tree = append(tree, entry)
		}
	}
	return tree
}

func (m *MenuNode) read(n *html.Node) {
	attr := func(name string) string {
		if i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
			return n.Attr[i].Val
		}
		return ""
	}
	switch {
	case n.Type == html.TextNode:
		m.Label += n.Data
		return
	case n.Data == "ul":
		m.Children = append(m.Children, entriesIn(n)...)
		return
	case strings.Contains(attr("class"), "item__description"):
		for text := range n.Descendants() {
			if text.Type == html.TextNode {
				m.Description += text.Data
			}
		}
		return
	case n.Data == "a" && m.URL == "":
		m.URL, m.NewTab = attr("href"), attr("target") == "_blank"
	}
	for child := range n.ChildNodes() {
		m.read(child)
	}
}
