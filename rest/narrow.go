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

const (
	everyItemHas = "id link meta _links _embedded "
	everyPostHas = everyItemHas + "date date_gmt guid modified modified_gmt slug status type title author comment_status ping_status template " +
		"permalink_template generated_slug class_list "
	customPostHas = everyPostHas + "password content excerpt featured_media "
	everyTermHas  = everyItemHas + "count description name slug taxonomy "
)

// coreFields are, by collection, those that WordPress works out without looking at the others. Any other collection is taken for a post type.
// A plugin's field is not among them: its callback is given the rest of the reply, and may read any of it.
var coreFields = map[string][]string{
	"":           strings.Fields(customPostHas),
	"posts":      strings.Fields(customPostHas + "sticky format categories tags"),
	"pages":      strings.Fields(customPostHas + "parent menu_order"),
	"media":      strings.Fields(everyPostHas + "alt_text caption description media_type mime_type media_details post source_url missing_image_sizes"),
	"categories": strings.Fields(everyTermHas + "parent"),
	"tags":       strings.Fields(everyTermHas),
	"comments": strings.Fields(everyItemHas + "post parent author author_name author_email author_url author_ip author_user_agent author_avatar_urls " +
		"date date_gmt content status type"),
	"users": strings.Fields(everyItemHas + "username name first_name last_name email url description locale nickname slug roles registered_date " +
		"capabilities extra_capabilities avatar_urls"),
}

var (
	// Other namespaces have their own ideas of _fields.
	listRoute = regexp.MustCompile(`^/?wp/v2/([\w-]+)$`)
	itemRoute = regexp.MustCompile(`^/?wp/v2/([\w-]+)/[0-9]+$`)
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
	if fields == nil || req.Capture != nil || req.Method != "" && req.Method != http.MethodGet || req.Query.Has("_fields") || req.Query.Has("_fields[]") {
		return req
	}
	match := route.FindStringSubmatch(req.Route)
	if match == nil {
		return req
	}
	core, listed := coreFields[match[1]]
	if !listed {
		core = coreFields[""]
	}
	if slices.ContainsFunc(fields, func(name string) bool { return !slices.Contains(core, name) }) {
		return req
	}
	fields = slices.Clip(fields)
	// Content and excerpt both render the blocks, which number their elements as they go. The raw content adds its hooked blocks to the meta.
	rendered := slices.Contains(fields, "content") || slices.Contains(fields, "excerpt")
	if slices.Contains(core, "excerpt") && (rendered || slices.Contains(fields, "meta") && req.Query.Get("context") == string(ContextEdit)) {
		fields = append(fields, "content", "excerpt")
	}
	if req.Query.Has("slug") || req.Query.Has("slug[]") {
		fields = append(fields, "slug") // it shows that the filter was applied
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
		if name = strings.ToLower(name); name == "_embedded" {
			fields = append(fields, "_links")
		}
		fields = append(fields, name)
	}
	return fields
}
