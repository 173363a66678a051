package terms

import (
	"encoding/json"
	"html"

	"github.com/wordpress/wordpress/rest"
)

// Term is a category, a tag or a term of any other taxonomy. Embed it in a struct to add a plugin's fields.
type Term struct {
	ID int64 `json:"id"`
	// Count is how many published posts have the term.
	Count int `json:"count"`
	// Description may hold HTML.
	Description string `json:"description"`
	Link        string `json:"link"`
	// Name is escaped for HTML, as in "R&amp;D". See [Term.PlainName].
	Name string `json:"name"`
	Slug string `json:"slug"`
	// Taxonomy is the registered name, such as "category" or "post_tag", which can differ from the route's.
	Taxonomy string `json:"taxonomy"`
	// Parent is 0 at the top level, and in taxonomies without levels.
	Parent int64     `json:"parent"`
	Meta   rest.Meta `json:"meta,omitzero"`
	// ACF holds the fields of Advanced Custom Fields.
	ACF rest.Meta `json:"acf,omitzero"`

	Links    json.RawMessage `json:"_links,omitzero"`
	Embedded json.RawMessage `json:"_embedded,omitzero"`
	// Extra holds the members that no field took, such as those of plugins.
	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// Field reads a member of Extra into v, accepting PHP's spellings. One that the reply lacks is [rest.ErrNotFound].
func (t *Term) Field(name string, v any) error { return rest.Meta(t.Extra).Get(name, v) }

// PlainName returns Name as it was typed, as in "R&D".
func (t *Term) PlainName() string { return html.UnescapeString(t.Name) }
