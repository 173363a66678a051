package phpform

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/internal/phpjson"
)

// Fields spells the JSON of in as PHP's nested form fields. WordPress restores their types from its schema.
func Fields(in any) (url.Values, error) {
	encoded, err := phpjson.Marshal(in)
	if err != nil {
		return nil, err
	}
	var members map[string]any
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	if err := decoder.Decode(&members); err != nil {
		return nil, err
	}
	fields := url.Values{}
	for name, value := range members {
		if err := addField(fields, name, value); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

func addField(fields url.Values, name string, value any) error {
	members := map[string]any{}
	switch value := value.(type) {
	case nil:
		return nil // a new item has nothing to clear
	case bool:
		// PHP would take "false" for true wherever no schema says otherwise.
		fields.Set(name, map[bool]string{false: "0", true: "1"}[value])
		return nil
	case []any:
		for i, element := range value {
			members[strconv.Itoa(i)] = element
		}
	case map[string]any:
		members = value
	default:
		fields.Set(name, fmt.Sprint(value))
		return nil
	}
	for key, member := range members {
		if key == "" || strings.ContainsAny(key, "[]\r\n") {
			return fmt.Errorf("a form cannot hold the key %q in %s", key, name)
		}
		if err := addField(fields, name+"["+key+"]", member); err != nil {
			return err
		}
	}
	return nil
}

// CheckID refuses a write whose query or input names an id other than own, which WordPress would prefer to the route's.
func CheckID(own string, query url.Values, in any) error {
	named := slices.Clip(query["id"])
	body, _ := phpjson.Marshal(in) // whoever sends it reports an input that cannot be encoded
	for name, value := range phpjson.Members(body) {
		if name == "id" && string(value()) != "null" {
			named = append(named, strings.Trim(string(value()), `"`))
		}
	}
	if i := slices.IndexFunc(named, func(id string) bool { return id != own }); i >= 0 {
		return fmt.Errorf("the input has id %s, which WordPress would edit instead; leave the id out", named[i])
	}
	return nil
}
