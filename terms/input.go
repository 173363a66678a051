package terms

// Input is the body of a write. A nil field is left alone.
type Input struct {
	// Name is required for a new term.
	Name *string `json:"name,omitzero"`
	// Slug is made from the name by default.
	Slug        *string `json:"slug,omitzero"`
	Description *string `json:"description,omitzero"`
	// Parent is for taxonomies with levels. 0 is the top.
	Parent *int64 `json:"parent,omitzero"`
	// Meta is a struct or map of registered meta. Keys that it omits are left alone, and null deletes one.
	Meta any `json:"meta,omitzero"`
	// ACF is the same for the fields of Advanced Custom Fields.
	ACF any `json:"acf,omitzero"`
	// Extra is sent beside the other fields, and replaces those of the same name. A nil value sends null.
	Extra map[string]any `json:"-"`
}
