package service

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/wordpress/wordpress/rest"
)

// coreTermFilters are known without asking.
var coreTermFilters = map[string][]string{"/wp/v2/posts": {"categories", "tags"}, "/wp/v2/menu-items": {"menus"}}

// TermFilters returns a client that makes sure of the taxonomies that a list is filtered by, since WordPress ignores one that
// the route lacks. It puts a taxonomy's route in the place of its name, and remembers what it has learned of the site.
func TermFilters(client rest.Doer) rest.Doer { return &termFilters{client: client} }

type termFilters struct {
	client rest.Doer
	params PerSite[sync.Map] // by route and taxonomy
}

func (f *termFilters) Do(ctx context.Context, req *rest.Request) (*rest.Response, error) {
	sent := req
	for name := range req.Query {
		filter, isFilter := strings.CutSuffix(name, "[terms]")
		if !isFilter {
			continue
		}
		taxonomy := strings.TrimSuffix(filter, "_exclude")
		param, err := f.paramFor(ctx, req, taxonomy)
		if err != nil {
			return nil, err
		}
		if param == taxonomy {
			continue
		}
		renamed := param + strings.TrimPrefix(filter, taxonomy)
		if sent.Query.Has(renamed) || sent.Query.Has(renamed+"[terms]") {
			return nil, fmt.Errorf("wordpress: %s: %w: %q and %q are one taxonomy, and WordPress would use only one of the two", req, rest.ErrFilterIgnored, taxonomy, param)
		}
		sent = sent.Clone()
		for part, values := range req.Query {
			if key, belongs := strings.CutPrefix(part, filter+"["); belongs {
				delete(sent.Query, part)
				sent.Query[renamed+"["+key] = values
			}
		}
	}
	return f.client.Do(ctx, sent)
}

// paramFor returns the parameter by which the route of req filters for a taxonomy.
func (f *termFilters) paramFor(ctx context.Context, req *rest.Request, taxonomy string) (string, error) {
	if slices.Contains(coreTermFilters[req.Route], taxonomy) {
		return taxonomy, nil
	}
	learned, key := f.params.For(f.client), [2]string{req.Route, taxonomy}
	if param, known := learned.Load(key); known {
		return param.(string), nil
	}
	aside := req.With(rest.Capture(nil), rest.OnProgress(nil), rest.NoCache())
	param, err := f.routeOf(ctx, aside, taxonomy)
	takes := false
	if param != "" {
		takes, err = f.takes(ctx, aside, param)
	}
	if err != nil {
		return "", err
	}
	if !takes {
		return "", fmt.Errorf("wordpress: %s: %w: the route has no taxonomy %q that the REST API shows, or its query string does not reach WordPress",
			req, rest.ErrFilterIgnored, taxonomy)
	}
	learned.Store(key, param)
	return param, nil
}

// takes sends a value that a route refuses only if it knows the parameter. Unlike OPTIONS, this passes every host.
func (f *termFilters) takes(ctx context.Context, req *rest.Request, param string) (bool, error) {
	probe := *req
	probe.Query = url.Values{param: {"none"}, "per_page": {"1"}, "_fields": {"id"}}
	resp, err := f.client.Do(ctx, &probe)
	if err != nil {
		return false, err
	}
	if refusal, refused := errors.AsType[*rest.Error](resp.Err()); refused {
		if _, named := refusal.Data.Params[param]; named {
			return true, nil
		}
	}
	return false, resp.Err()
}

// routeOf returns the last part of the route of a taxonomy that is given by that or by its name, or "" if there is none.
func (f *termFilters) routeOf(ctx context.Context, req *rest.Request, taxonomy string) (string, error) {
	lookup := *req
	lookup.Route, lookup.Query = "/wp/v2/taxonomies", nil
	all, err := rest.Send[map[string]struct {
		RestBase string `json:"rest_base"`
	}](ctx, f.client, lookup)
	if refusal, refused := errors.AsType[*rest.Error](err); refused && refusal.StatusCode < http.StatusTooManyRequests {
		return taxonomy, nil // a security plugin hides the list
	} else if err != nil {
		return "", err
	}
	for _, listed := range *all {
		if listed.RestBase == taxonomy {
			return taxonomy, nil
		}
	}
	return (*all)[taxonomy].RestBase, nil
}
