package wptest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/wordpress/wordpress/wptest/internal/php"
	"github.com/wordpress/wordpress/wptest/internal/schema"
)

// Meta is a meta key that the API shows, as register_meta declares it.
type Meta struct {
	Key string
	// Type is "string" (the default), "integer", "number", "boolean", "array" or "object".
	Type string
	// Multiple makes the value a list of Type, as 'single' => false does.
	Multiple bool
	// Default is shown where nothing is stored. Nil means the type's empty value.
	Default any
}

type metaKey struct {
	name     string
	multiple bool
	schema   schema.Schema // holds the default
}

var emptyMeta = map[string]any{"string": "", "integer": 0, "number": 0, "boolean": false, "array": []any{}, "object": []any{}}

// RegisterMeta shows a meta key on the things of one kind: a post type, a taxonomy, "user" or "comment".
// As in WordPress, keys that are not registered are dropped from writes without an error.
func (s *Server) RegisterMeta(kind string, m Meta) {
	s.mu.Lock()
	defer s.mu.Unlock()
	m.Type = cmp.Or(m.Type, "string")
	switch {
	case m.Key == "":
		s.misuse("meta needs a Key")
	case emptyMeta[m.Type] == nil:
		s.misuse("meta %q has the unknown type %q", m.Key, m.Type)
	case s.postType(kind) == nil && s.taxonomy(kind) == nil && kind != "user" && kind != "comment":
		s.misuse("meta %q: %q is not a post type, a taxonomy, \"user\" or \"comment\"", m.Key, kind)
	}
	described := schema.Schema{"type": m.Type, "default": emptyMeta[m.Type]}
	if m.Multiple {
		described = schema.List(described).Default([]any{})
	}
	if m.Default != nil {
		described = described.Default(s.plain(m.Default))
	}
	s.meta[kind] = append(slices.DeleteFunc(s.meta[kind], func(k metaKey) bool { return k.name == m.Key }), metaKey{m.Key, m.Multiple, described})
}

// plain copies seed data, so that the caller's later changes do not reach the site.
func (s *Server) plain(v any) any {
	copied, err := php.Plain(v)
	if err != nil {
		s.misuse("%v", err)
	}
	return copied
}

func (s *Server) plainMap(m map[string]any) map[string]any {
	if len(m) == 0 {
		return nil
	}
	return s.plain(m).(map[string]any)
}

// showMeta renders the registered keys. A stored value of the wrong type reads as null.
func (c *call) showMeta(kind string, stored map[string]any) any {
	var out php.Object
	for _, key := range c.meta[kind] {
		value, ok := stored[key.name]
		if !ok {
			value = key.schema["default"]
		}
		value, _ = key.schema.Check(key.name, value)
		out = out.With(key.name, value)
	}
	return out
}

// writeMeta applies the call's meta. It runs after the rest of a write, and stores the good keys even
// if one is bad, so an error from it does not mean that nothing was saved.
func (c *call) writeMeta(kind string, stored *map[string]any) (failure *reply) {
	for _, key := range c.meta[kind] {
		value, sent := c.object("meta")[key.name]
		if !sent {
			continue
		}
		if value == nil {
			*stored = maps.Clone(*stored)
			delete(*stored, key.name)
		} else if value, bad := key.schema.Check("meta."+key.name, value); bad == nil {
			if key.multiple {
				value = keepPlaces((*stored)[key.name], value.([]any))
			}
			*stored = with(*stored, key.name, value)
		} else if failure == nil {
			failure = fail(http.StatusBadRequest, bad.Code, bad.Message)
		}
	}
	return failure
}

// keepPlaces orders the new values of a key that has several. WordPress leaves the rows of those
// it already holds, so they come first and in their old order.
func keepPlaces(old any, values []any) []any {
	held, _ := old.([]any)
	slices.SortStableFunc(values, by(func(value any) uint {
		return uint(slices.IndexFunc(held, func(h any) bool { return fmt.Sprint(h) == fmt.Sprint(value) })) // -1 sorts last
	}))
	return values
}
