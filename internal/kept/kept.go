// Package kept compares what a write sent with the item that WordPress holds. WordPress answers
// success although it drops unknown terms, unregistered meta and the markup that a user may not post.
package kept

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/internal/phpjson"
)

// Input is a write's members, by their JSON names.
type Input map[string]any

// InputOf returns nil unless in is sent as a JSON object.
func InputOf(in any) Input {
	encoded, isJSON := in.([]byte)
	if !isJSON {
		encoded, _ = phpjson.Marshal(in) // whoever sends it reports an input that cannot be encoded
	}
	members, _ := valueIn(encoded).(map[string]any)
	return members
}

func valueIn(data []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // what is not JSON has no value
	return value
}

// FormKey is the key of the request's value that holds the [Input] behind a multipart or escaped body.
type FormKey struct{}

// syncStatus is a pattern's meta that WordPress shows beside the item's other members instead.
const syncStatus = "wp_pattern_sync_status"

// Fields returns the members that a reply from route needs for the comparison.
func (in Input) Fields(route string) []string {
	names := append([]string{"id", "link"}, slices.Sorted(maps.Keys(in))...)
	if in["date"] != nil {
		names = append(names, "date_gmt")
	}
	if meta, _ := in["meta"].(map[string]any); meta[syncStatus] != nil {
		names = append(names, syncStatus)
	}
	switch core, judged := isJudged(route); {
	case !judged:
		return nil
	case !core:
		return append(names, "type", "taxonomy")
	}
	return names
}

// unread stands for a value of which only the presence can be checked.
type unread struct{}

// Under returns in as far as the reply to a request with query can show it. ACF's return formats change its values past comparing.
func (in Input) Under(query url.Values) Input {
	fields, _ := in["acf"].(map[string]any)
	if fields == nil || query.Get("acf_format") != "standard" {
		return in
	}
	in, fields = maps.Clone(in), maps.Clone(fields)
	for name := range fields {
		fields[name] = unread{}
	}
	in["acf"] = fields
	return in
}

// IsCreate reports a write that makes an item.
func IsCreate(method, route string) bool {
	last := path.Base(route)
	return method == http.MethodPost && strings.Trim(last, "0123456789") != "" && last != "me" && last != "settings"
}

// Lost maps each path, such as "meta.price", to what the item lacks of in. A value that WordPress only
// respelled is not lost. route is the item's or its collection's, and item is in the edit context.
func (in Input) Lost(route string, item []byte) map[string]string {
	c := comparison{route: route}
	c.run(in, item)
	return c.lost
}

// ValueLost is [Input.Lost] for one free-form value, as decoded with json.Number. An exact comparison also notes what may differ.
func ValueLost(path string, sent, stored any, exact bool) map[string]string {
	c := comparison{exact: exact}
	c.value(path, sent, stored)
	return c.lost
}

// IsHeld reports whether writing in would provably change nothing about the item.
func (in Input) IsHeld(route string, item []byte) bool {
	c := comparison{route: route, exact: true}
	return c.run(in, item) && c.lost == nil
}
