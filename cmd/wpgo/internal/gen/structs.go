package gen

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/site"
)

// A structure is a struct's body under construction.
type structure struct {
	body    strings.Builder
	names   scope
	untyped []string // the members that only Extra can hold
}

func newStructure() *structure { return &structure{names: scope{"Extra": true}} }

func (s *structure) field(goName, goType, tag string, notes ...string) {
	if note := strings.TrimSpace(strings.Join(notes, " ")); note != "" {
		s.body.WriteString(comment(goName, "-", note)) // with a colon, a field called Deprecated would count as deprecated
	}
	fmt.Fprintf(&s.body, "%s %s `%s`\n", goName, goType, tag)
}

func (s *structure) skip(name string) { s.untyped = append(s.untyped, strconv.Quote(name)) }

func (s *structure) extra(goType, tag, purpose string) {
	if len(s.untyped) > 0 {
		purpose += " It is the place for " + strings.Join(s.untyped, ", ") + "."
	}
	fmt.Fprintf(&s.body, "\n%sExtra %s `%s`\n", comment("Extra", purpose), goType, tag)
}

func (g *generator) declareStruct(name, purpose string, s *structure) {
	g.declare("%stype %s struct {\n%s}\n", comment(name, purpose), name, &s.body)
}

// shopQuantities are mostly integers in WooCommerce's schemas, and fractions in a shop that sells by weight or length.
var shopQuantities = []string{"quantity", "stock_quantity", "low_stock_amount", "total_items", "items_sold", "num_items_sold"}

func (p place) holdsQuantity(member string, property site.Schema) bool {
	kind := kindOf(simplified(property))
	return p.shop && slices.Contains(shopQuantities, member) && (kind == kindInteger || kind == kindNumber)
}

// model declares the type into which an object is read. Members that it has no field for go to Extra.
func (g *generator) model(name, purpose string, schema site.Schema, at place, embedded *base) {
	s := newStructure()
	var inherited map[string]reflect.StructField
	if embedded != nil {
		s.names, inherited = embedded.names(), embedded.fields()
		fmt.Fprintf(&s.body, "%s\n\n", embedded.model)
	}
	for _, member := range plainFirst(schema.Properties) {
		property := schema.Properties[member]
		field, shadows := inherited[member]
		switch {
		case shadows && serves(field, member, property):
			continue
		case !fitsInTag(member):
			s.skip(member)
			continue
		case !shadows:
			field.Name = s.names.claim(exported(member))
		}
		goType := dateType(member, schema.Properties)
		if at.holdsQuantity(member, property) {
			goType = "json.Number"
		} else if goType == "" {
			goType = g.modelType(property, at.member(member))
		}
		options := ""
		if k := kindOf(simplified(property)); k == kindAny || k >= kindArray {
			options = ",omitzero"
		}
		s.field(field.Name, goType, `json:"`+member+options+`"`, property.Description)
	}
	if embedded == nil {
		if at.depth == 0 {
			for _, member := range []string{"_links", "_embedded"} {
				if !hasAll(schema.Properties, member) {
					s.field(s.names.claim(exported(member)), "json.RawMessage", `json:"`+member+`,omitzero"`)
				}
			}
		}
		s.extra("map[string]json.RawMessage", `json:"_extra,omitzero"`, "holds the members that no field took.")
	}
	g.declareStruct(name, purpose, s)
}

// dateType follows WordPress's pairs of local and _gmt dates. Any other date's zone is unknown, so it stays text.
func dateType(member string, properties map[string]site.Schema) string {
	property := properties[member]
	switch {
	case kindOf(property) != kindString || property.Format != "date-time" && !property.Type.Has("date-time"):
		return ""
	case strings.HasSuffix(member, "_gmt"):
		return "rest.Time"
	case hasAll(properties, member+"_gmt"):
		return "rest.LocalTime"
	}
	return ""
}

func requirement(member string, parent site.Schema) string {
	if parent.Properties[member].Required.Self || slices.Contains(parent.Required.Properties, member) {
		return "Required."
	}
	return ""
}

// input declares the type from which an object is written, and returns its name.
func (g *generator) input(schema site.Schema, at place, of *base) string {
	name, s := g.names.claim(at.name+"Input"), newStructure()
	for _, member := range plainFirst(schema.Properties) {
		property := schema.Properties[member]
		var goType string
		switch {
		case property.ReadOnly:
			continue
		case !fitsInTag(member):
			s.skip(member)
			continue
		case of != nil && isRendered(property):
			goType = "*string" // core takes the raw text in place of the object
		case of == postBase && member == "status":
			goType = "posts.Status"
		case at.holdsQuantity(member, property):
			goType = "json.Number"
		default:
			goType = g.inputType(property, at.member(member))
		}
		s.field(s.names.claim(exported(member)), goType, `json:"`+member+`,omitzero"`, requirement(member, schema), property.Description)
	}
	s.extra("map[string]any", `json:"-"`, "is sent beside the other fields, and replaces those of the same name. A nil value sends null.")
	g.declareStruct(name, "holds values to send. A zero field is not sent; a pointer to a zero value, or an empty slice that is not nil, is.", s)
	return name
}

// query declares the type of an endpoint's parameters, and returns its name.
func (g *generator) query(args map[string]site.Schema, at place, of *base) string {
	name, s := g.names.claim(at.name+"Query"), newStructure()
	for _, param := range plainFirst(args) {
		var goType, options string
		switch {
		case of == postBase && param == "status":
			goType = "[]posts.Status"
		case fitsInTag(param):
			goType, options = g.queryType(param, args[param], at.member(param))
		}
		if goType == "" {
			s.skip(param)
			continue
		}
		s.field(s.names.claim(exported(param)), goType, `url:"`+param+",omitempty"+options+`"`,
			requirement(param, site.Schema{Properties: args}), args[param].Description)
	}
	s.extra("url.Values", `url:"-"`, "holds further parameters, and replaces those of the same name.")
	g.declareStruct(name, "holds the parameters of a request. A zero field is not sent.", s)
	return name
}
