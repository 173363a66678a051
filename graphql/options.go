package graphql

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/wordpress/wordpress/rest"
)

// Options are the settings of a [Service]. The zero value suits a default installation.
type Options struct {
	// Endpoint is a path from the site's address, or a full URL. When it is empty,
	// /graphql is tried and then /index.php?graphql.
	Endpoint string
	// GET makes [ByGET] the default for queries.
	GET bool
	// Persisted makes [Persisted] the default for queries. It includes GET.
	Persisted bool
	// BatchSize is the most operations in one request: 10 when zero, as in WPGraphQL.
	// A site's lower limit is found out; a higher one has to be given here.
	BatchSize int
}

// Validate reports every mistake in o.
func (o Options) Validate() error {
	var mistakes []error
	if fault := endpointFault(strings.TrimSpace(o.Endpoint)); fault != "" {
		mistakes = append(mistakes, errors.New("the endpoint "+fault))
	}
	if o.BatchSize < 0 {
		mistakes = append(mistakes, fmt.Errorf("the batch size is negative: %d", o.BatchSize))
	}
	return errors.Join(mistakes...)
}

// endpointFault does not quote the endpoint, which may hold a secret.
func endpointFault(endpoint string) string {
	u, err := url.Parse(endpoint)
	switch {
	case err != nil:
		return "is neither a path nor a URL"
	case u.User != nil:
		return "holds a user name; give credentials to the client instead"
	case u.Scheme == "" && u.Host == "":
		return ""
	case u.Scheme != "http" && u.Scheme != "https" || u.Host == "":
		return "must be a path, or a URL that starts with http:// or https://"
	}
	return ""
}

// mode is how a query travels.
type mode int

const (
	byPOST mode = iota
	byGET
	byHash
)

func (o Options) mode() mode {
	switch {
	case o.Persisted:
		return byHash
	case o.GET:
		return byGET
	}
	return byPOST
}

type (
	modeKey       struct{}
	nameKey       struct{}
	extensionsKey struct{}
)

// ByGET sends a query by GET, so that it is retried, shared and cached like any other GET.
// Its variables then appear in the site's access log. Mutations, and queries too long for a URL, still go by POST.
func ByGET() rest.Option { return rest.Value(modeKey{}, byGET) }

// ByPOST sends a query's text by POST, whatever the service's [Options] say.
func ByPOST() rest.Option { return rest.Value(modeKey{}, byPOST) }

// Persisted is [ByGET] with the query's hash in place of its text, which is sent only if the site
// does not know the hash. Where the WPGraphQL Smart Cache plugin is missing or cannot store the
// query faithfully, it is plain ByGET.
func Persisted() rest.Option { return rest.Value(modeKey{}, byHash) }

// OperationName picks one operation from a document that has several.
func OperationName(name string) rest.Option { return rest.Value(nameKey{}, name) }

// Extensions decodes the reply's extensions member into the pointer out, even if the reply has errors.
func Extensions(out any) rest.Option { return rest.Value(extensionsKey{}, out) }
