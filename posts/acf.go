package posts

import (
	"bytes"
	"encoding/json"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/rest"
)

// FormattedACF asks Advanced Custom Fields for each field's return format, such as an
// object in place of an image's id. Values in that format cannot be written back.
func FormattedACF() rest.Option { return rest.Param("acf_format", "standard") }

// BlanksAsNull returns values, for [Input.ACF], with null in place of each "" and [] at any depth.
//
// Advanced Custom Fields shows an empty number, image or relationship as "", yet refuses that
// in a write. Null clears a field of any type, though one with a default value goes back to it.
func BlanksAsNull(values any) json.Marshaler { return blanksAsNull{values} }

type blanksAsNull struct{ values any }

func (b blanksAsNull) MarshalJSON() ([]byte, error) {
	tree, err := jsonTree(b.values)
	if err != nil {
		return nil, err
	}
	return json.Marshal(nullBlanks(tree))
}

func nullBlanks(node any) any {
	switch value := node.(type) {
	case string:
		if value == "" {
			return nil
		}
	case []any:
		if len(value) == 0 {
			return nil
		}
		for i, child := range value {
			value[i] = nullBlanks(child)
		}
	case map[string]any:
		for name, child := range value {
			value[name] = nullBlanks(child)
		}
	}
	return node
}

// jsonTree returns v's JSON as maps and slices, with numbers kept exact.
func jsonTree(v any) (tree any, err error) {
	data, err := phpjson.Marshal(v)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = decoder.Decode(&tree)
	return tree, err
}
