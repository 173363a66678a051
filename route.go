package wordpress

import (
	"cmp"
	"strings"

	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/rest"
)

// routeTemplate returns a request's route with a placeholder for each part that varies, so that
// there are few distinct values. Past the resource, a word that core does not use counts as varying.
func routeTemplate(req *rest.Request) string {
	path, _, _ := strings.Cut(redact.URL(cmp.Or(req.URL, req.Route)), "?")
	if req.URL != "" {
		// The site's own endpoints are at its top, and anything deeper is a page or a file.
		if path = strings.TrimLeft(path, "/"); req.Output == nil && !strings.HasPrefix(req.URL, "//") &&
			(!strings.Contains(path, "/") || strings.HasPrefix(path, "wp-admin/")) {
			return "/" + path
		}
		return "{url}"
	}
	const namespaceAndResource = 3
	var parts []string
	for i, part := range strings.Split(strings.Trim(path, "/"), "/") {
		switch {
		case part != "" && strings.Trim(part, "0123456789") == "":
			part = "{id}"
		case i >= namespaceAndResource && !isFixedWord(part):
			if part = "{name}"; parts[len(parts)-1] == part {
				continue // names such as a template's have slashes in them
			}
		}
		parts = append(parts, part)
	}
	return "/" + strings.Join(parts, "/")
}

func isFixedWord(word string) bool {
	switch word {
	case "revisions", "autosaves", "me", "application-passwords", "introspect", "post-process", "edit", "sideload", "finalize",
		"lookup", "themes", "variations", "font-faces", "encode", "render", "search", "patterns", "categories", "run",
		"batch", "validate", "refresh":
		return true
	}
	return false
}
