package gen

import (
	"reflect"
	"strings"

	"github.com/wordpress/wordpress/comments"
	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/site"
	"github.com/wordpress/wordpress/terms"
	"github.com/wordpress/wordpress/users"
)

// A base is one of the library's models, which a generated model embeds when the schema is of its kind.
type base struct {
	model reflect.Type
	marks []string // the properties by which its schema is known
}

var (
	postBase = &base{reflect.TypeFor[posts.Post](), []string{"guid", "modified_gmt", "slug", "status", "type"}}
	termBase = &base{reflect.TypeFor[terms.Term](), []string{"count", "slug", "taxonomy"}}
	bases    = []*base{
		{reflect.TypeFor[media.Item](), []string{"guid", "media_type", "source_url"}},
		postBase,
		termBase,
		{reflect.TypeFor[users.User](), []string{"extra_capabilities", "registered_date", "username"}},
		{reflect.TypeFor[comments.Comment](), []string{"author_ip", "author_user_agent", "post"}},
	}
)

func baseOf(schema *site.Schema) *base {
	for _, b := range bases {
		if schema != nil && hasAll(schema.Properties, b.marks...) && hasAll(schema.Properties, "id", "link") {
			return b
		}
	}
	return nil
}

func hasAll(properties map[string]site.Schema, names ...string) bool {
	for _, name := range names {
		if _, has := properties[name]; !has {
			return false
		}
	}
	return true
}

// fields returns the model's fields by their JSON names.
func (b *base) fields() map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(b.model) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			fields[name] = field
		}
	}
	return fields
}

// names returns the identifiers that the model brings into a struct that embeds it.
func (b *base) names() scope {
	names := scope{b.model.Name(): true}
	for _, field := range reflect.VisibleFields(b.model) {
		names[field.Name] = true
	}
	for method := range reflect.PointerTo(b.model).Methods() {
		names[method.Name] = true
	}
	return names
}

// serves reports whether a field of the model is as good as a generated one. It is not for meta and
// ACF, or where a site reuses one of core's names, as with a taxonomy called "format".
func serves(field reflect.StructField, name string, property site.Schema) bool {
	if name == "meta" || name == "acf" {
		return len(property.Properties) == 0
	}
	kind := kindOf(property)
	switch field.Type.Kind() {
	case reflect.String:
		return kind == kindString
	case reflect.Bool:
		return kind == kindBoolean
	case reflect.Int, reflect.Int64:
		return kind == kindInteger
	case reflect.Slice:
		return kind == kindArray && (field.Type.Elem().Kind() != reflect.Int64 || kindOf(itemsOf(property)) == kindInteger)
	}
	return true
}
