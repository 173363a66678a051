package kept

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// value compares free-form data, which PHP respells freely: 1 for true, "5" for 5, "" for null.
func (c *comparison) value(path string, sent, stored any) {
	switch sent := sent.(type) {
	case map[string]any:
		members, _ := stored.(map[string]any)
		for key, member := range sent {
			if kept, present := members[key]; present {
				c.value(path+"."+key, member, kept)
			} else if key == syncStatus && c.has(key) {
				kept, _ = c.stored(key)
				c.value(path+"."+key, member, kept)
			} else if member != nil {
				c.lose(path+"."+key, "the site does not know it; is it registered for the REST API?")
			}
		}
		// Meta and ACF merge what they are sent. Any other value may be replaced whole.
		if c.exact && path != "meta" && path != "acf" && len(members) != len(sent) {
			c.lose(path, "the site has more")
		}
	case unread:
		if c.exact {
			c.lose(path, "it cannot be compared")
		}
	case []any:
		c.list(path, sent, stored)
	default:
		switch problem := c.scalar(sent, stored); {
		case problem == "":
		case !c.exact && listIn(sent) != nil && listIn(stored) != nil:
			// WordPress filters an author's footnotes, which are JSON in a text, and encodes them anew.
			c.list(path, listIn(sent), listIn(stored))
		default:
			c.lose(path, "%s", problem)
		}
	}
}

// listIn returns the list that a text holds as JSON, or nil.
func listIn(value any) []any {
	text, _ := value.(string)
	if !strings.HasPrefix(text, "[") || !json.Valid([]byte(text)) {
		return nil
	}
	list, _ := valueIn([]byte(text)).([]any)
	return list
}

func (c *comparison) list(path string, sent []any, stored any) {
	elements, isList := stored.([]any)
	if !isList && !isBlank(stored) {
		elements = []any{stored} // ACF gives the only choice of a field that takes one
	}
	switch {
	case len(elements) < len(sent), c.exact && len(elements) != len(sent):
		c.lose(path, "the site has %d of %d values", len(elements), len(sent))
	case !c.exact && slices.Equal(slices.Sorted(slices.Values(scalarsIn(sent))), slices.Sorted(slices.Values(scalarsIn(elements)))) && len(scalarsIn(sent)) == len(sent):
		// Meta with several values keeps those that it already had in their old order.
	default:
		for i, element := range sent {
			c.value(fmt.Sprintf("%s.%d", path, i), element, elements[i])
		}
	}
}

// scalar says what is wrong, or "".
func (c *comparison) scalar(sent, stored any) string {
	sentText, sentIsText := sent.(string)
	storedText, storedIsText := stored.(string)
	_, storedIsScalar := spell(stored)
	switch {
	case sentIsText && storedIsText && c.exact:
		if sentText != storedText {
			return "the text differs"
		}
	case sentIsText && storedIsText:
		if !sameNumber(sent, stored) {
			return lostMarkup(sentText, storedText)
		}
	case sent == nil && (!c.exact || stored == nil || stored == ""): // null brings a default back
	case isBlank(sent) && isBlank(stored) && (!c.exact || stored == nil && sent != ""):
	case !storedIsScalar && !isBlank(stored) && !c.exact: // ACF can expand an id into its item
	case !sameNumber(sent, stored):
		if isBlank(stored) {
			return "it is empty"
		}
		return "the site has another value"
	}
	return ""
}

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
