// Package gen turns a site's schemas into Go models, queries, inputs and services.
package gen

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/wordpress/wordpress/abilities"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/site"
)

// Snapshot is what a site says of its routes and abilities. As JSON it is an API index with one more member.
type Snapshot struct {
	// Chosen marks a snapshot that holds only what was selected, all of which is to be generated.
	Chosen    bool        `json:"chosen,omitzero"`
	Routes    site.Routes `json:"routes"`
	Abilities []Ability   `json:"abilities,omitzero"`
}

// Ability is the part of an ability's description that shapes code.
type Ability struct {
	Name        string      `json:"name"`
	Description string      `json:"description,omitzero"`
	Input       site.Schema `json:"input_schema,omitzero"`
	Output      site.Schema `json:"output_schema,omitzero"`
}

// Marshal returns the snapshot as a file for [Parse].
func (s *Snapshot) Marshal() ([]byte, error) {
	data, err := json.MarshalIndent(s, "", "  ")
	return append(data, '\n'), err
}

// IsSaved reports whether a file holds a snapshot from [Snapshot.Select], and not a download or other JSON.
func IsSaved(content []byte) bool {
	var s Snapshot
	return json.Unmarshal(content, &s) == nil && s.Chosen && s.Routes != nil
}

const howToSave = "save one with --save-schema, or download /wp-json/?context=help"

// Parse reads a saved snapshot, an API index with schemas, or a list of abilities.
func Parse(data []byte) (*Snapshot, error) {
	// Read as a reply, since a download has PHP's spellings and perhaps its warnings.
	reply := &rest.Response{StatusCode: http.StatusOK, Body: data}
	payload, err := reply.JSON()
	if err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
			err = fmt.Errorf("line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), syntax)
		}
		return nil, fmt.Errorf("it is not JSON (%w); %s", err, howToSave)
	}
	var s Snapshot
	if bytes.HasPrefix(bytes.TrimSpace(payload), []byte("[")) {
		err = reply.Decode(&s.Abilities)
	} else {
		err = reply.Decode(&s)
	}
	s.Abilities = slices.DeleteFunc(s.Abilities, func(a Ability) bool { return a.Name == "" })
	if err != nil || len(s.Routes)+len(s.Abilities) == 0 {
		return nil, errors.New("it has neither routes nor abilities; " + howToSave)
	}
	if route, listed := s.Routes["/wp/v2/posts"]; listed && route.Schema == nil {
		return nil, errors.New("it is an index without schemas; " + howToSave)
	}
	return &s, nil
}

const parallelRequests = 4

// Fetch reads from a site all that the selection may need.
func Fetch(ctx context.Context, client rest.Doer, selection Selection, note func(string)) (*Snapshot, error) {
	index, err := site.NewIndexes(client).Get(ctx, site.IncludeSchemas(), rest.Fields("namespaces", "routes"))
	if err != nil {
		return nil, err
	}
	s := &Snapshot{Routes: index.Routes}
	if err := s.describeContent(ctx, client, selection, note); err != nil {
		return nil, err
	}
	if !index.HasNamespace("wp-abilities/v1") || !selection.isDefault() && len(selection.Abilities) == 0 {
		return s, nil
	}
	all := rest.NewCollection[Ability, abilities.Query, struct{}](client, "/wp-abilities/v1/abilities").All(ctx, abilities.Query{})
	for ability, err := range all {
		if selection.isDefault() && (errors.Is(err, rest.ErrUnauthorized) || errors.Is(err, rest.ErrForbidden)) {
			note("leaving out the abilities, which only a logged-in user may list; set WP_USER and WP_APP_PASSWORD to have them")
			break
		}
		if err != nil {
			return nil, fmt.Errorf("cannot list the abilities: %w", err)
		}
		s.Abilities = append(s.Abilities, *ability)
	}
	return s, nil
}

// describeContent asks each route of posts, terms, users or comments about itself:
// ACF adds its fields only to the route that a request is for, so the index lacks them.
func (s *Snapshot) describeContent(ctx context.Context, client rest.Doer, selection Selection, note func(string)) error {
	patterns := slices.DeleteFunc(slices.Sorted(maps.Keys(s.Routes)), func(pattern string) bool {
		route := s.Routes[pattern]
		path, ok := parsePath(pattern)
		return !ok || len(path.params()) > 0 || baseOf(route.Schema) == nil || !selection.mayCover(pattern, route)
	})
	described := make([]*site.Route, len(patterns))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRequests)
	for i, pattern := range patterns {
		group.Go(func() (err error) {
			path, _ := parsePath(pattern)
			described[i], err = site.NewIndexes(client).Describe(ctx, path.route())
			if isBlocked(err) {
				return nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("cannot read a route's fields: %w", err)
	}
	for i, pattern := range patterns {
		if described[i] == nil || described[i].Schema == nil {
			note("leaving out any ACF fields of " + pattern + ", because the host does not pass OPTIONS requests to WordPress")
			continue
		}
		s.Routes[pattern] = *described[i]
	}
	return nil
}

// isBlocked reports that a web server or CDN answered in WordPress's place, and always will.
func isBlocked(err error) bool {
	refusal, refused := errors.AsType[*rest.Error](err)
	return refused && refusal.Code == "" && !errors.Is(err, rest.ErrRateLimited) &&
		(refusal.StatusCode < http.StatusInternalServerError || refusal.StatusCode == http.StatusNotImplemented)
}
