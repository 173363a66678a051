package phpjson

import "encoding/json"

// MarshalOneOrMany writes a list of one name as that name.
func MarshalOneOrMany(names []string) ([]byte, error) {
	if len(names) == 1 {
		return json.Marshal(names[0])
	}
	return json.Marshal(names)
}

// UnmarshalOneOrMany reads a name or a list of them.
func UnmarshalOneOrMany(data []byte, names *[]string) error {
	var name string
	if json.Unmarshal(data, &name) == nil && name != "" {
		*names = []string{name}
		return nil
	}
	_, err := Unmarshal(data, names)
	return err
}
