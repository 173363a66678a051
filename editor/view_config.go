package editor

import (
	"context"
	"encoding/json"
	"net/url"

	"github.com/wordpress/wordpress/rest"
)

// ViewConfig says how the admin screens list and edit one kind of item.
type ViewConfig struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Version is that of this format.
	Version     int  `json:"version"`
	DefaultView View `json:"default_view"`
	// DefaultLayouts holds the layouts on offer, and what each changes in the default view.
	DefaultLayouts map[ViewType]View `json:"default_layouts"`
	ViewList       []NamedView       `json:"view_list"`
	Form           Form              `json:"form"`

	Links    json.RawMessage            `json:"_links,omitzero"`
	Embedded json.RawMessage            `json:"_embedded,omitzero"`
	Extra    map[string]json.RawMessage `json:"_extra,omitzero"`
}

// ViewType is a way of laying out a list.
type ViewType string

// The layouts of WordPress core.
const (
	ViewTable       ViewType = "table"
	ViewList        ViewType = "list"
	ViewGrid        ViewType = "grid"
	ViewActivity    ViewType = "activity"
	ViewPickerGrid  ViewType = "pickerGrid"
	ViewPickerTable ViewType = "pickerTable"
)

// NamedView is a view that the screen offers by name, such as "Drafts".
type NamedView struct {
	Slug  string `json:"slug"`
	Title string `json:"title"`
	// View holds what differs from the default view.
	View View `json:"view,omitzero"`
}

