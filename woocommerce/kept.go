package woocommerce

import (
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/internal/kept"
)

// A comparison notes what an item lacks of a write or, if it is exact, all that is not sure to be the same.
type comparison struct {
	exact bool
	lost  map[string]string
}

var (
	// prose is filtered and wrapped in paragraphs, so only what is missing from it counts.
	prose = []string{"name", "title", "description", "short_description", "purchase_note", "customer_note", "note", "review", "reason", "value"}
	// respelled members change their case and separators, or turn from a slug into its name.
	respelled = []string{"code", "email", "email_restrictions", "username", "country", "state", "postcodes", "cities", "option", "options", "shipping_class", "tax_class", "class", "sku"}
	// measures are numbers although they are sent and stored as text.
	measures = []string{"regular_price", "sale_price", "weight", "length", "width", "height"}
	// ordered lists mean something else in another order.
	ordered = []string{"images", "downloads", "attributes", "options"}
)

func (w *write) compare(stored object, exact bool) *comparison {
	c, want := &comparison{exact: exact}, maps.Clone(w.want)
	for _, name := range w.optional {
		if _, shown := stored[name]; !shown && !exact {
			delete(want, name)
		}
	}
	if c.members("", want, stored); w.judge != nil {
		w.judge(c, stored)
	}
	return c
}

func (c *comparison) lose(path, format string, args ...any) {
	c.add(map[string]string{path: fmt.Sprintf(format, args...)})
}

func (c *comparison) add(lost map[string]string) {
	if c.lost == nil && lost != nil {
		c.lost = map[string]string{}
	}
	maps.Copy(c.lost, lost)
}

func (c *comparison) members(prefix string, sent, stored object) {
	for name, value := range sent {
		held, shown := stored[name]
		switch path := prefix + name; {
		case name == "src" && !c.exact: // the shop copies the file
		case name == "product_id" && textOf(value) == textOf(stored["variation_id"]):
		case !shown:
			c.lose(path, "the shop has no such field there")
		case name == "meta_data":
			c.meta(path, objectsIn(value), objectsIn(held))
		case name == "settings":
			c.settings(path, value, held)
		default:
			c.value(path, name, value, held)
		}
	}
}

func (c *comparison) value(path, name string, sent, stored any) {
	switch sent := sent.(type) {
	case object:
		if members, isObject := stored.(object); !isObject && len(sent) > 0 {
			c.lose(path, "it is empty")
		} else if name == "image" && len(sent) == 0 && len(members) > 0 {
			c.lose(path, "it was not removed")
		} else {
			c.members(path+".", sent, members)
		}
	case []any:
		elements, _ := stored.([]any)
		c.list(path, name, sent, elements)
	default:
		c.scalar(path, name, sent, stored)
	}
}

// list pairs each element with a stored one, looking first at the end, where the shop appends.
func (c *comparison) list(path, name string, sent, stored []any) {
	switch {
	case c.exact && len(sent) != len(stored), len(sent) == 0 && len(stored) > 0 && name != "categories": // there is a default category
		c.lose(path, "the shop has %d values, not %d", len(stored), len(sent))
		return
	case c.exact && slices.Contains(ordered, name):
		for i := range sent {
			c.value(fmt.Sprint(path, ".", i), name, sent[i], stored[i])
		}
		return
	}
	taken := make([]bool, len(stored))
	for i, element := range sent {
		at, id := fmt.Sprint(path, ".", i), idOf(element)
		closest, pair := map[string]string{at: "it did not stay"}, -1
		for step := range stored {
			j := (max(len(stored)-len(sent), 0) + i + step) % len(stored)
			if taken[j] || id != "" && id != idOf(stored[j]) {
				continue
			}
			trial := comparison{exact: c.exact}
			if trial.value(at, name, element, stored[j]); pair < 0 || len(trial.lost) < len(closest) {
				closest, pair = trial.lost, j
			}
			if closest == nil {
				break
			}
		}
		if c.add(closest); closest == nil {
			taken[pair] = true
		}
	}
}

func (c *comparison) scalar(path, name string, sent, stored any) {
	sentText, storedText := textOf(sent), textOf(stored)
	sentNumber, _ := ParseDecimal(sentText) // other text is unset
	storedNumber, _ := ParseDecimal(withoutFloatNoise(storedText))
	_, isNumber := stored.(json.Number)
	var same bool
	switch {
	case sentText == storedText, name == "manage_stock" && sent == false && stored == "parent":
		same = true
	case sentNumber.IsSet() && storedNumber.IsSet() && (!c.exact || isNumber || slices.Contains(measures, name)):
		same = sentNumber == storedNumber
	case c.exact:
		same = strings.ReplaceAll(sentText, "&amp;", "&") == strings.ReplaceAll(storedText, "&amp;", "&")
	case name == "slug": // the shop respells it, and numbers one that is taken
		same = storedText != ""
	case name == "tax_class" && sentText == "standard":
		same = storedText == ""
	case sentText == "": // a coupon's cleared amount reads as 0
		same = storedNumber == Whole(0)
	case slices.Contains(prose, name):
		c.add(kept.ValueLost(path, sent, stored, false))
		return
	case slices.Contains(respelled, name):
		same = strings.EqualFold(separators.Replace(html.UnescapeString(sentText)), separators.Replace(html.UnescapeString(storedText)))
	default:
		same = slices.Equal(strings.Fields(html.UnescapeString(sentText)), strings.Fields(html.UnescapeString(storedText)))
	}
	switch {
	case same:
	case storedText == "":
		c.lose(path, "it is empty")
	case isNumber || slices.Contains(measures, name) || strings.HasSuffix(name, "total") || strings.HasSuffix(name, "status"):
		c.lose(path, "the shop has %.40s", storedText)
	default:
		c.lose(path, "the shop has another value") // which may be private
	}
}

var separators = strings.NewReplacer(" ", "", "-", "")

func (c *comparison) meta(path string, sent, stored []object) {
	byKey := map[any][]object{}
	for _, entry := range stored {
		byKey[textOf(entry["key"])] = append(byKey[textOf(entry["key"])], entry)
	}
	for _, entry := range sent {
		key := textOf(entry["key"])
		at := path + "." + key
		held := slices.DeleteFunc(slices.Clone(byKey[key]), func(other object) bool { return idOf(entry) != "" && idOf(entry) != idOf(other) })
		switch value := entry["value"]; {
		case value == nil && len(held) > 0 && held[0]["value"] != nil:
			c.lose(at, "it was not deleted")
		case value == nil:
		case len(held) == 0:
			c.lose(at, "the shop does not show it")
		case c.exact && len(held) > 1:
			c.lose(at, "the shop has several")
		default:
			c.add(kept.ValueLost(at, value, held[0]["value"], c.exact))
		}
	}
}

// settings are sent as values, and come back as descriptions that hold them.
func (c *comparison) settings(path string, sent, stored any) {
	values, _ := sent.(object)
	described, _ := stored.(object)
	for id, value := range values {
		if setting, known := described[id].(object); known {
			c.value(path+"."+id, "value", value, setting["value"])
		} else {
			c.lose(path+"."+id, "the shop has no such setting")
		}
	}
}

func textOf(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

func idOf(element any) string {
	members, _ := element.(object)
	return textOf(members["id"])
}

func objectsIn(list any) (objects []object) {
	elements, _ := list.([]any)
	for _, element := range elements {
		if members, isObject := element.(object); isObject {
			objects = append(objects, members)
		}
	}
	return objects
}
