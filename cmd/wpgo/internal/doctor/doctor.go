// Package doctor examines a site's API without changing anything.
package doctor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/cmd/wpgo/internal/text"
	"github.com/wordpress/wordpress/graphql"
	notes "github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/site"
)

// Options says what the client's credentials are, and how they may be tested.
type Options struct {
	// User and Password are empty for an anonymous client.
	User, Password string
	// NoXMLRPC forbids trying refused credentials by XML-RPC.
	NoXMLRPC bool
}

type exam struct {
	Options
	client *wordpress.WordpressClient

	reply *rest.Response // to the request for the index; nil if no API answered
	index *site.Index    // nil if the site hides it

	membersOnly bool // the API refuses visitors
	dropsQuery  bool
	loggedIn    bool
}

// Examine runs every check, in an order in which each can use what the earlier ones learned.
func Examine(ctx context.Context, client *wordpress.WordpressClient, opts Options) Report {
	e := &exam{Options: opts, client: client}
	report := Report{Site: client.SiteURL(), OK: true}
	for i, step := range []struct {
		name string
		run  func(context.Context) Check
	}{
		{"api", e.findAPI},
		{"redirects", e.checkRedirects},
		{"query", e.checkQuery},
		{"credentials", e.checkCredentials},
		{"cache", e.asUser(e.checkCache)},
		{"firewall", e.asUser(e.checkFirewall)},
		{"headers", e.asUser(e.checkHeaders)},
		{"uploads", e.asUser(e.checkUploads)},
		{"output", e.checkOutput},
		{"batch", e.findBatch},
		{"abilities", e.findAbilities},
		{"graphql", e.findGraphQL},
		{"companion", e.checkCompanion},
	} {
		check := skipped("needs the API")
		if i == 0 || e.reply != nil {
			check = step.run(ctx)
		}
		check.Name, check.Message, check.Remedy = step.name, text.Line(check.Message), text.Line(check.Remedy)
		report.Checks = append(report.Checks, check)
		report.OK = report.OK && check.Status != StatusProblem
	}
	if e.reply != nil {
		report.APIRoot = client.APIRoot()
	}
	return report
}

// asUser wraps a check whose probes need their query, and credentials that are known to work.
func (e *exam) asUser(check func(context.Context) Check) func(context.Context) Check {
	return func(ctx context.Context) Check {
		switch {
		case e.dropsQuery:
			return skipped("needs the query string")
		case e.hasShopKey():
			return skipped("needs an application password")
		case !e.loggedIn:
			return skipped("needs working credentials")
		}
		return check(ctx)
	}
}

var phpMessage = regexp.MustCompile(`(Warning|Notice|Deprecated|Fatal error)(</b>)?:`)

// checkOutput also reads a post, since rendering one runs more of the theme and plugins than the index does.
// It never quotes the output: a PHP stack trace can hold a password.
func (e *exam) checkOutput(ctx context.Context) Check {
	replies := []*rest.Response{e.reply}
	if post, err := e.client.Raw(ctx, wordpress.Request{Route: "/wp/v2/posts"}, rest.Param("per_page", "1"), rest.Anonymous()); err == nil {
		replies = append(replies, post)
	}
	for _, reply := range replies {
		payload, err := reply.JSON()
		before, after, _ := bytes.Cut(reply.Body, payload)
		stray := bytes.TrimSpace(slices.Concat(before, after))
		if err != nil || len(stray) == 0 {
			continue
		}
		where := fmt.Sprintf(" around the JSON of %s (%d bytes); this library skips it, but other clients fail", notes.NotesOf(reply).Route, len(stray))
		switch {
		case phpMessage.Match(stray):
			return warning("php_messages", "stray PHP warnings"+where,
				"set WP_DEBUG_DISPLAY to false in wp-config.php and display_errors to Off in PHP, then fix the plugin or theme that the error log names")
		case bytes.HasPrefix(stray, []byte("\ufeff")):
			return warning("byte_order_mark", "a stray byte order mark"+where,
				"find the PHP file that starts with one, often wp-config.php or the theme's functions.php, and save it as UTF-8 without it")
		}
		return warning("stray_output", "stray output"+where,
			"exempt the REST API from caching and minifying plugins, or turn plugins off one by one to find which prints it")
	}
	return passed("no stray PHP output around the JSON")
}

func (e *exam) findBatch(context.Context) Check {
	if e.index == nil {
		return skipped("needs the index")
	}
	if _, listed := e.index.Routes["/batch/v1"]; listed {
		return passed("available at /batch/v1")
	}
	return absent("/batch/v1 is not in the index", "update to WordPress 5.6 or later, and check that no security plugin removes the route")
}

func (e *exam) findAbilities(context.Context) Check {
	if e.index == nil {
		return skipped("needs the index")
	}
	if e.index.HasNamespace("wp-abilities/v1") {
		return passed("available at /wp-abilities/v1")
	}
	return absent("/wp-abilities/v1 is not in the index", "to use abilities, update to WordPress 6.9 or later")
}

func (e *exam) findGraphQL(ctx context.Context) Check {
	var reply *rest.Response
	var out struct{}
	err := e.client.GraphQL.Query(ctx, "{__typename}", nil, &out, graphql.ByGET(), rest.Anonymous(), rest.Capture(&reply))
	switch {
	case err == nil:
		return passed("available at " + reply.URL)
	case errors.Is(err, graphql.ErrNotInstalled):
		return absent("WPGraphQL does not answer at /graphql or /index.php?graphql",
			"to use GraphQL, install and activate the WPGraphQL plugin; if its endpoint is renamed, set graphql.Options.Endpoint")
	case reply != nil && reply.StatusCode >= http.StatusInternalServerError:
		return warning("graphql_crashes", "even the simplest query fails at "+reply.URL+": "+err.Error(),
			"look in the site's PHP error log, and update or turn off the WPGraphQL extension that it names")
	case reply != nil && reply.Header.Get("X-GraphQL-URL") != "":
		return passed("available at " + reply.URL + ", but it refused an anonymous query: " + err.Error())
	}
	return warning("graphql_failed", "cannot tell whether it is there: "+err.Error(), "to use GraphQL, let /graphql through the site's firewall")
}
