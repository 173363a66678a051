package abilities

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

const abilitiesRoute = "/wp-abilities/v1/abilities"

// Service lists and runs abilities. Listing needs a login. It is safe for concurrent use.
type Service struct {
	// Categories lists the groups that abilities belong to.
	Categories *CategoryService

	client rest.Doer
	items  *rest.Collection[Ability, Query, struct{}]
	plans  service.PerSite[sync.Map] // name to plan
}

// New returns the abilities of client's site.
func New(client rest.Doer) *Service {
	return &Service{
		Categories: newCategories(client),
		client:     client,
		items:      rest.NewCollection[Ability, Query, struct{}](unordered(client), abilitiesRoute),
	}
}

// unordered drops the order that a walk asks for by default, since these routes take none.
func unordered(client rest.Doer) rest.Doer {
	return rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		return client.Do(ctx, req.With(rest.Param("orderby"), rest.Param("order")))
	})
}

// List returns one page of abilities. A site that ignores the namespace and annotation filters
// has them applied here, which can leave the page short and its Total unknown.
//
// https://developer.wordpress.org/apis/abilities-api/rest-api-endpoints/
func (s *Service) List(ctx context.Context, q Query, opts ...rest.Option) (*rest.Page[Ability], error) {
	page, err := s.items.List(ctx, q, withFilterFields(q, opts)...)
	if err != nil {
		return nil, explainOldSite(err)
	}
	listed := len(page.Items)
	if page.Items = slices.DeleteFunc(page.Items, q.excludes); len(page.Items) < listed {
		page.Total = -1
	}
	return page, nil
}

// All yields every ability that matches q. An error is yielded last, with a nil item.
//
// https://developer.wordpress.org/apis/abilities-api/rest-api-endpoints/
func (s *Service) All(ctx context.Context, q Query, opts ...rest.Option) iter.Seq2[*Ability, error] {
	return func(yield func(*Ability, error) bool) {
		for ability, err := range s.items.All(ctx, q, withFilterFields(q, opts)...) {
			if err == nil && q.excludes(*ability) {
				continue
			}
			if !yield(ability, explainOldSite(err)) {
				return
			}
		}
	}
}

// Get returns the ability with the given name, such as "core/get-site-info".
//
// https://developer.wordpress.org/apis/abilities-api/rest-api-endpoints/
func (s *Service) Get(ctx context.Context, name string, opts ...rest.Option) (*Ability, error) {
	name, err := cleanName(name)
	if err != nil {
		return nil, err
	}
	if strings.HasSuffix(name, runSuffix) {
		return s.findInList(ctx, name, opts) // its own address is the one that runs another ability
	}
	ability, err := rest.Send[Ability](ctx, s.client, rest.Request{Route: abilitiesRoute + "/" + name}, opts...)
	return ability, explainOldSite(err)
}

func (s *Service) findInList(ctx context.Context, name string, opts []rest.Option) (*Ability, error) {
	namespace, _, _ := strings.Cut(name, "/")
	for ability, err := range s.All(ctx, Query{Namespace: namespace}, opts...) {
		if err != nil || ability.Name == name {
			return ability, err
		}
	}
	return nil, fmt.Errorf("wordpress: ability %q: %w", name, rest.ErrNotFound)
}

// withFilterFields keeps what Query.excludes reads in a reply that the caller has narrowed.
func withFilterFields(q Query, opts []rest.Option) []rest.Option {
	if q.hasNewFilters() {
		return service.RequireFields(opts, "name", "meta")
	}
	return opts
}

var validName = regexp.MustCompile(`^[a-z0-9-]+(/[a-z0-9-]+)+$`)

// cleanName returns a name that is safe in a route.
func cleanName(name string) (string, error) {
	clean := strings.ToLower(strings.Trim(strings.TrimSpace(name), "/"))
	if !validName.MatchString(clean) {
		return "", fmt.Errorf(`wordpress: %q is not an ability's name, which is "namespace/name" in letters, digits and dashes`, name)
	}
	return clean, nil
}

func explainOldSite(err error) error {
	if errors.Is(err, rest.ErrNoRoute) {
		return fmt.Errorf("%w; abilities need WordPress 6.9 or later", err)
	}
	return err
}
