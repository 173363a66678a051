package mirror

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// A source makes the requests of one run.
type source struct {
	client   rest.Doer
	route    string
	asked    url.Values    // the caller's query and parameters
	opts     []rest.Option // the caller's other options
	parallel int
	capture  **rest.Response
	identify func(context.Context) (string, error)
	shopKey  bool // the caller has a WooCommerce consumer key

	// outlineFields is nil until [source.learnOutline] has run.
	outlineFields []string
	// shopTerms is a digest of the terms that a shop's products can name, and part of each one's outline.
	shopTerms []byte

	// latest is the reply that the item in hand came from.
	latest *rest.Response
}

// nestedFieldRoutes are known to send the part of a field that _fields names. Many others leave the field out.
var nestedFieldRoutes = []string{"/wp/v2/posts", "/wp/v2/pages"}

func newSource(client rest.Doer, route string, q any, opts []rest.Option) (*source, error) {
	query, err := rest.EncodeQuery(q)
	if err != nil {
		return nil, err
	}
	given := (&rest.Request{Query: query}).With(opts...)
	s := &source{client: uncached(client), route: route, asked: given.Query, parallel: given.Parallel, capture: given.Capture}
	if !slices.Contains(nestedFieldRoutes, route) {
		s.client = service.WholeFields(s.client)
	}
	s.opts = append(slices.Clip(opts), rest.Capture(nil))
	s.identify = s.currentUser
	return s, nil
}

// uncached keeps every cache out, and fails where one answers all the same.
func uncached(client rest.Doer) rest.Doer {
	return rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		began := time.Now()
		resp, err := client.Do(ctx, req.With(rest.NoCache(), rest.Header("Cache-Control", "no-cache")))
		if err != nil {
			return nil, err
		}
		// Proxies count the wait for the site, rounded up, as age.
		age, _ := strconv.ParseFloat(resp.Header.Get("Age"), 64)
		if resp.FromCache || age > time.Since(began).Seconds()+2 {
			return nil, fmt.Errorf("wordpress: mirror: %s: a cache answered in place of the site; exempt the REST API from it", req)
		}
		return resp, nil
	})
}

// get makes one request with the caller's options, but none of the caller's parameters.
func (s *source) get(ctx context.Context, route string, query url.Values) (*rest.Response, error) {
	req := (&rest.Request{Route: route}).With(s.opts...)
	req.Query = query
	return s.client.Do(ctx, req)
}

// outset is how things stood when a run began.
type outset struct {
	binding binding
	user    string
	now     int64 // by the site's clock
	hasLog  bool  // the site has the companion plugin
}

func (s *source) begin(ctx context.Context) (outset, error) {
	start := outset{now: time.Now().Unix() - clockSlack} // too early is safe
	// Only the headers matter, so a site may block the index.
	probe := "/"
	if isShop(s.route) {
		probe = service.ShopProbe // a consumer key on any other route counts as a failed login
	}
	resp, err := s.get(ctx, probe, url.Values{"_fields": {"gmt_offset"}})
	if err != nil {
		return start, err
	}
	s.shopKey = reply.NotesOf(resp).SentShopKey()
	start.hasLog = reply.HasCompanion(resp.Header) && !isShop(s.route)
	if date, err := http.ParseTime(resp.Header.Get("Date")); err == nil {
		start.now = date.Unix()
	}
	if start.user, err = s.identify(ctx); err != nil {
		return start, fmt.Errorf("wordpress: mirror: cannot verify the credentials: %w", err)
	}
	start.binding = bind(reply.NotesOf(resp).Site, s.route, s.asked, start.user)
	return start, nil
}

// checkMIMEType fails for a feed of a type that the site does not allow, for which WordPress lists all media.
func (s *source) checkMIMEType(ctx context.Context) error {
	asked := phpform.Names(s.asked, "mime_type")
	if len(asked) == 0 || s.route != "/wp/v2/media" {
		return nil
	}
	asked = append(asked, phpform.Names(s.asked, "media_type")...)
	for it, err := range s.scan(ctx, s.only("id", "mime_type")) {
		if err != nil {
			return err
		}
		kind, _, _ := strings.Cut(it.MIMEType, "/")
		if kind != "" && !slices.ContainsFunc(asked, func(name string) bool { return name == kind || strings.EqualFold(name, it.MIMEType) }) {
			return fmt.Errorf("wordpress: mirror: %w: the site lists media of other types than %q, as it does for one that it does not allow", rest.ErrFilterIgnored, asked)
		}
	}
	return nil
}

