package kept

import (
	"encoding/json"
	"slices"
	"strconv"
)

// spell returns a scalar as PHP would store it.
func spell(value any) (text string, isScalar bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case json.Number:
		return value.String(), true
	case bool:
		if value {
			return "1", true
		}
		return "0", true
	}
	return "", false
}

// canonicalNumber spells a number or a truth value in one way, to the 14 digits in which PHP stores a fraction.
func canonicalNumber(value any) (text string, isNumber bool) {
	const phpPrecision = 14
	if text, _ = spell(value); text == "true" || text == "false" {
		return spell(text == "true")
	}
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return strconv.FormatInt(whole, 10), true
	}
	number, err := strconv.ParseFloat(text, 64)
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'g', phpPrecision, 64), 64) // it has just been written
	return strconv.FormatFloat(rounded, 'f', -1, 64), err == nil
}

func sameNumber(a, b any) bool {
	first, aIsNumber := canonicalNumber(a)
	second, bIsNumber := canonicalNumber(b)
	return aIsNumber && bIsNumber && first == second
}

// isBlank reports one of the ways in which WordPress says "nothing".
func isBlank(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	text, _ := spell(value)
	_, isText := value.(string)
	return text == "" || text == "0" && !isText
}

func isIDList(value any) bool {
	list, isList := value.([]any)
	return isList && !slices.ContainsFunc(list, func(element any) bool {
		_, isNumber := element.(json.Number)
		return !isNumber
	})
}

// scalarsIn spells the scalars of a list, or of the object that PHP makes of a list with gaps.
func scalarsIn(list any) (texts []string) {
	elements, _ := list.([]any)
	members, _ := list.(map[string]any)
	for _, member := range members {
		elements = append(elements, member)
	}
	for _, element := range elements {
		if text, isScalar := spell(element); isScalar {
			texts = append(texts, text)
		}
	}
	return texts
}
