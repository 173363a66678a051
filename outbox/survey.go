package outbox

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

const (
	surveyLife = time.Minute
	meRoute    = "/wp/v2/users/me"
)

// A survey is what reads have shown of a site. It also shows that the site is up, before a write is put at risk.
type survey struct {
	client       *wordpress.WordpressClient
	began        time.Time
	hasCompanion atomic.Bool
	keyTable     string
	user         int64 // 0 if the site does not say
	stranger     error // why not, if it does not know the credentials
	postRoutes   atomic.Pointer[[]string]
}

// A surveyor lets a site's attempts share a survey.
type surveyor struct {
	site    string
	clients Clients
	latest  chan *survey // holds one, which may be nil, unless a survey is under way
}

func (r *runner) surveyor(site string) *surveyor {
	known, ok := r.surveys.Load(site)
	if !ok {
		s := &surveyor{site, r.clients, make(chan *survey, 1)}
		s.latest <- nil
		known, _ = r.surveys.LoadOrStore(site, s)
	}
	return known.(*surveyor)
}

// get reports whether the survey was made after the call.
func (s *surveyor) get(ctx context.Context, afresh bool) (found *survey, fresh bool, err error) {
	asked := time.Now()
	select {
	case found = <-s.latest:
	case <-ctx.Done():
		return nil, false, ctx.Err()
	}
	defer func() { s.latest <- found }()
	if found != nil && (found.began.After(asked) || !afresh && time.Since(found.began) < surveyLife) {
		return found, found.began.After(asked), nil
	}
	found, err = s.make(ctx)
	return found, true, err
}

var errNoClient = errors.New("the function given to Run has no client for the site; the log has its error")

func (s *surveyor) make(ctx context.Context) (*survey, error) {
	client, err := s.clients(ctx, s.site)
	if err != nil || client == nil {
		slog.WarnContext(ctx, "outbox: no client for a site", "site", s.site, "error", err)
		return nil, errNoClient // the error is not stored, since it may hold a credential
	}
	found := &survey{client: client, began: time.Now()}
	// Firewalls hide some of these. Any answer from WordPress itself will do, even a refusal.
	for _, route := range []string{meRoute, "/wp/v2/types/post", "/"} {
		var resp *rest.Response
		var me *struct{ ID int64 }
		me, err = rest.Send[struct{ ID int64 }](ctx, client, rest.Request{Route: route}, oneTry, rest.NoCache(), rest.Fields("id", "name"), rest.Capture(&resp))
		switch {
		case err == nil && route == meRoute:
			found.user = me.ID
		case errors.Is(err, rest.ErrUnauthorized) && isRefusal(err): // a plugin's own keys may still open its routes
			found.stranger = err
		case err == nil, isRefusal(err):
		case isDenial(err):
			continue
		default:
			return nil, err
		}
		if resp != nil {
			found.hasCompanion.Store(reply.HasCompanion(resp.Header))
			found.keyTable = reply.KeyTable(resp.Header)
		}
		return found, nil
	}
	return nil, err
}

// isDenial reports that WordPress, or something in front of it, will not show a route.
func isDenial(err error) bool {
	e, answered := errors.AsType[*rest.Error](err)
	return answered && e.StatusCode < http.StatusInternalServerError && !isOutage(err)
}

// withoutDrafts are the post types that cannot be created out of sight.
var withoutDrafts = []string{"attachment", "nav_menu_item", "wp_template", "wp_template_part", "wp_global_styles", "wp_font_family", "wp_font_face"}

// makesPost reports a write that creates a post of any type.
func (s *survey) makesPost(ctx context.Context, req *request) (bool, error) {
	route := strings.ToLower(req.Route)
	switch {
	case req.Kind != kindCreate || req.input() == nil:
		return false, nil
	case route == "/wp/v2/posts" || route == "/wp/v2/pages":
		return true, nil
	}
	routes := s.postRoutes.Load()
	if routes == nil {
		type postType struct {
			Base      string `json:"rest_base"`
			Namespace string `json:"rest_namespace"`
		}
		types, err := rest.Send[map[string]postType](ctx, s.client, rest.Request{Route: "/wp/v2/types"}, oneTry, rest.NoCache())
		if isDenial(err) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		routes = new([]string)
		for name, t := range *types {
			if !slices.Contains(withoutDrafts, name) {
				*routes = append(*routes, strings.ToLower("/"+cmp.Or(t.Namespace, "wp/v2")+"/"+t.Base))
			}
		}
		s.postRoutes.Store(routes)
	}
	return slices.Contains(*routes, route), nil
}
