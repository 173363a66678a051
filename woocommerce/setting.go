package woocommerce

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

// Setting is one option of the shop, a gateway or a shipping method.
type Setting struct {
	ID          string `json:"id"`
	GroupID     string `json:"group_id"`
	Label       string `json:"label"`
	Description string `json:"description"`
	Tip         string `json:"tip"`
	Placeholder string `json:"placeholder"`
	// Type is the kind of form field, such as "text", "select" or "checkbox". A checkbox's value is "yes" or "no".
	Type    string          `json:"type"`
	Value   json.RawMessage `json:"value,omitzero"`
	Default json.RawMessage `json:"default,omitzero"`
	// Options maps the values that can be chosen to their labels, sometimes in groups.
	Options json.RawMessage `json:"options,omitzero"`
	Extensions
}

// Decode reads the value into v, accepting PHP's spellings.
func (s Setting) Decode(v any) error { return rest.Meta{s.ID: s.Value}.Get(s.ID, v) }

// SettingGroup is a page of the shop's settings, such as "general".
type SettingGroup struct {
	ID          string   `json:"id"`
	Label       string   `json:"label"`
	Description string   `json:"description"`
	ParentID    string   `json:"parent_id"`
	SubGroups   []string `json:"sub_groups"`
	Extensions
}

// SettingChange is a new value for one of the shop's settings.
type SettingChange struct {
	Group string `json:"group_id"`
	ID    string `json:"id"`
	Value any    `json:"value"`
}

type settingInput struct {
	Value any `json:"value"`
}

// SettingService serves the shop's settings.
//
// https://woocommerce.github.io/woocommerce-rest-api-docs/#setting-options
type SettingService struct{ at resource }

// Groups returns every group.
func (s *SettingService) Groups(ctx context.Context, opts ...rest.Option) ([]SettingGroup, error) {
	return list[SettingGroup](ctx, s.at, nil, opts)
}

// List returns every setting of a group.
func (s *SettingService) List(ctx context.Context, group string, opts ...rest.Option) ([]Setting, error) {
	r, err := s.at.named(group)
	if err != nil {
		return nil, err
	}
	return list[Setting](ctx, r, nil, opts)
}

// Get returns one setting, such as "woocommerce_currency" in "general".
func (s *SettingService) Get(ctx context.Context, group, id string, opts ...rest.Option) (*Setting, error) {
	r, err := s.at.named(group, id)
	if err != nil {
		return nil, err
	}
	return get[Setting](ctx, r, nil, opts)
}

// Update changes one setting.
func (s *SettingService) Update(ctx context.Context, change SettingChange, opts ...rest.Option) (*Setting, error) {
	r, err := s.at.named(change.Group, change.ID)
	if err != nil {
		return nil, err
	}
	return save[Setting](ctx, http.MethodPut, r, settingInput{change.Value}, opts)
}

// Batch changes settings of any groups, as [Service.Batch] does items. The shop checks their values itself.
func (s *SettingService) Batch(ctx context.Context, changes []SettingChange, opts ...rest.Option) (Results[Setting], error) {
	// The route for several groups refuses every change, so each group gets requests of its own.
	b := newBatchRun[Setting](s.at, len(changes), opts)
	ctx = sitepin.Hold(ctx)
	for i, change := range changes {
		b.add("update", change.ID, s.at.below(change.Group, change.ID), settingInput{change.Value})
		if i+1 < len(changes) && changes[i+1].Group == change.Group {
			continue
		}
		var err error
		if b.at, err = s.at.named(change.Group); err == nil {
			err = b.run(ctx)
		}
		if err != nil {
			return b.results, err
		}
	}
	return b.results, nil
}

// Gateway is a way to pay.
type Gateway struct {
	ID                string `json:"id"`
	Title             string `json:"title"`
	Description       string `json:"description"`
	Order             int    `json:"order"`
	Enabled           bool   `json:"enabled"`
	MethodTitle       string `json:"method_title"`
	MethodDescription string `json:"method_description"`
	// Supports has "refunds" if the gateway can [PayOut].
	Supports []string `json:"method_supports"`
	// Settings can hold the gateway's secret keys.
	Settings map[string]Setting `json:"settings"`
	Extensions
}

// GatewayInput is the body of an update. Fields that are nil are left alone.
type GatewayInput struct {
	Title       *string `json:"title,omitzero"`
	Description *string `json:"description,omitzero"`
	Order       *int    `json:"order,omitzero"`
	Enabled     *bool   `json:"enabled,omitzero"`
	// Settings holds new values by their ids.
	Settings map[string]any `json:"settings,omitzero"`
}

// GatewayService serves the payment gateways that are installed.
//
// https://woocommerce.github.io/woocommerce-rest-api-docs/#payment-gateways
type GatewayService struct{ *Catalog[Gateway] }

// Update changes the fields that in sets and leaves the rest alone.
func (s *GatewayService) Update(ctx context.Context, id string, in GatewayInput, opts ...rest.Option) (*Gateway, error) {
	r, err := s.at.named(id)
	if err != nil {
		return nil, err
	}
	return save[Gateway](ctx, http.MethodPut, r, in, opts)
}
