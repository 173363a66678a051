package woocommerce

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/rest"
)

// ZoneService serves shipping zones. Zone 0 covers every place that no other does.
//
// https://woocommerce.github.io/woocommerce-rest-api-docs/#shipping-zones
type ZoneService struct{ *Unpaged[Zone, ZoneInput] }

// Zone is a set of places with the same shipping methods.
type Zone struct {
	ID    int64  `json:"id"`
	Name  string `json:"name"`
	Order int    `json:"order"`
	Extensions
}

// ZoneInput is the body of a create or an update. A new zone needs a Name.
type ZoneInput struct {
	Name  string         `json:"name,omitzero"`
	Order *int           `json:"order,omitzero"`
	Extra map[string]any `json:"-"`
}

// Location is a place in a zone.
type Location struct {
	// Type is "continent", "country", "state" or "postcode".
	Type string `json:"type"`
	// Code is such as "EU", "DE", "US:CA" or "902*".
	Code string `json:"code"`
}

// Locations returns a zone's places.
func (s *ZoneService) Locations(ctx context.Context, zoneID int64, opts ...rest.Option) ([]Location, error) {
	return list[Location](ctx, s.at.below(zoneID, "locations"), nil, opts)
}

// SetLocations replaces a zone's places. With none, the zone covers every place.
func (s *ZoneService) SetLocations(ctx context.Context, zoneID int64, locations []Location, opts ...rest.Option) ([]Location, error) {
	target := s.at.below(zoneID, "locations")
	for i, location := range locations { // the shop would skip it, and could be left with none
		if strings.TrimSpace(location.Code) == "" || !slices.Contains([]string{"continent", "country", "state", "postcode"}, location.Type) {
			return nil, fmt.Errorf(`wordpress: %s: location %d needs a Code, and the Type "continent", "country", "state" or "postcode"`, target.route, i)
		}
	}
	stored, err := act[[]Location](ctx, http.MethodPut, target, append([]Location{}, locations...), opts)
	if err != nil {
		return nil, err
	} else if len(*stored) < len(locations) {
		lost := map[string]string{"locations": fmt.Sprintf("the shop has %d of %d", len(*stored), len(locations))}
		return *stored, &rest.NotKeptError{Route: target.route, ID: zoneID, Fields: lost}
	}
	return *stored, nil
}

// Methods returns the service for one zone's shipping methods.
func (s *ZoneService) Methods(zoneID int64) *Unpaged[ZoneMethod, ZoneMethodInput] {
	return newUnpaged[ZoneMethod, ZoneMethodInput](s.at.below(zoneID, "methods"))
}

// ZoneMethod is a shipping method as one zone offers it.
type ZoneMethod struct {
	ID                int64              `json:"id"`
	InstanceID        int64              `json:"instance_id"`
	Title             string             `json:"title"`
	Order             int                `json:"order"`
	Enabled           bool               `json:"enabled"`
	MethodID          string             `json:"method_id"`
	MethodTitle       string             `json:"method_title"`
	MethodDescription string             `json:"method_description"`
	Settings          map[string]Setting `json:"settings"`
	Extensions
}

// ZoneMethodInput is the body of a create or an update.
type ZoneMethodInput struct {
	// MethodID is a [ShippingMethod]'s, such as "flat_rate". A new method needs it.
	MethodID string `json:"method_id,omitzero"`
	Order    *int   `json:"order,omitzero"`
	Enabled  *bool  `json:"enabled,omitzero"`
	// Settings holds new values by their ids, such as "cost".
	Settings map[string]any `json:"settings,omitzero"`
}

// ShippingMethod is a kind of method, such as a flat rate.
type ShippingMethod struct {
	ID          string `json:"id"`
	Title       string `json:"title"`
	Description string `json:"description"`
	Extensions
}
