package doctor

import (
	"bytes"
	"context"
	"errors"
	"net/http"

	"github.com/wordpress/wordpress/internal/phpform"
)

const (
	bypassCache = `make the cache skip requests that have an Authorization header: under nginx add "fastcgi_cache_bypass $http_authorization;" and ` +
		`"fastcgi_no_cache $http_authorization;"; under Varnish pass when req.http.Authorization is set; in a CDN or plugin exclude the REST API`

	// statusesRoute lists more to a user than to a visitor, and nothing about the site.
	statusesRoute = "/wp/v2/statuses"
	// blockTypesRoute, with any made-up name after it, gives a user an empty list and refuses a visitor.
	blockTypesRoute = "/wp/v2/block-types"
)

// checkCache asks twice for one address, as a user and as a visitor, and looks whether the second gets the first's reply.
// Some caches skip every address with a query, so it tries both kinds. What it may leave in a cache is harmless.
func (e *exam) checkCache(ctx context.Context) Check {
	if e.lacks(statusesRoute) || e.lacks(blockTypesRoute) {
		return skipped("needs " + statusesRoute + " and " + blockTypesRoute)
	}
	private := blockTypesRoute + "/"
	bare, withQuery := probe{route: oddlyCased(statusesRoute)}, probe{route: oddlyCased(statusesRoute), query: "probe=" + unguessable()}
	busted := withQuery
	busted.query += "&" + phpform.UniqueParam + "=" + unguessable()

	var doubt error
	found := func(yes bool, err error) bool {
		if doubt == nil {
			doubt = err
		}
		return yes
	}
	leaks := found(e.leaksToVisitors(ctx, probe{route: private + unguessable()})) ||
		found(e.leaksToVisitors(ctx, probe{route: private + unguessable(), query: phpform.UniqueParam + "=" + unguessable()}))
	switch {
	case found(e.getsVisitorsCopy(ctx, withQuery, busted)):
		return problem("ignores_query",
			"a page cache gives users a visitor's old copy even with the random parameter that this library adds, so reads are stale or incomplete",
			bypassCache+"; and keep the whole query in the cache's key")
	case leaks:
		return problem("keeps_private",
			"a page cache keeps logged-in replies and gives them to visitors. This library reads at random addresses, but other clients publish drafts and settings",
			bypassCache+"; then empty the cache")
	case found(e.getsVisitorsCopy(ctx, bare, bare)) || found(e.getsVisitorsCopy(ctx, withQuery, withQuery)):
		return warning("serves_visitors_copy",
			"a page cache gives users a visitor's old copy. This library reads at random addresses, but other clients get stale or incomplete data", bypassCache)
	case doubt != nil:
		return inconclusive(doubt)
	}
	return passed("no page cache mixes up users and visitors")
}

func (e *exam) lacks(route string) bool {
	if e.index == nil {
		return false
	}
	_, listed := e.index.Routes[route]
	return !listed
}

var errNoDifference = errors.New("the site answers this user as it does a visitor; try one who can edit posts")

func (e *exam) leaksToVisitors(ctx context.Context, private probe) (bool, error) {
	before, err := e.send(ctx, probe{route: private.route + "-control", visitor: true})
	if err != nil {
		return false, err
	}
	users, err := e.send(ctx, private)
	if err != nil {
		return false, err
	}
	if users.Err() != nil || before.Err() == nil {
		return false, errNoDifference
	}
	after, err := e.send(ctx, private.asVisitor())
	return err == nil && after.Err() == nil, err
}

// getsVisitorsCopy sends first as a visitor, and then second as the user.
func (e *exam) getsVisitorsCopy(ctx context.Context, first, second probe) (bool, error) {
	visitors, err := e.send(ctx, first.asVisitor())
	if err != nil {
		return false, err
	}
	users, err := e.send(ctx, second)
	if err != nil || visitors.StatusCode != http.StatusOK || !bytes.Equal(users.Body, visitors.Body) {
		return false, err
	}
	// Caches pass on a POST, so this is what WordPress tells the user.
	own, err := e.send(ctx, probe{method: http.MethodPost, route: statusesRoute, body: struct{}{}})
	switch {
	case err != nil:
		return false, err
	case own.Err() != nil:
		return false, own.Err()
	case bytes.Equal(own.Body, visitors.Body):
		return false, errNoDifference
	}
	return true, nil
}
