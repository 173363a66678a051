package editor

import (
	"context"
	"encoding/json"
	"iter"
	"net/url"
	"strconv"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// GlobalStylesRevision is a saved state of global styles.
type GlobalStylesRevision struct {
	ID          int64          `json:"id"`
	Parent      int64          `json:"parent"`
	Author      int64          `json:"author"`
	Date        rest.LocalTime `json:"date"`
	DateGMT     rest.Time      `json:"date_gmt"`
	Modified    rest.LocalTime `json:"modified"`
	ModifiedGMT rest.Time      `json:"modified_gmt"`
	Settings    map[string]any `json:"settings"`
	Styles      map[string]any `json:"styles"`

	Links    json.RawMessage            `json:"_links,omitzero"`
	Embedded json.RawMessage            `json:"_embedded,omitzero"`
	Extra    map[string]json.RawMessage `json:"_extra,omitzero"`
}

// GlobalStylesRevisionQuery picks a page of revisions.
type GlobalStylesRevisionQuery struct {
	Context rest.Context `url:"context,omitempty"`
	Page    int          `url:"page,omitempty"`
	PerPage int          `url:"per_page,omitempty"`
	Offset  int          `url:"offset,omitempty"`

	// Extra holds further parameters, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

// GlobalStylesRevisionService is the saved states of one set of global styles, newest first. WordPress 6.1 lacks it.
type GlobalStylesRevisionService struct {
	items *rest.Collection[GlobalStylesRevision, GlobalStylesRevisionQuery, struct{}]
}

// Revisions returns the service for the history of the global styles with the given id.
func (s *GlobalStylesService) Revisions(id int64) *GlobalStylesRevisionService {
	parent := strconv.FormatInt(id, 10)
	// WordPress 6.1 reads the number at the start of the path, and answers with the styles themselves.
	client := detectShadow(s.client, func(resp *rest.Response) bool {
		payload, _ := resp.JSON() // the caller reports a reply that has none
		for name, value := range phpjson.Members(payload) {
			if name == "id" {
				return string(value()) == parent
			}
		}
		return false
	})
	route := globalStylesRoute + "/" + parent + "/revisions"
	return &GlobalStylesRevisionService{rest.NewCollection[GlobalStylesRevision, GlobalStylesRevisionQuery, struct{}](client, route)}
}

// List returns one page of revisions.
func (s *GlobalStylesRevisionService) List(ctx context.Context, q GlobalStylesRevisionQuery, opts ...rest.Option) (*rest.Page[GlobalStylesRevision], error) {
	return s.items.List(ctx, q, service.RequireFields(opts, "id")...)
}

// All yields every revision. See [rest.Collection.All]. There is no Scan, because the route cannot sort by id.
func (s *GlobalStylesRevisionService) All(ctx context.Context, q GlobalStylesRevisionQuery, opts ...rest.Option) iter.Seq2[*GlobalStylesRevision, error] {
	return s.items.All(ctx, q, opts...)
}

// Get returns one revision.
func (s *GlobalStylesRevisionService) Get(ctx context.Context, id int64, opts ...rest.Option) (*GlobalStylesRevision, error) {
	return s.items.Get(ctx, id, service.RequireFields(opts, "id")...)
}
