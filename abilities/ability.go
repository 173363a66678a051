package abilities

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
)

// Ability describes an action that a site offers.
type Ability struct {
	// Name has the form "namespace/name".
	Name        string `json:"name"`
	Label       string `json:"label"`
	Description string `json:"description"`
	// Category is the slug of a [Category].
	Category string `json:"category"`
	// InputSchema and OutputSchema are JSON Schemas as the site sent them, with [] for none.
	InputSchema  json.RawMessage `json:"input_schema,omitzero"`
	OutputSchema json.RawMessage `json:"output_schema,omitzero"`
	Meta         Meta            `json:"meta"`

	Links json.RawMessage            `json:"_links,omitzero"`
	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// Meta is what an ability's author says about it.
type Meta struct {
	Annotations Annotations `json:"annotations"`
	ShowInREST  bool        `json:"show_in_rest"`
	// Public marks an ability that is meant for outside clients, from WordPress 7.1.
	Public bool `json:"public"`

	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// Annotations describe an ability's effects. Nil means that its author did not say.
type Annotations struct {
	ReadOnly    *bool `json:"readonly"`
	Destructive *bool `json:"destructive"`
	Idempotent  *bool `json:"idempotent"`

	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// Method returns the only HTTP method by which WordPress runs an ability with these annotations.
func (a Annotations) Method() string {
	switch {
	case isTrue(a.ReadOnly):
		return http.MethodGet
	case isTrue(a.Destructive) && isTrue(a.Idempotent):
		return http.MethodDelete
	}
	return http.MethodPost
}

func isTrue(flag *bool) bool { return flag != nil && *flag }

// Query selects abilities. The zero Query selects all.
type Query struct {
	Page int `url:"page,omitempty"`
	// PerPage is 50 by default and at most 100.
	PerPage int `url:"per_page,omitempty"`

	// Category is a category's slug.
	Category string `url:"category,omitempty"`
	// Namespace is the part of a name before the slash.
	Namespace string `url:"namespace,omitempty"`
	// ReadOnly, Destructive and Idempotent match annotations. One that the author left unset matches neither value.
	ReadOnly    *bool `url:"meta[annotations][readonly],omitempty"`
	Destructive *bool `url:"meta[annotations][destructive],omitempty"`
	Idempotent  *bool `url:"meta[annotations][idempotent],omitempty"`

	Extra url.Values `url:"-"`
}

// hasNewFilters reports whether q uses the filters that early versions of the API ignore.
func (q Query) hasNewFilters() bool {
	return q.Namespace != "" || q.ReadOnly != nil || q.Destructive != nil || q.Idempotent != nil
}

// excludes applies those filters.
func (q Query) excludes(a Ability) bool {
	differs := func(want, got *bool) bool { return want != nil && (got == nil || *got != *want) }
	namespace, _, _ := strings.Cut(a.Name, "/")
	stated := a.Meta.Annotations
	return q.Namespace != "" && !strings.EqualFold(namespace, strings.Trim(q.Namespace, "/ ")) ||
		differs(q.ReadOnly, stated.ReadOnly) || differs(q.Destructive, stated.Destructive) || differs(q.Idempotent, stated.Idempotent)
}
