package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/internal/phpjson"
)

// maxSearchBytes is the longest search that WordPress applies. For a longer one it lists every post.
const maxSearchBytes = 1600

// strippedFromSearch is what WordPress takes out of a search before it looks.
var strippedFromSearch = regexp.MustCompile(`(?is)<script[^>]*>.*?</script>|<style[^>]*>.*?</style>|<[^<>\s][^<>]*>|%[0-9a-f]{2}`)

// checkSearch refuses a search that WordPress would drop.
func checkSearch(req *Request) error {
	search := strings.TrimSpace(req.Query.Get("search"))
	switch {
	case search == "":
	case len(search) > maxSearchBytes:
		return fmt.Errorf("wordpress: %s: %w: the search has %d bytes, and WordPress drops one of over %d", req, ErrFilterIgnored, len(search), maxSearchBytes)
	case isCore(req.Route) && strings.TrimSpace(strippedFromSearch.ReplaceAllString(search, "")) == "":
		return fmt.Errorf("wordpress: %s: %w: the search is only HTML tags or percent escapes, which WordPress drops", req, ErrFilterIgnored)
	}
	return nil
}

// checkOffset refuses a caller's offset that WordPress would drop.
func checkOffset(req *Request) error {
	if offset, _ := strconv.Atoi(req.Query.Get("offset")); offset > 0 && req.Route == "/wp/v2/categories" {
		return fmt.Errorf("wordpress: %s: %w: categories take no offset, so ask for a page", req, ErrFilterIgnored)
	}
	return nil
}

// withoutExcluded takes the excluded ids out of include, beside which WordPress ignores exclude.
func withoutExcluded(req *Request) *Request {
	excluded, excludes := idsIn(req.Query, "exclude")
	included, includes := idsIn(req.Query, "include")
	if !excludes || !includes {
		return req
	}
	slices.Sort(excluded)
	included = slices.DeleteFunc(included, func(id int64) bool {
		_, found := slices.BinarySearch(excluded, id)
		return found
	})
	return req.With(Param("include", cmp.Or(joinIDs(included), impossibleID)), Param("exclude"))
}

// ignoredFilter is the error for a reply that shows that a parameter was not applied.
type ignoredFilter struct {
	route string
	name  string // "" for the whole query string
}

func (e *ignoredFilter) Error() string {
	if e.name == "" {
		return fmt.Sprintf("wordpress: GET %s: %v: the query string does not reach WordPress; "+
			"the web server or a cache drops it, as nginx does when try_files lacks ?$args", e.route, ErrFilterIgnored)
	}
	return fmt.Sprintf("wordpress: GET %s: %v: the site or a cache in front of it ignores the %s filter", e.route, ErrFilterIgnored, e.name)
}

func (e *ignoredFilter) Unwrap() error { return ErrFilterIgnored }

func ignores(err error, name string) bool {
	ignored, ok := errors.AsType[*ignoredFilter](err)
	return ok && ignored.name == name
}

// A listing is a reply to a list request, as evidence of what the site made of the query.
type listing struct {
	req   *Request
	resp  *Response
	items int
	ids   []string
}

// checkApplied fails if the reply shows that the site did not apply the query.
func (l listing) checkApplied(ctx context.Context, client Doer) error {
	if l.items == 0 || len(l.req.Query) == 0 {
		return nil
	}
	slugs, asked := l.slugs()
	foreignID, echo := l.hasForeignID(), l.echo()
	if isCore(l.req.Route) {
		// With an echo there is no need to guess. Without one, the reply would be the only page of the unfiltered list.
		paged := l.resp.Header.Get("X-Wp-Total") != ""
		suspect := echo != nil && l.echoesNothing(echo) || echo == nil && l.items <= defaultPerPage &&
			(l.hasUnaskedFields() || paged && (foreignID || l.overfills() || hasForeignSlug(slugs, asked) || l.startsTooSoon() || l.hasMisfit()))
		if suspect {
			if dropped, err := l.queryIsDropped(ctx, client); err != nil {
				return err
			} else if dropped {
				return &ignoredFilter{route: l.req.Route}
			}
		}
		if name := l.missingFrom(echo); name != "" {
			return &ignoredFilter{route: l.req.Route, name: name}
		}
	}
	switch {
	case foreignID:
		return &ignoredFilter{route: l.req.Route, name: "include"}
	case len(slugs) > len(asked): // a plugin may respell slugs, but each gives only one
		return &ignoredFilter{route: l.req.Route, name: "slug"}
	}
	return nil
}

// queryIsDropped tells a lost query from a plugin's doing, by one that WordPress would refuse.
func (l listing) queryIsDropped(ctx context.Context, client Doer) (bool, error) {
	probe := l.req.With(NoCache(), Capture(nil), OnProgress(nil))
	probe.Query = url.Values{"per_page": {"0"}, "context": {"none"}}
	page := readPage[struct{}](ctx, client, probe, false)
	if page.resp == nil || page.resp.StatusCode >= http.StatusInternalServerError || errors.Is(page.err, ErrRateLimited) {
		return false, page.err
	}
	return page.err == nil && len(page.Items) > 0, nil
}

var pagingLink = regexp.MustCompile(`<[^<>?]*\?([^<>]*)>; *rel="?(?:next|prev)`)

