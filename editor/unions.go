package editor

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/wordpress/wordpress/internal/phpjson"
)

// Strings is a list that WordPress may send as a single string, or as [""] when it is empty.
type Strings []string

// UnmarshalJSON reads a string or a list, and leaves out empty strings.
func (s *Strings) UnmarshalJSON(data []byte) error {
	list, err := decodeOneOrMany[string](data)
	if list != nil {
		list = slices.DeleteFunc(list, func(text string) bool { return text == "" })
	}
	*s = list
	return err
}

// decodeOneOrMany reads a list that a string may stand for as its only element.
func decodeOneOrMany[T any](data []byte) (list []T, err error) {
	if startsWith(data, '"') {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	err = decodeNested(data, &list)
	return list, err
}

// decodeShorthand reads an object, or a string that stands for one of its members.
func decodeShorthand[S ~string](data []byte, object any, member *S) error {
	if startsWith(data, '"') {
		return json.Unmarshal(data, member)
	}
	return decodeNested(data, object)
}

// decodeNested reads what it can into v. The error for the rest becomes a warning on the response.
func decodeNested(data []byte, v any) error {
	problems, err := phpjson.Unmarshal(data, v)
	if err == nil && len(problems) > 0 {
		return fmt.Errorf("%s: %s", problems[0].Path, problems[0].Message)
	}
	return err
}

func startsWith(data []byte, first byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(data), []byte{first})
}
