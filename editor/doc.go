// Package editor covers the routes behind WordPress's site editor: themes, templates, global styles,
// fonts, menus, navigation, widgets, block types, patterns, icons and view configuration.
//
// The services are fields of the client, such as client.Templates and client.Menus, and are safe for
// concurrent use. Nearly all of them need credentials. A route that the site is too old to have
// gives [rest.ErrNoRoute].
//
// Where WordPress does not page a route, List returns a slice of everything instead of a [rest.Page].
package editor