// echo returns the parameters that WordPress received, which it repeats in the link to the next or previous page.
func (l listing) echo() url.Values {
	for _, header := range l.resp.Header.Values("Link") {
		if link := pagingLink.FindStringSubmatch(header); link != nil {
			received := url.Values{}
			query, _ := url.ParseQuery(link[1]) // it keeps what it can read
			for name, values := range query {
				received[baseName(name)] = values
			}
			return received
		}
	}
	return nil
}

// baseName is "slug" for "slug[0]".
func baseName(param string) string {
	name, _, _ := strings.Cut(param, "[")
	return name
}

// selects reports whether a parameter bears on which items are listed, or on what they hold.
func selects(name string, values []string) bool {
	return !strings.HasPrefix(name, "_") && name != "page" && strings.Join(values, "") != "" || name == "_embed"
}

// echoesNothing reports an echo with only its own page number, in answer to a query that matters.
func (l listing) echoesNothing(echo url.Values) bool {
	number, _ := strconv.Atoi(l.req.Query.Get("page"))
	lost := number > 1 && !strings.Contains(strings.Join(l.resp.Header.Values("Link"), ""), `rel="prev"`)
	for name, values := range l.req.Query {
		lost = lost || selects(name, values)
	}
	return lost && !l.echoesSome(echo)
}

// echoesSome counts the parameters that the client adds, too.
func (l listing) echoesSome(echo url.Values) bool {
	for name := range l.req.Query {
		if name != "page" && echo.Has(baseName(name)) {
			return true
		}
	}
	return echo.Has(phpform.UniqueParam) || echo.Has("_method")
}

// coreFilters are the parameters that no plugin has reason to take out of a request.
var coreFilters = []string{
	"search", "slug", "include", "exclude", "status", "author", "parent", "post", "categories", "tags",
	"after", "before", "modified_after", "modified_before", "context", "offset",
}

// missingFrom returns a filter that was lost on the way although others arrived, as behind a CDN that passes only some.
func (l listing) missingFrom(echo url.Values) (lost string) {
	// With _method the long parameters travel in the body, which WordPress does not repeat.
	if echo.Has("_method") || !l.echoesSome(echo) {
		return ""
	}
	for param, values := range l.req.Query {
		if name := baseName(param); !echo.Has(name) && selects(name, values) && slices.Contains(coreFilters, name) {
			lost = max(lost, name)
		}
	}
	return lost
}

func (l listing) overfills() bool {
	size, err := strconv.Atoi(l.req.Query.Get("per_page"))
	return err == nil && l.items > size
}

// hasUnaskedFields reports a whole item in answer to a query that names fields and filters too.
func (l listing) hasUnaskedFields() bool {
	const wholeItem = 5 // plugins add a member or two after WordPress has dropped the rest
	asked, filtered := phpform.Names(l.req.Query, "_fields"), false
	for name, values := range l.req.Query {
		filtered = filtered || selects(name, values)
	}
	if len(asked) == 0 || !filtered {
		return false
	}
	for i, name := range asked {
		asked[i], _, _ = strings.Cut(name, ".")
	}
	payload, _ := l.resp.JSON() // it has just been read as a list
	items, _, _, _ := phpjson.UnmarshalList[map[string]json.RawMessage](payload, false)
	if len(items) == 0 {
		return false
	}
	for _, name := range asked {
		delete(items[0], name)
	}
	_, linked := items[0]["_links"]
	return linked && len(items[0]) >= wholeItem
}

func (l listing) hasForeignID() bool {
	included, selects := idsIn(l.req.Query, "include")
	slices.Sort(included)
	return selects && slices.ContainsFunc(l.ids, func(text string) bool {
		id, err := strconv.ParseInt(text, 10, 64)
		_, asked := slices.BinarySearch(included, id)
		return err == nil && !asked
	})
}

// idsIn reads a parameter that is a list of ids. A plugin may use the name for something else.
func idsIn(query url.Values, param string) (ids []int64, ok bool) {
	for _, text := range phpform.Names(query, param) {
		id, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return nil, false
		}
		ids = append(ids, id)
	}
	return ids, len(ids) > 0
}

// slugs returns the distinct slugs in the reply to a request that asks for some, and those asked for.
func (l listing) slugs() (listed, asked []string) {
	asked = l.req.Query["slug[]"]
	if asked = append(slices.Clip(asked), phpform.Names(url.Values{"slug": l.req.Query["slug"]}, "slug")...); len(asked) == 0 {
		return nil, nil
	}
	listed = slices.DeleteFunc(slugsIn(l.resp), func(slug string) bool { return slug == "" })
	slices.Sort(listed)
	return slices.Compact(listed), asked
}

// slugsIn returns the slug of each item in a reply that has been read as a list, or "" for one without.
func slugsIn(resp *Response) (slugs []string) {
	payload, _ := resp.JSON()
	items, _, _, _ := phpjson.UnmarshalList[struct{ Slug string }](payload, false)
	for _, item := range items {
		slugs = append(slugs, item.Slug)
	}
	return slugs
}

func hasForeignSlug(listed, asked []string) bool {
	return slices.ContainsFunc(listed, func(slug string) bool {
		return !slices.ContainsFunc(asked, func(text string) bool {
			return comparableSlug(slug) == comparableSlug(text) || couldBeSlugOf(slug, text)
		})
	})
}
