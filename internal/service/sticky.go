package service

import (
	"context"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/rest"
)

// withStickyApplied works out the ids for the two queries of which WordPress drops a part:
// exclude beside sticky=true, and sticky=false beside include.
func withStickyApplied(ctx context.Context, client rest.Doer, req *rest.Request) (*rest.Request, error) {
	wanted, err := strconv.ParseBool(req.Query.Get("sticky"))
	if err != nil || req.Route != "/wp/v2/posts" {
		return req, nil
	}
	included, excluded := phpform.Names(req.Query, "include"), phpform.Names(req.Query, "exclude")
	if wanted && (len(included) > 0 || len(excluded) == 0) || !wanted && len(included) == 0 {
		return req, nil
	}
	query := req.With(rest.Param("sticky", "true"), rest.Param("_embed"), rest.Param("_fields", "id"), rest.Param("exclude"),
		rest.Param("page"), rest.Param("per_page"), rest.Param("offset"), rest.Param("orderby"), rest.Param("order")).Query
	asCaller := rest.DoerFunc(func(ctx context.Context, page *rest.Request) (*rest.Response, error) {
		aside := req.With(rest.Capture(nil), rest.OnProgress(nil))
		aside.Query = page.Query
		return client.Do(ctx, aside)
	})
	var sticky []string
	for post, err := range rest.NewCollection[struct{ ID int64 }, url.Values, struct{}](asCaller, req.Route).All(ctx, query) {
		if err != nil {
			return nil, err
		}
		sticky = append(sticky, strconv.FormatInt(post.ID, 10))
	}
	if wanted {
		included = sticky
	} else {
		excluded = sticky
	}
	if included = slices.DeleteFunc(included, func(id string) bool { return slices.Contains(excluded, id) }); len(included) == 0 {
		included = []string{strconv.FormatInt(math.MaxInt64, 10)} // WordPress would ignore an empty filter
	}
	return req.With(rest.Param("include", strings.Join(included, ","))), nil
}
