package doctor

import (
	"context"
	"net/http"
	"strings"

	"github.com/wordpress/wordpress/internal/phpform"
)

// checkQuery asks for a page size that WordPress refuses, if it sees it.
func (e *exam) checkQuery(ctx context.Context) Check {
	reply, err := e.send(ctx, probe{route: "/wp/v2/posts", query: "per_page=0&_fields=id&" + phpform.UniqueParam + "=" + unguessable(), visitor: !e.membersOnly})
	switch {
	case err != nil:
		return inconclusive(err)
	case errorCode(reply) == "rest_invalid_param":
		return passed("parameters reach WordPress")
	case reply.Err() != nil:
		return inconclusive(reply.Err())
	}
	e.dropsQuery = true
	return problem("dropped", "WordPress does not see a request's query string, so filters and paging do nothing",
		`under nginx end try_files with "/index.php?$args"; under Apache give the RewriteRule the QSA flag; and keep the query in any cache's key`)
}

// headerPadding brings a reply's headers to about 2 KiB. That fits in nginx's default buffer of 4 KiB
// even where a page cache puts the whole address there too.
const headerPadding = 1100

// checkHeaders asks for the second page of an empty list, since WordPress repeats the query in the link to the first.
func (e *exam) checkHeaders(ctx context.Context) Check {
	short := probe{route: oddlyCased("/wp/v2/categories"), query: "page=2&search=" + unguessable() + "&_fields=id"}
	long := short
	long.query += "," + strings.Repeat("x", headerPadding)

	reply, err := e.send(ctx, long)
	switch {
	case err != nil:
		return inconclusive(err)
	case reply.Err() == nil:
		return passed("the web server has room for WordPress's paging links")
	case reply.StatusCode < http.StatusInternalServerError || errorCode(reply) != "":
		return inconclusive(reply.Err())
	}
	if control, err := e.send(ctx, short); err != nil || control.Err() != nil {
		return inconclusive(reply.Err())
	}
	return warning("small_buffer", "a list with a long query fails, though a short one works: the web server has too little room for the reply's headers",
		"under nginx set fastcgi_buffer_size, and proxy_buffer_size in any proxy, to 16k; or turn off a plugin that adds large headers")
}
