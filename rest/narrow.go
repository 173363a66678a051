package rest

import (
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/wordpress/wordpress/internal/phpjson"
)

// coreFields are those of posts, media, terms, comments and users that WordPress works out without looking at the others.
// A plugin's field is not among them: its callback is given the rest of the reply, and may read any of it.
var coreFields = strings.Fields(`
	id date date_gmt guid modified modified_gmt password slug status type link title content excerpt author featured_media
	comment_status ping_status sticky template format meta categories tags parent menu_order permalink_template generated_slug class_list
	alt_text caption description media_type mime_type media_details post source_url missing_image_sizes
	count name taxonomy author_name author_email author_url author_ip author_user_agent author_avatar_urls
	username first_name last_name email url locale nickname roles registered_date capabilities extra_capabilities avatar_urls
	_links _embedded`)

var (
	// Other namespaces have their own ideas of _fields.
	listRoute = regexp.MustCompile(`^/?wp/v2/[\w-]+$`)
	itemRoute = regexp.MustCompile(`^/?wp/v2/[\w-]+/[0-9]+$`)
)

var fieldsByType sync.Map // reflect.Type to []string

// narrowed returns a read that asks only for the fields that an item of type t can hold, where that is sure to give the same values.
// The checks on the reply go by req, so they stay those of a whole read.
func narrowed(req *Request, t reflect.Type, route *regexp.Regexp) *Request {
	cached, known := fieldsByType.Load(t)
	if !known {
		cached, _ = fieldsByType.LoadOrStore(t, fieldsOf(t))
	}
	fields := cached.([]string)
	// The caller can see all of a captured reply.
	if fields == nil || req.Capture != nil || req.Method != "" && req.Method != http.MethodGet ||
		req.Query.Has("_fields") || req.Query.Has("_fields[]") || !route.MatchString(req.Route) {
		return req
	}
	if req.Query.Has("slug") || req.Query.Has("slug[]") {
		fields = append(slices.Clip(fields), "slug") // it shows that the filter was applied
	}
	return req.With(Fields(fields...))
}

// fieldsOf returns nil for a type that needs a whole item.
func fieldsOf(t reflect.Type) []string {
	names, only := phpjson.MemberNames(t)
	if !only {
		return nil
	}
	fields := []string{"id"}
	for _, name := range names {
		switch name = strings.ToLower(name); {
		case !slices.Contains(coreFields, name):
			return nil
		case name == "content", name == "excerpt":
			// Both render the blocks, which number their elements as they go.
			fields = append(fields, "content", "excerpt")
		case name == "_embedded":
			fields = append(fields, "_links", name)
		default:
			fields = append(fields, name)
		}
	}
	return fields
}
