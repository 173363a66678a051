package wptest

import (
	"context"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/wordpress/wordpress/wptest/internal/php"
	"github.com/wordpress/wordpress/wptest/internal/schema"
)

// call is one REST request: from HTTP, from a batch, or made to embed something.
type call struct {
	*Server
	ctx      context.Context
	method   string
	route    string
	rawQuery string
	header   http.Header
	body     []byte
	user     *user // nil is anonymous

	batched   bool
	batchBody map[string]any // replaces body in a batch
	upload    *upload        // from a multipart body

	query  map[string]any
	params map[string]any // every source merged; checked and converted once bound
	fields fieldTree      // from _fields; nil means all
}

func (s *Server) newCall(ctx context.Context, method, route, rawQuery string, header http.Header, body []byte) *call {
	c := &call{Server: s, ctx: ctx, method: method, route: route, rawQuery: rawQuery, header: header, body: body}
	c.query = php.ParseQuery(rawQuery)
	return c
}

// globalParams work on every route.
var globalParams = []string{"rest_route", "context", "id", "_", "_fresh", "_fields", "_embed", "_envelope", "_method", "_locale"}

// bodyParams reads the parameters in the body. A body of any other type is ignored, as in WordPress.
func (c *call) bodyParams() (map[string]any, *reply) {
	if len(c.body) == 0 {
		return c.batchBody, nil
	}
	mediaType, options, _ := mime.ParseMediaType(c.header.Get("Content-Type"))
	switch {
	case mediaType == "application/json", strings.HasSuffix(mediaType, "+json"):
		value, err := php.Decode(c.body)
		if err != nil {
			return nil, fail(http.StatusBadRequest, "rest_invalid_json", "The body is not valid JSON.",
				"json_error_code", 4, "json_error_message", "Syntax error")
		}
		object, _ := value.(map[string]any)
		return object, nil
	case c.method == http.MethodGet:
		return nil, nil
	case mediaType == "application/x-www-form-urlencoded":
		return php.ParseQuery(string(c.body)), nil
	case mediaType == "multipart/form-data" && c.method == http.MethodPost:
		return c.readMultipart(options["boundary"]), nil
	}
	return nil, nil
}

// bind merges the parameters and checks them against the endpoint's arguments.
// The body outranks the query, and the query outranks the path.
func (c *call) bind(r *route, e *endpoint, path map[string]any) *reply {
	body, failure := c.bodyParams()
	if failure != nil {
		return failure
	}
	c.params = map[string]any{}
	for _, source := range []map[string]any{path, c.query, body} {
		for name, value := range source {
			if value != nil || c.params[name] == nil {
				c.params[name] = value
			}
		}
	}
	c.fields = parseFields(c.list("_fields"))
	if failure := c.refuseUnknown(r, e, path); failure != nil {
		return failure
	}

	var missing []string
	var messages, details php.Object
	for _, name := range slices.Sorted(maps.Keys(e.args)) {
		arg, value := e.args[name], c.params[name]
		if value == nil && arg["required"] == true {
			missing = append(missing, name)
		}
		if value == nil && arg["default"] != nil {
			value = arg["default"]
		}
		if value == nil {
			continue
		}
		check := schema.Schema.Check
		if custom := e.checks[name]; custom != nil {
			check = func(arg schema.Schema, name string, value any) (any, *schema.Violation) {
				return custom(c, arg, name, value)
			}
		}
		converted, bad := check(arg, name, value)
		if c.params[name] = converted; bad != nil {
			messages, details = messages.With(name, bad.Message), details.With(name, describe(name, bad))
		}
	}
	if missing != nil {
		return fail(http.StatusBadRequest, "rest_missing_callback_param", "Missing parameters: "+strings.Join(missing, ", "), "params", missing)
	}
	if messages != nil {
		names := make([]string, len(messages))
		for i, m := range messages {
			names[i] = m.Name
		}
		return fail(http.StatusBadRequest, "rest_invalid_param", "Invalid parameters: "+strings.Join(names, ", "), "params", messages, "details", details)
	}
	return nil
}

