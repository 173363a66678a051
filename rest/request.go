package rest

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/retry"
)

// A Doer makes one call. It does not change the request, and it returns
// a response for any status: an error means that there is no response.
type Doer interface {
	Do(ctx context.Context, req *Request) (*Response, error)
}

// DoerFunc makes a function a [Doer].
type DoerFunc func(ctx context.Context, req *Request) (*Response, error)

// Do calls f.
func (f DoerFunc) Do(ctx context.Context, req *Request) (*Response, error) { return f(ctx, req) }

// Request describes one call. It prints as its method and route, never its headers, query or body.
type Request struct {
	// Method is GET when empty.
	Method string
	// Route is an escaped path from the API root, without a query; the leading slash is optional.
	// Build it with [Path] when it holds text from elsewhere.
	Route string
	// URL replaces Route for addresses outside the REST API. Without a scheme it is taken from the
	// site's address. Only anonymous reads may go to an origin other than the site's.
	URL string
	// Query holds the parameters. A name with several values is sent as a PHP list.
	Query url.Values
	// Header adds to the client's default headers and replaces those of the same name.
	// An Authorization header here stands in for the client's credentials.
	Header http.Header
	// Body is sent as JSON, unless it is a [Bytes], [Form], [Stream] or [Multipart].
	// A []byte or io.Reader is sent as it is, under the Content-Type in Header or else as JSON.
	Body any

	// Auth replaces the client's credentials.
	Auth Credentials
	// Anonymous sends no credentials.
	Anonymous bool
	// RequireAuth fails the call before the network when there are no credentials to send.
	RequireAuth bool

	// RetryPolicy replaces the client's policy unless it is nil.
	RetryPolicy *retry.Policy
	// ReadOnly marks a POST that changes nothing, so it invalidates nothing.
	ReadOnly bool
	// NoCache skips the cache and never shares another caller's request.
	NoCache bool
	// CacheTTL replaces the cache's TTL when it is positive.
	CacheTTL time.Duration
	// NoFollow returns a redirect as the response.
	NoFollow bool
	// Refused recognises failures that are not in WordPress's error format, such as GraphQL's.
	// A reply that it reports is the application's last word: it is neither cached nor retried.
	Refused func(*Response) bool

	// Output receives a successful reply as it arrives, with no size limit, and Response.Body stays
	// empty. An HTML page is streamed only if the Accept header asks for text/html.
	// Output and a streamed Body are used while the call holds its slot: they must not call the client.
	Output io.Writer
	// OnProgress is told of bytes sent and received. It must not call the client.
	OnProgress func(Progress)
	// Capture is set to the response, or to nil when there is none.
	Capture **Response
	// Parallel is how many requests a call that needs several may have in flight.
	Parallel int

	values *value
}

// Progress reports a transfer under way. A retry counts from zero again.
type Progress struct {
	Upload bool  // the request's body, as opposed to the reply's
	Bytes  int64 // transferred so far
	Total  int64 // -1 when unknown
}

// Clone returns a copy whose Query and Header, never nil, can be changed freely. The Body is shared.
func (r *Request) Clone() *Request {
	clone := *r
	if clone.Header = r.Header.Clone(); clone.Header == nil {
		clone.Header = http.Header{}
	}
	if clone.Query = url.Values(http.Header(r.Query).Clone()); clone.Query == nil {
		clone.Query = url.Values{}
	}
	return &clone
}

// With returns a clone with opts applied in order.
func (r *Request) With(opts ...Option) *Request {
	clone := r.Clone()
	for _, opt := range opts {
		if opt.apply != nil {
			opt.apply(clone)
		}
	}
	linkEmbedded(clone.Query)
	return clone
}

// IsWrite reports whether the request may change the site.
func (r *Request) IsWrite() bool {
	return !r.ReadOnly && r.Method != "" && !retry.IsSafe(strings.ToUpper(r.Method))
}

// Value returns what the [Value] option stored under key, or nil.
func (r *Request) Value(key any) any {
	for v := r.values; v != nil; v = v.parent {
		if v.key == key {
			return v.value
		}
	}
	return nil
}

type value struct {
	key, value any
	parent     *value
}

// String returns the method and the route or URL, without the query.
func (r Request) String() string {
	return cmp.Or(r.Method, http.MethodGet) + " " + redact.URL(cmp.Or(r.URL, r.Route))
}

// GoString is String, so that %#v shows no secrets either.
func (r Request) GoString() string { return r.String() }

// LogValue is String, so that structured logs show no secrets either.
func (r Request) LogValue() slog.Value { return slog.StringValue(r.String()) }
