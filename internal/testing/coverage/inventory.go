package coverage

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

// An Inventory holds the dotted names of each subject (see [Gap]) in one version of WordPress.
type Inventory map[string][]string

// Inventory lists what the site's index describes.
func (r *Recorder) Inventory() Inventory {
	inventory := Inventory{}
	for name, route := range r.routes {
		for _, op := range operationsOf(name, route) {
			side := querySide
			if op.method == http.MethodPost {
				side = inputSide
			}
			inventory[op.String()] = side.names("", arguments(op, route))
		}
		if route.Schema != nil {
			inventory[fieldsOf+name] = modelSide.names("", *route.Schema)
		}
	}
	return inventory
}

// ParseInventory reads what [Inventory.String] wrote.
func ParseInventory(text string) Inventory {
	inventory := Inventory{}
	for line := range strings.Lines(text) {
		subject, names, _ := strings.Cut(line, ":")
		inventory[subject] = strings.Fields(names)
	}
	return inventory
}

// String returns a line for each subject, in order.
func (inv Inventory) String() string {
	var text strings.Builder
	for _, subject := range slices.Sorted(maps.Keys(inv)) {
		text.WriteString(strings.Join(append([]string{subject + ":"}, inv[subject]...), " ") + "\n")
	}
	return text.String()
}

// Operations counts the operations.
func (inv Inventory) Operations() (n int) {
	for subject := range inv {
		if !strings.HasPrefix(subject, fieldsOf) {
			n++
		}
	}
	return n
}

// HasRoute reports whether a route is listed.
func (inv Inventory) HasRoute(route string) bool {
	for subject := range inv {
		if strings.HasSuffix(subject, " "+route) {
			return true
		}
	}
	return false
}

// Requires reports whether a gap is one that this version has too. No index lists the members of
// replies that lack a schema, so those are required unless the site is newer than the inventory.
func (inv Inventory) Requires(gap Gap, siteIsNewer bool) bool {
	if strings.HasPrefix(gap.Subject, replyOf) {
		return !siteIsNewer
	}
	names, listed := inv[gap.Subject]
	return listed && (gap.Name == "" || slices.Contains(names, gap.Name))
}
