package coverage

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/site"
)

// OperationHeader is where the site states the method and the escaped pattern that served a request.
const OperationHeader = "X-Coverage-Operation"

// Plugin makes a site send OperationHeader. Patterns overlap, so only WordPress knows which one it chose.
// The later dispatches of a request are its embedded and batched ones.
const Plugin = `add_filter('rest_dispatch_request', function ($result, $request, $route) {
	static $stated = false;
	$stated || header('` + OperationHeader + `: ' . $request->get_method() . ' ' . rawurlencode($route));
	$stated = true;
	return $result;
}, 1, 3);`

// A Recorder notes what typed methods send to one site. It is safe for concurrent use.
type Recorder struct {
	routes map[string]site.Route // by name
	bound  map[string]*bound

	mu       sync.Mutex
	sent     map[operation][]string // the arguments of the calls that were accepted
	replies  map[string][]any       // by route, for those without a schema
	warnings []string
}

// NewRecorder returns a recorder for the site whose routes, read with their schemas, are given.
func NewRecorder(routes site.Routes, bindings []Binding) *Recorder {
	r := &Recorder{
		routes:  map[string]site.Route{},
		bound:   byRoute(bindings),
		sent:    map[operation][]string{},
		replies: map[string][]any{},
	}
	for pattern, route := range routes {
		r.routes[routeName(pattern)] = route
	}
	return r
}

// Middleware records the calls of the client that it is given to.
func (r *Recorder) Middleware(next rest.Doer) rest.Doer {
	return rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		resp, err := next.Do(ctx, req)
		if err != nil {
			return nil, err
		}
		r.watch(resp, req.String())
		method, escaped, stated := strings.Cut(resp.Header.Get(OperationHeader), " ")
		pattern, _ := url.PathUnescape(escaped) // a garbled pattern matches no route
		if !stated || !accepted(resp) || !calledByTypedMethod() {
			return resp, nil
		}
		op := newOperation(method, pattern)
		if first := r.note(op, req, resp); first && method == http.MethodGet {
			r.readInEachContext(ctx, next, op, req)
		}
		return resp, nil
	})
}

// accepted is looser than Response.Err, because some routes answer with XML or a file.
func accepted(resp *rest.Response) bool {
	return reply.IsSuccess(resp.StatusCode) && reply.Classify(resp.StatusCode, resp.Header, resp.Body, reply.Glance).Kind != reply.Refusal
}

// Warnings returns those of every response since it was last called.
// A client with an OnWarning hook or a logger keeps its decode warnings from the recorder.
func (r *Recorder) Warnings() (warnings []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	warnings, r.warnings = r.warnings, nil
	return warnings
}

// watch collects a response's warnings, most of which come only when the caller decodes it.
func (r *Recorder) watch(resp *rest.Response, label string) {
	collect := func(path, message string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.warnings = append(r.warnings, label+": "+rest.Warning{Path: path, Message: message}.String())
	}
	reply.NotesOf(resp).OnWarning = collect
	for _, warning := range resp.Warnings {
		collect(warning.Path, warning.Message)
	}
}

func (r *Recorder) note(op operation, req *rest.Request, resp *rest.Response) (first bool) {
	var body any
	if r.routes[op.route].Schema == nil {
		_, _ = phpjson.Unmarshal(resp.Body, &body) // a file has no members
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	_, seen := r.sent[op]
	r.sent[op] = append(r.sent[op], argumentsOf(req)...)
	r.replies[op.route] = append(r.replies[op.route], body)
	return !seen
}

func (r *Recorder) readInEachContext(ctx context.Context, next rest.Doer, op operation, req *rest.Request) {
	endpoint, _ := r.routes[op.route].Endpoint(http.MethodGet)
	types := r.bound[op.route]
	if types == nil || len(types.models) == 0 {
		return
	}
	for _, name := range endpoint.Args["context"].Enum {
		again := req.With(rest.Param("context", fmt.Sprint(name)), rest.Param("_fields"), rest.Capture(nil))
		resp, err := next.Do(ctx, again)
		if err != nil || resp.Err() != nil {
			continue // the caller may have no right to this context
		}
		r.watch(resp, fmt.Sprintf("%s in context %s", req, name))
		model := types.models[0]
		if data, _ := resp.JSON(); data != nil && data[0] == '[' && model.Kind() != reflect.Slice {
			model = reflect.SliceOf(model)
		}
		if err := resp.Decode(reflect.New(model).Interface()); err != nil {
			resp.Warn(rest.Warning{Message: err.Error()})
		}
	}
}

func argumentsOf(req *rest.Request) []string {
	names := parameterNames(req.Query)
	var object []byte
	switch body := req.Body.(type) {
	case rest.Form:
		names = append(names, parameterNames(url.Values(body))...)
	case rest.Multipart:
		names = append(names, parameterNames(body.Fields)...)
	case rest.Bytes:
		object = body.Data
	case []byte:
		object = body
	default:
		object, _ = phpjson.Marshal(body) // a stream has no arguments
	}
	for name := range phpjson.Members(object) {
		names = append(names, name)
	}
	return names
}

func parameterNames(values url.Values) []string {
	var names []string
	for key := range values {
		name, _, _ := strings.Cut(key, "[")
		names = append(names, name)
	}
	return names
}

const module = "github.com/wordpress/wordpress"

// untyped are the entry points that take any route.
var untyped = []string{
	module + ".(*WordpressClient).Raw",
	module + ".(*WordpressClient).Do",
	module + "/rest.Send[...]",
	module + "/rest.Delete",
}

// calledByTypedMethod looks up the stack for the function that the test called.
// A goroutine with no test on its stack is a service's own, such as a page fetcher.
func calledByTypedMethod() bool {
	callers := make([]uintptr, 128)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	entry := ""
	for {
		frame, more := frames.Next()
		if strings.HasSuffix(frame.File, "_test.go") || !more {
			return !slices.Contains(untyped, entry)
		}
		entry = frame.Function
	}
}
