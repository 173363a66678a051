package gen

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/site"
)

// Selection names what to generate. The zero Selection is all that the library does not already cover.
type Selection struct {
	// Routes holds routes and namespaces, with a leading slash. Each covers those below it.
	// A name alone is also looked for in /wp/v2.
	Routes []string
	// Abilities holds names and namespaces.
	Abilities []string
}

var (
	coreNamespaces = []string{"", "oembed/1.0", "wp-site-health/v1", "wp-block-editor/v1", "wp-abilities/v1"}
	// extensible lists core's routes to which sites add meta, ACF fields and taxonomies.
	extensible = []string{"posts", "pages", "media", "categories", "tags", "users", "comments"}
	coreRoutes = slices.Concat(extensible, strings.Fields(`block-directory block-patterns block-renderer block-types blocks
		font-collections font-families global-styles icon-collections icons menu-items menu-locations menus navigation
		pattern-directory plugins search settings sidebars statuses taxonomies template-parts templates themes types
		view-config widget-types widgets wp_pattern_category`))
	// stockMeta lists the keys that a site has without asking for them.
	stockMeta = []string{"footnotes", "persisted_preferences", "_wp_note_status", "_acf_changed"}
)

func (s Selection) isDefault() bool { return len(s.Routes)+len(s.Abilities) == 0 }

func isUnder(name, prefix string) bool {
	return strings.HasPrefix(strings.ToLower(name)+"/", strings.ToLower(strings.TrimRight(prefix, "/"))+"/")
}

func isRouteUnder(pattern, prefix string) bool {
	return isUnder(pattern, prefix) || strings.Count(prefix, "/") == 1 && isUnder(pattern, "/wp/v2"+prefix)
}

// coreBase returns the first segment of one of core's routes in wp/v2, or "".
func coreBase(pattern string) string {
	below, inCore := strings.CutPrefix(pattern, "/wp/v2/")
	if base, _, _ := strings.Cut(below, "/"); inCore && slices.Contains(coreRoutes, base) {
		return base
	}
	return ""
}

// mayCover reports whether a route is selected, or would be if it proved to have custom fields.
func (s Selection) mayCover(pattern string, route site.Route) bool {
	if pattern == "/"+route.Namespace {
		return false // an index
	}
	if !s.isDefault() {
		return slices.ContainsFunc(s.Routes, func(prefix string) bool { return isRouteUnder(pattern, prefix) })
	}
	if base := coreBase(pattern); base != "" {
		return slices.Contains(extensible, base) && (pattern == "/wp/v2/"+base || isItemOf(pattern, "/wp/v2/"+base))
	}
	return !slices.Contains(coreNamespaces, route.Namespace)
}

// isExtended reports whether one of core's schemas has fields that the library's model lacks.
func isExtended(schema *site.Schema) bool {
	base := baseOf(schema)
	if base == nil {
		return false
	}
	for name, property := range schema.Properties {
		switch name {
		case "meta", "acf":
			for key := range property.Properties {
				if !slices.Contains(stockMeta, key) {
					return true
				}
			}
		case "password": // a user's is only written
		default:
			if _, known := base.fields()[name]; !known {
				return true
			}
		}
	}
	return false
}

// Select returns the part of s that the selection covers. Naming something that is not there is an error.
func (s *Snapshot) Select(selection Selection) (*Snapshot, error) {
	chosen := &Snapshot{Chosen: true, Routes: site.Routes{}}
	for pattern, route := range s.Routes {
		covered := selection.mayCover(pattern, route)
		if base := coreBase(pattern); covered && base != "" && selection.isDefault() {
			covered = isExtended(s.Routes["/wp/v2/"+base].Schema)
		}
		if covered || s.Chosen && selection.isDefault() {
			route.Links = nil // they hold the site's address
			chosen.Routes[pattern] = route
		}
	}
	var names []string
	for _, ability := range s.Abilities {
		if selection.isDefault() || slices.ContainsFunc(selection.Abilities, func(prefix string) bool { return isUnder(ability.Name, prefix) }) {
			chosen.Abilities, names = append(chosen.Abilities, ability), append(names, ability.Name)
		}
	}
	slices.SortStableFunc(chosen.Abilities, func(a, b Ability) int { return strings.Compare(a.Name, b.Name) })

	err := errors.Join(
		unmatched("route", selection.Routes, slices.Collect(maps.Keys(chosen.Routes)), isRouteUnder),
		unmatched("ability", selection.Abilities, names, isUnder))
	if err == nil && len(chosen.Routes)+len(chosen.Abilities) == 0 {
		err = errors.New("the library already covers all that the site shows; a custom type or meta key needs show_in_rest, and --route takes core's routes too")
	}
	return chosen, err
}

func unmatched(kind string, prefixes, names []string, matches func(name, prefix string) bool) error {
	for _, prefix := range prefixes {
		if !slices.ContainsFunc(names, func(name string) bool { return matches(name, prefix) }) {
			return fmt.Errorf("the schema has no %s at or below %q; is it registered with show_in_rest?", kind, prefix)
		}
	}
	return nil
}