// View is the state of a list. Views are laid over one another, so nil and empty mean unchanged.
type View struct {
	Type    ViewType     `json:"type,omitzero"`
	Layout  ViewLayout   `json:"layout,omitzero"`
	Filters []ViewFilter `json:"filters,omitzero"`
	Sort    ViewSort     `json:"sort,omitzero"`
	GroupBy ViewGroup    `json:"groupBy,omitzero"`
	PerPage int          `json:"perPage,omitzero"`
	// Fields names the fields shown besides the title, media and description.
	Fields                []string `json:"fields,omitzero"`
	TitleField            string   `json:"titleField,omitzero"`
	MediaField            string   `json:"mediaField,omitzero"`
	DescriptionField      string   `json:"descriptionField,omitzero"`
	ShowTitle             *bool    `json:"showTitle,omitzero"`
	ShowMedia             *bool    `json:"showMedia,omitzero"`
	ShowDescription       *bool    `json:"showDescription,omitzero"`
	ShowLevels            *bool    `json:"showLevels,omitzero"`
	InfiniteScrollEnabled *bool    `json:"infiniteScrollEnabled,omitzero"`

	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// ViewLayout holds the options of a [ViewType].
type ViewLayout struct {
	// Density is "compact", "balanced" or "comfortable".
	Density string `json:"density,omitzero"`
	// Styles, by field, and EnableMoving apply to tables.
	Styles       map[string]ColumnStyle `json:"styles,omitzero"`
	EnableMoving *bool                  `json:"enableMoving,omitzero"`
	// BadgeFields and PreviewSize apply to grids.
	BadgeFields []string `json:"badgeFields,omitzero"`
	PreviewSize float64  `json:"previewSize,omitzero"`
}

// ColumnStyle sizes a table's column. A width is a CSS length, or a bare number of pixels.
type ColumnStyle struct {
	Width    string `json:"width,omitzero"`
	MinWidth string `json:"minWidth,omitzero"`
	MaxWidth string `json:"maxWidth,omitzero"`
	// Align is "start", "center" or "end".
	Align string `json:"align,omitzero"`
}

// ViewFilter is a condition on the items in a view.
type ViewFilter struct {
	Field string `json:"field"`
	// Operator is a comparison such as "is", "isAny" or "before".
	Operator string `json:"operator"`
	Value    any    `json:"value"`
	// IsLocked reports that users cannot remove the filter.
	IsLocked bool `json:"isLocked,omitzero"`
}

// ViewSort is the order of a view.
type ViewSort struct {
	Field     string     `json:"field"`
	Direction rest.Order `json:"direction"`
}

// ViewGroup gathers the items of a view under headings.
type ViewGroup struct {
	Field     string     `json:"field"`
	Direction rest.Order `json:"direction"`
	ShowLabel *bool      `json:"showLabel,omitzero"`
}

// Form is the panel for editing one item.
type Form struct {
	Layout FormLayout  `json:"layout,omitzero"`
	Fields []FormField `json:"fields,omitzero"`
}

// FormField is a field of a form, or a group of them.
type FormField struct {
	ID          string      `json:"id"`
	Label       string      `json:"label,omitzero"`
	Description string      `json:"description,omitzero"`
	Layout      FormLayout  `json:"layout,omitzero"`
	Children    []FormField `json:"children,omitzero"`
}

// UnmarshalJSON also reads a bare id.
func (f *FormField) UnmarshalJSON(data []byte) error {
	type object FormField
	return decodeShorthand(data, (*object)(f), &f.ID)
}

// FormLayout arranges a form or a field. Type decides which of the other fields apply.
type FormLayout struct {
	// Type is "regular", "panel", "card", "row" or "details".
	Type string `json:"type,omitzero"`
	// LabelPosition is "top", "side" or "none".
	LabelPosition string      `json:"labelPosition,omitzero"`
	Summary       FormSummary `json:"summary,omitzero"`

	// For panels.
	OpenAs         PanelOpening `json:"openAs,omitzero"`
	EditVisibility string       `json:"editVisibility,omitzero"`

	// For cards.
	WithHeader    *bool `json:"withHeader,omitzero"`
	IsOpened      *bool `json:"isOpened,omitzero"`
	IsCollapsible *bool `json:"isCollapsible,omitzero"`

	// For rows. Styles is by field.
	Alignment string              `json:"alignment,omitzero"`
	Styles    map[string]RowStyle `json:"styles,omitzero"`
}

// RowStyle sizes a field in a row.
type RowStyle struct {
	// Flex is the CSS value.
	Flex string `json:"flex,omitzero"`
}

// PanelOpening says how a panel opens for editing.
type PanelOpening struct {
	// Type is "dropdown" or "modal".
	Type        string `json:"type"`
	ApplyLabel  string `json:"applyLabel,omitzero"`
	CancelLabel string `json:"cancelLabel,omitzero"`
}

// UnmarshalJSON also reads a bare type.
func (p *PanelOpening) UnmarshalJSON(data []byte) error {
	type object PanelOpening
	return decodeShorthand(data, (*object)(p), &p.Type)
}

// FormSummary lists the fields that stand for a closed panel, card or details element.
type FormSummary []SummaryField

// UnmarshalJSON also reads a single id.
func (s *FormSummary) UnmarshalJSON(data []byte) (err error) {
	*s, err = decodeOneOrMany[SummaryField](data)
	return err
}

// SummaryField is a field of a [FormSummary].
type SummaryField struct {
	ID string `json:"id"`
	// Visibility is "always" or "when-collapsed".
	Visibility string `json:"visibility,omitzero"`
}

// UnmarshalJSON also reads a bare id.
func (f *SummaryField) UnmarshalJSON(data []byte) error {
	type object SummaryField
	return decodeShorthand(data, (*object)(f), &f.ID)
}

// ViewConfigService reads the configuration of admin screens, which WordPress 7.1 introduced.
type ViewConfigService struct{ client rest.Doer }

// NewViewConfig returns the service for /wp/v2/view-config.
func NewViewConfig(client rest.Doer) *ViewConfigService { return &ViewConfigService{client} }

// Get returns the configuration for one kind of item, such as kind "postType" and name "page".
func (s *ViewConfigService) Get(ctx context.Context, kind, name string, opts ...rest.Option) (*ViewConfig, error) {
	req := rest.Request{Route: "/wp/v2/view-config", Query: url.Values{"kind": {kind}, "name": {name}}}
	return rest.Send[ViewConfig](ctx, s.client, req, opts...)
}
