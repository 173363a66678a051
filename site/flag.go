package site

import (
	"encoding/json"

	"github.com/wordpress/wordpress/internal/phpjson"
)

// WordPress has several fields that are a boolean, or a value that says "true, and in this way".

func decodeOrFlag[T string | []string](data []byte) (value T, flag bool, err error) {
	if _, err = phpjson.Unmarshal(data, &value); err != nil {
		_, err = phpjson.Unmarshal(data, &flag)
	}
	if len(value) == 0 {
		var none T
		value = none
	}
	return value, flag, err
}

func encodeOrFlag[T string | []string](value T, flag bool) ([]byte, error) {
	if len(value) > 0 {
		return json.Marshal(value)
	}
	return json.Marshal(flag)
}
