package wptest

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/wordpress/wordpress/wptest/internal/php"
	"github.com/wordpress/wordpress/wptest/internal/schema"
)

// access says in which contexts a field is shown, and whether it can be written.
type access uint8

const (
	inView access = 1 << iota
	inEdit
	inEmbed
	writable
	// whole marks a field that disappears when _fields names only a part of it.
	whole

	notEmbed   = inView | inEdit
	everywhere = inView | inEdit | inEmbed
)

var (
	contextNames = []string{"view", "edit", "embed"} // in the order of their bits
	contextArg   = schema.Enum("view", "embed", "edit").Default("view")
	forceArg     = schema.Boolean.Default(false)
	// textSchema describes fields such as title, which are read as objects and may be written as strings.
	textSchema = schema.Object.With("properties", map[string]any{"raw": map[string]any(schema.String), "rendered": map[string]any(schema.String)})
	textChecks = map[string]check{"title": checkText, "content": checkText, "excerpt": checkText, "caption": checkText, "description": checkText}
)

// checkText lets anything through for a text object, as WordPress does; what it cannot use it ignores.
func checkText(_ *call, arg schema.Schema, name string, value any) (any, *schema.Violation) {
	if arg["type"] == "object" {
		return value, nil
	}
	return arg.Check(name, value)
}

type field[T any] struct {
	name   string
	access access
	schema schema.Schema
	get    func(*call, T) any
}

// resource is one kind of thing the API returns. Its fields give the replies, the schema and the
// arguments of writes.
type resource[T any] struct {
	name   string
	fields []field[T]
	links  func(*call, T) php.Object
}

func (r *resource[T]) add(name string, a access, s schema.Schema, get func(*call, T) any) {
	r.fields = append(r.fields, field[T]{name, a, s, get})
}

func (r *resource[T]) has(name string) bool {
	return slices.ContainsFunc(r.fields, func(f field[T]) bool { return f.name == name })
}

func (r *resource[T]) title() string { return r.name }

func (r *resource[T]) properties() php.Object {
	var properties php.Object
	for _, f := range r.fields {
		contexts := []string{}
		for bit, name := range contextNames {
			if f.access&(1<<bit) != 0 {
				contexts = append(contexts, name)
			}
		}
		described := f.schema.With("context", contexts)
		if f.access&writable == 0 {
			described["readonly"] = true
		}
		properties = properties.With(f.name, map[string]any(described))
	}
	return properties
}

// writeArgs lists the writable fields as arguments.
func (r *resource[T]) writeArgs(required ...string) args {
	a := args{}
	for _, f := range r.fields {
		if f.access&writable != 0 {
			a[f.name] = f.schema
		}
	}
	for _, name := range required {
		a[name] = a[name].Required()
	}
	return a
}

// render shows an item in the call's context, working out only the fields that were asked for.
func (r *resource[T]) render(c *call, item T) php.Object {
	context := inView
	switch c.str("context") {
	case "edit":
		context = inEdit
	case "embed":
		context = inEmbed
	}
	out := make(php.Object, 0, min(len(r.fields)+2, 32))
	for _, f := range r.fields {
		if f.access&context != 0 && c.fields.wants(f.name) && (f.access&whole == 0 || c.fields[f.name] == nil) {
			out = out.With(f.name, f.get(c, item))
		}
	}
	if r.links != nil && (c.fields.wants("_links") || c.fields.wants("_embedded")) {
		out = out.With("_links", r.links(c, item))
	}
	return out
}

func (r *resource[T]) renderAll(c *call, items []T) []php.Object {
	out := make([]php.Object, len(items))
	for i, item := range items {
		out[i] = r.render(c, item)
	}
	return out
}

// saved answers a write, which shows the item in the edit context.
func (r *resource[T]) saved(c *call, item T) *reply {
	c.params["context"] = "edit"
	return success(r.render(c, item))
}

// deleted answers a permanent deletion. Call it while the item still exists.
func (r *resource[T]) deleted(c *call, item T, context string) *reply {
	c.params["context"] = context
	previous := r.render(c, item)
	if last := len(previous) - 1; last >= 0 && previous[last].Name == "_links" {
		previous = previous[:last]
	}
	return success(php.Obj("deleted", true, "previous", previous))
}

// created turns the answer to a write into a 201, unless it is an error.
func (c *call) created(answer *reply, route string) *reply {
	if !answer.failed() {
		answer.status = http.StatusCreated
		answer.set("Location", c.restURL(route))
	}
	return answer
}

func trashNotSupported() *reply {
	return fail(http.StatusNotImplemented, "rest_trash_not_supported", "There is no trash for this; pass force=true to delete it.")
}

func (c *call) textObject(raw, rendered string) php.Object {
	if c.editing() {
		return php.Obj("raw", raw, "rendered", rendered)
	}
	return php.Obj("rendered", rendered)
}

func (c *call) link(route string) php.Object { return php.Obj("href", c.restURL(route)) }

func (c *call) links(route string) []php.Object { return []php.Object{c.link(route)} }

func (c *call) embeddable(route string) []php.Object {
	return []php.Object{php.Obj("embeddable", true, "href", c.restURL(route))}
}

var curies = []php.Object{php.Obj("name", "wp", "href", "https://api.w.org/{rel}", "templated", true)}

func itoa(id int64) string { return strconv.FormatInt(id, 10) }

func itemRoute(collection string, id int64) string { return collection + "/" + itoa(id) }

// wallClock writes a time as WordPress does, without its zone.
func wallClock(t time.Time) string { return t.Format("2006-01-02T15:04:05") }
