package wptest

import (
	"fmt"
	"html"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/wordpress/wordpress/wptest/internal/php"
)

// reply is a response, an error or not. A nil *reply from a check means that it passed.
type reply struct {
	status int
	header http.Header
	body   any    // sent as JSON; nil sends nothing
	raw    []byte // sent instead of body
}

func success(body any) *reply { return &reply{status: http.StatusOK, body: body} }

// fail builds a WordPress error. Further names and values go in its data, after the status.
func fail(status int, code, message string, data ...any) *reply {
	return failWith(status, code, message, append(php.Obj("status", status), php.Obj(data...)...))
}

// failWith builds a WordPress error with exactly this data.
func failWith(status int, code, message string, data any) *reply {
	return &reply{status: status, body: php.Obj("code", code, "message", message, "data", data)}
}

func htmlPage(status int, content string) *reply {
	r := &reply{status: status, raw: []byte("<!DOCTYPE html>\n<html>" + content + "</html>\n")}
	return r.set("Content-Type", "text/html; charset=UTF-8")
}

func (r *reply) set(name, value string) *reply {
	if r.header == nil {
		r.header = http.Header{}
	}
	r.header.Set(name, value)
	return r
}

func (r *reply) failed() bool { return r.status >= http.StatusBadRequest }

// message is the text of an error.
func (r *reply) message() any { return r.body.(php.Object).Get("message") }

// envelope is the reply as _envelope and batches carry it.
func (r *reply) envelope() php.Object {
	var headers php.Object
	for _, name := range slices.Sorted(maps.Keys(r.header)) {
		switch value := r.header.Get(name); name {
		case "X-Wp-Total":
			headers = headers.With("X-WP-Total", jsonNumber(value))
		case "X-Wp-Totalpages":
			headers = headers.With("X-WP-TotalPages", jsonNumber(value))
		default:
			headers = headers.With(name, value)
		}
	}
	return php.Obj("body", r.body, "status", r.status, "headers", headers)
}

func jsonNumber(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func (r *reply) write(w http.ResponseWriter, warning string) {
	var out []byte
	if warning != "" {
		out = fmt.Appendf(out, "<br />\n<b>Warning</b>:  %s in <b>/var/www/html/wp-content/plugins/example.php</b> on line <b>1</b><br />\n", html.EscapeString(warning))
	}
	if r.raw == nil {
		w.Header().Set("Content-Type", jsonType)
	}
	if out = append(out, r.raw...); r.body != nil {
		out = php.Encode(out, r.body)
	}
	maps.Copy(w.Header(), r.header)
	w.Header().Set("Content-Length", strconv.Itoa(len(out)))
	w.WriteHeader(r.status)
	_, _ = w.Write(out) // a caller that has left is not the site's failure
}