// anonymous is the name of a caller without credentials.
const anonymous = ""

// keyHolder is the name of a caller with any consumer key, since the shop does not say whose it is.
const keyHolder = "consumer key"

// currentUser is needed because WordPress serves a revoked password as an anonymous visitor.
func (s *source) currentUser(ctx context.Context) (string, error) {
	if s.shopKey {
		resp, err := s.get(ctx, service.ShopProbe, nil)
		if err == nil {
			err = resp.Err()
		}
		return keyHolder, err
	}
	resp, err := s.get(ctx, "/wp/v2/users/me", url.Values{"_fields": {"id"}})
	if err != nil {
		return "", err
	}
	var me struct {
		ID int64 `json:"id"`
	}
	err = resp.Decode(&me)
	switch {
	case err == nil && me.ID > 0:
		return strconv.FormatInt(me.ID, 10), nil
	case !reply.NotesOf(resp).Authenticated && resp.StatusCode < http.StatusInternalServerError && !errors.Is(err, rest.ErrRateLimited):
		return anonymous, nil
	case err == nil:
		return "", errors.New("/wp/v2/users/me names no user")
	}
	return "", err
}

// whole is the query for items as the caller wants them.
func (s *source) whole() url.Values {
	req := (&rest.Request{Query: s.asked}).Clone()
	if req.Query.Has("_fields") || req.Query.Has("_fields[]") {
		req = req.With(rest.Fields(stampFields(s.route)...))
	}
	return req.Query
}

// only is the query for some fields of the same items.
func (s *source) only(fields ...string) url.Values {
	return (&rest.Request{Query: s.asked}).With(rest.Param("_embed"), rest.Param("_fields"), rest.Fields(fields...)).Query
}

// optionsWith returns the caller's options, with the parameters of query in place of theirs.
func (s *source) optionsWith(query url.Values) []rest.Option {
	opts := slices.Clip(s.opts)
	for name := range s.asked {
		opts = append(opts, rest.Param(name))
	}
	for name, values := range query {
		opts = append(opts, rest.Param(name, values...))
	}
	return opts
}

func (s *source) scan(ctx context.Context, query url.Values) iter.Seq2[item, error] {
	opts := append(s.optionsWith(query), rest.Capture(&s.latest))
	return func(yield func(item, error) bool) {
		defer func() {
			if s.capture != nil {
				*s.capture = s.latest
			}
		}()
		for raw, err := range rest.NewCollection[json.RawMessage, url.Values, struct{}](s.client, s.route).Scan(ctx, nil, opts...) {
			var it item
			if err == nil {
				it, err = readItem(s.route, *raw)
			}
			if !yield(it, err) {
				return
			}
		}
	}
}

// idsPerRequest is one short of a full page, which shows that there is no second.
const idsPerRequest = 99

// lookUp yields those of ids, which are sorted, that still match query.
func (s *source) lookUp(ctx context.Context, query url.Values, ids []int64) iter.Seq2[item, error] {
	return func(yield func(item, error) bool) {
		for chunk := range slices.Chunk(ids, idsPerRequest) {
			list := make([]string, len(chunk))
			for i, id := range chunk {
				list[i] = strconv.FormatInt(id, 10)
			}
			narrowed := (&rest.Request{Query: query}).With(rest.Param("include", strings.Join(list, ",")))
			for it, err := range s.scan(ctx, narrowed.Query) {
				if errors.Is(err, rest.ErrFilterIgnored) {
					s.pick(ctx, query, ids[slices.Index(ids, chunk[0]):])(yield)
					return
				}
				if !yield(it, err) || err != nil {
					return
				}
			}
		}
	}
}

// pick is lookUp for a route that ignores include.
func (s *source) pick(ctx context.Context, query url.Values, ids []int64) iter.Seq2[item, error] {
	return func(yield func(item, error) bool) {
		for it, err := range s.scan(ctx, query) {
			if _, wanted := slices.BinarySearch(ids, it.ID); (wanted || err != nil) && !yield(it, err) {
				return
			}
		}
	}
}
