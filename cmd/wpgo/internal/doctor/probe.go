package doctor

import (
	"context"
	"crypto/rand"
	"errors"
	mathrand "math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/rest"
)

// A probe is a request that shows what stands between the client and WordPress. So it goes out as it is
// written, without the library's ways around page caches, blocked methods and long queries.
type probe struct {
	method  string // GET when empty; WordPress is told to take any other for a GET
	route   string
	query   string
	body    any
	visitor bool // sends no credentials
}

func (p probe) asVisitor() probe {
	p.visitor = true
	return p
}

// unbusted, as the value of the unique parameter, stops the library from adding a random one. [exactTransport] then removes it.
const unbusted = "none"

type exactTransport struct{}

func (exactTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if query := r.URL.Query(); query.Get(phpform.UniqueParam) == unbusted {
		query.Del(phpform.UniqueParam)
		r = r.Clone(r.Context())
		r.URL.RawQuery = query.Encode()
	}
	return http.DefaultTransport.RoundTrip(r)
}

func (e *exam) send(ctx context.Context, p probe) (*rest.Response, error) {
	b := e.client.Derive(e.client.SiteURL()).WithHTTPClient(&http.Client{Transport: exactTransport{}})
	if !p.visitor {
		b.WithAuth(auth.AppPassword(e.User, e.Password))
	}
	client, err := b.Build()
	if err != nil {
		return nil, err
	}
	defer client.Close()

	address := parse(e.client.APIRoot() + strings.TrimPrefix(p.route, "/"))
	parts := []string{address.RawQuery, p.query}
	if p.method != "" {
		parts = append(parts, "_method=GET")
	}
	address.RawQuery = strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "&")
	req := wordpress.Request{Method: p.method, URL: address.String(), Body: p.body, NoFollow: true, ReadOnly: true}
	if !address.Query().Has(phpform.UniqueParam) {
		req.Query = url.Values{phpform.UniqueParam: {unbusted}}
	}
	return client.Raw(ctx, req)
}

// errorCode is empty unless WordPress itself refused.
func errorCode(reply *rest.Response) string {
	if refusal, ok := errors.AsType[*rest.Error](reply.Err()); ok {
		return refusal.Code
	}
	return ""
}

// unguessable returns text for an address that nobody has asked for, or will.
func unguessable() string { return "wpgo-doctor-" + strings.ToLower(rand.Text()) }

// oddlyCased spells a route in a way that WordPress accepts and no other client uses.
func oddlyCased(route string) string {
	letters := []rune(route)
	for i, letter := range letters {
		if i == len(letters)-1 || mathrand.N(2) == 0 {
			letters[i] = unicode.ToUpper(letter)
		}
	}
	return string(letters)
}

func inconclusive(err error) Check { return skipped("cannot tell: " + err.Error()) }
