package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

// Defaults are the settings that a request takes from its client.
type Defaults struct {
	Header      http.Header // with canonical names
	UserAgent   []string
	RetryPolicy *retry.Policy
}

// credentialHeaders identify a WordPress user.
var credentialHeaders = [...]string{"Authorization", "Cookie", "X-Wp-Nonce"}

// HasCredentials reports whether a header with canonical names identifies a user.
func HasCredentials(header http.Header) bool {
	for _, name := range credentialHeaders {
		if len(header[name]) > 0 {
			return true
		}
	}
	return false
}

// SameCredentials reports whether a and b agree in the headers that [HasCredentials] looks for.
func SameCredentials(a, b http.Header) bool {
	return !slices.ContainsFunc(credentialHeaders[:], func(name string) bool { return !slices.Equal(a[name], b[name]) })
}

// DropCredentials removes the headers that [HasCredentials] looks for.
func DropCredentials(header http.Header) {
	for _, name := range credentialHeaders {
		delete(header, name)
	}
}

// These are shared by all requests, and full, so that Header.Add copies them.
var (
	acceptJSON     = []string{"application/json"} // with */*, WordPress reports outages as HTML
	acceptAnything = []string{"application/json, */*"}
	noCache        = []string{"no-cache"}
)

// Prepare checks a request, so that the stages see exactly what will be sent. It returns a copy with
// an upper-case method, a Route with its leading slash, its own
// Header and Query, the credentials and retry policy in force, and a Body that is nil, Bytes or Streams.
func (d *Defaults) Prepare(given *rest.Request, credentials rest.Credentials) (*rest.Request, error) {
	req := new(*given)
	req.Method = strings.ToUpper(cmp.Or(req.Method, http.MethodGet))
	if !httpguts.ValidHeaderFieldName(req.Method) {
		return nil, errors.New("the method is not an HTTP method name")
	}
	if req.RetryPolicy == nil {
		req.RetryPolicy = d.RetryPolicy
	} else if err := req.RetryPolicy.Validate(); err != nil {
		return nil, err
	}
	if err := checkTarget(req); err != nil {
		return nil, err
	}
	if err := checkQuery(req); err != nil {
		return nil, err
	}
	if err := d.complete(req, credentials); err != nil {
		return nil, err
	}
	if req.RequireAuth && req.Auth == nil && !HasCredentials(req.Header) {
		return nil, fmt.Errorf("%w: this call requires credentials and there are none; see WithAuth", rest.ErrUnauthorized)
	}
	return req, nil
}

func checkTarget(req *rest.Request) error {
	if req.URL != "" {
		if req.Route != "" {
			return errors.New("a request has a Route or a URL, not both")
		}
		return nil
	}
	switch {
	case strings.ContainsAny(req.Route, "?#"):
		return errors.New("a Route cannot hold ? or #: put parameters in Query, and escape text with rest.Path")
	case strings.Contains(req.Route, "://"):
		return errors.New("a Route starts at the API root: put a whole address in URL")
	}
	if !strings.HasPrefix(req.Route, "/") {
		req.Route = "/" + req.Route
	}
	if strings.HasPrefix(req.Route, "/wp-json/") {
		req.Route = strings.TrimPrefix(req.Route, "/wp-json")
	}
	plain, err := url.PathUnescape(req.Route)
	if err != nil {
		return errors.New("the Route has a % that is not an escape: escape text with rest.Path")
	}
	for segment := range strings.SplitSeq(plain, "/") {
		if segment == "." || segment == ".." || strings.ContainsFunc(segment, func(r rune) bool { return r < ' ' || r == '\\' }) {
			return errors.New("a Route cannot hold . or .. segments, backslashes or control characters")
		}
	}
	return nil
}

// checkQuery refuses parameters that would make WordPress do something other than what the stages see.
func checkQuery(req *rest.Request) error {
	if len(req.Query) == 0 {
		req.Query = nil
		return nil
	}
	// Two more may be added: rest_route and _method.
	if n := phpform.Count(req.Query); n > phpform.MaxVariables-2 {
		return tooManyVariables(n)
	}
	// A shared or background request can outlive the call, and the caller may then reuse the map.
	req.Query = url.Values(http.Header(req.Query).Clone())
	for name, values := range req.Query {
		switch phpform.VariableName(name) {
		case "rest_route":
			if req.URL == "" {
				return errors.New("a rest_route parameter would replace the Route")
			}
		case MethodParam:
			if name != MethodParam || len(values) != 1 || req.Method != http.MethodPost {
				return errors.New("a _method parameter is allowed once, and only on a POST")
			}
		}
	}
	if intended := req.Query.Get(MethodParam); intended != "" {
		req.Method = strings.ToUpper(intended)
	}
	return nil
}

func tooManyVariables(n int) error {
	return fmt.Errorf("%w: %d parameters, and PHP silently drops those past %d", rest.ErrTooLarge, n, phpform.MaxVariables)
}

func (d *Defaults) complete(req *rest.Request, credentials rest.Credentials) error {
	header := make(http.Header, len(req.Header)+len(d.Header)+3)
	for name, values := range req.Header {
		if err := CheckHeader(name, values...); err != nil {
			return err
		}
		name = http.CanonicalHeaderKey(name)
		header[name] = append(header[name], values...)
	}
	req.Header = header
	ownCredentials := req.Auth != nil
	switch {
	case req.Anonymous:
		req.Auth = nil
	case req.Auth == nil && len(header["Authorization"]) == 0:
		req.Auth = credentials
	}
	if err := encodeBody(req); err != nil {
		return err
	}

	for name, values := range d.Header {
		// WordPress would prefer the default cookie's user.
		if !ownCredentials || name != "Cookie" && name != "X-Wp-Nonce" {
			setDefault(header, name, values)
		}
	}
	setDefault(header, "User-Agent", d.UserAgent)
	if req.Output != nil {
		setDefault(header, "Accept", acceptAnything)
	}
	setDefault(header, "Accept", acceptJSON)
	if req.NoCache {
		setDefault(header, "Cache-Control", noCache)
	}
	if req.Anonymous {
		DropCredentials(header)
		req.Anonymous = false // the header now says so
	}
	delete(header, "Accept-Encoding") // net/http decompresses only what it asked for itself
	if len(header["X-Http-Method-Override"]) > 0 && !req.IsWrite() && req.Method != http.MethodPost {
		return errors.New("an X-HTTP-Method-Override header could turn this read into a write: set Method instead")
	}
	return nil
}

func setDefault(header http.Header, name string, values []string) {
	if _, set := header[name]; !set {
		header[name] = values[:len(values):len(values)]
	}
}

// CheckHeader never quotes a value, or a name that may have one in it.
func CheckHeader(name string, values ...string) error {
	if !httpguts.ValidHeaderFieldName(name) {
		return errors.New("a header name is empty, or holds a space, a colon or another character that HTTP forbids")
	}
	for _, value := range values {
		if !httpguts.ValidHeaderFieldValue(value) {
			return fmt.Errorf("the value of header %s holds a line break or another control character", name)
		}
	}
	return nil
}