func describe(name string, bad *schema.Violation) php.Object {
	var data any
	switch {
	case bad.Status != 0:
		data = php.Obj("status", bad.Status)
	case bad.Code == "rest_invalid_type":
		data = php.Obj("param", name)
	}
	return php.Obj("code", bad.Code, "message", bad.Message, "data", data)
}

// refuseUnknown fails on a parameter that the site would otherwise ignore. Writes may carry
// read-only fields, because callers send back what they read.
func (c *call) refuseUnknown(r *route, e *endpoint, path map[string]any) *reply {
	for name := range c.params {
		if e.args[name] != nil || path[name] != nil || slices.Contains(globalParams, name) || slices.Contains(c.ignoredParams, name) {
			continue
		}
		if c.method != http.MethodGet && c.method != http.MethodHead && r.item != nil &&
			(name == "_links" || name == "_embedded" || r.item.properties().Get(name) != nil) {
			continue
		}
		return c.notModelled("the parameter %q of %s %s; to have it ignored, pass wptest.IgnoreParams", name, c.method, c.route)
	}
	return nil
}

// The accessors below return the zero value for a parameter that is absent or of another type.

func (c *call) has(name string) bool { return c.params[name] != nil }

// sent also counts a parameter sent as null.
func (c *call) sent(name string) bool {
	_, ok := c.params[name]
	return ok
}

func (c *call) str(name string) string {
	s, _ := c.params[name].(string)
	return s
}

func (c *call) flag(name string) bool { return c.params[name] == true }

func (c *call) num(name string) int64 {
	if n, ok := c.params[name].(int64); ok || !c.has(name) {
		return n
	}
	converted, _ := schema.Integer.Check(name, c.params[name])
	n, _ := converted.(int64)
	return n
}

func (c *call) ids(name string) []int64 { return elements[int64](c.params[name]) }

func (c *call) list(name string) []string {
	if s, ok := c.params[name].(string); ok {
		return schema.Split(s)
	}
	return elements[string](c.params[name])
}

func (c *call) object(name string) map[string]any {
	m, _ := c.params[name].(map[string]any)
	return m
}

// moment reads a date, in zone unless it names its own.
func (c *call) moment(name string, zone *time.Location) (time.Time, bool) {
	if !c.has(name) {
		return time.Time{}, false
	}
	return schema.ParseTime(c.str(name), zone)
}

// date reads the date of a write, for which date outranks date_gmt.
func (c *call) date() (time.Time, bool) {
	date, ok := c.moment("date", c.zone)
	if !ok {
		date, ok = c.moment("date_gmt", time.UTC)
	}
	return c.local(date), ok
}

// text reads a field such as title, which is a string or an object with a raw member.
func (c *call) text(name string) (string, bool) {
	if raw, ok := c.object(name)["raw"].(string); ok {
		return raw, raw != "" || name != "title"
	}
	s, ok := c.params[name].(string)
	return s, ok
}

// assign stores a parameter in a field, if it was sent with a value.
func assign[T any](c *call, name string, field *T) {
	if v, ok := c.params[name].(T); ok {
		*field = v
	}
}

func elements[T any](list any) []T {
	items, _ := list.([]any)
	var out []T
	for _, item := range items {
		if v, ok := item.(T); ok {
			out = append(out, v)
		}
	}
	return out
}

func (c *call) editing() bool { return c.str("context") == "edit" }

// denial is the status for a lack of rights: 401 for a stranger, 403 for a user.
func (c *call) denial() int {
	if c.user == nil {
		return http.StatusUnauthorized
	}
	return http.StatusForbidden
}

// require refuses the call with code unless it is allowed.
func (c *call) require(allowed bool, code string) *reply {
	if allowed {
		return nil
	}
	return fail(c.denial(), code, "This user may not do that.")
}
