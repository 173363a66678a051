// Package permalink says what a public address of a site shows. Use it through the client's Resolve method.
package permalink

import (
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// Target is what an address shows.
type Target struct {
	Kind Kind
	// Type is the post type of a [Post] or [Archive], or the taxonomy of a [Term].
	Type string
	// ID is that of the post, term or author, or of the page that a [Blog] stands on.
	ID int64
	// Route is where the API has that item, such as "/wp/v2/pages/7".
	Route string
	// Front reports the site's front page, which is a [Blog] or a [Post].
	Front bool
	// Preview reports a post that was looked up as the client's user; see [Previews].
	Preview bool

	// Lists holds the routes of the post types that a list shows, and Query selects the posts there.
	Lists []string
	Query posts.Query
	// Page is the page of a list, or of a post with page breaks, from 1.
	Page int

	// MovedTo is where a visitor should be sent instead, or empty. The other fields describe that place.
	// It is a path, or for [Elsewhere] a whole URL.
	MovedTo string
	// MovedStatus is 301 if the move is for good, and otherwise 302.
	MovedStatus int
}

// Kind is a kind of [Target].
type Kind string

// The kinds of target.
const (
	Post      Kind = "post"      // one item of any post type
	Blog      Kind = "blog"      // the latest posts
	Term      Kind = "term"      // the posts of a category, tag or other term
	Author    Kind = "author"    // the posts of a user
	Date      Kind = "date"      // the posts of a year, month or day
	Archive   Kind = "archive"   // the posts of a custom type
	Search    Kind = "search"    // the results of a search
	Elsewhere Kind = "elsewhere" // a redirect to another site, a file or the login page
	Other     Kind = "other"     // something that the API cannot name, such as a feed or a plugin's page
)

type previewsKey struct{}

// Previews lets a preview link, or an address such as /?p=42, name a post that is not public but that the client's user may read.
// Pass it only for a visitor whom you have allowed to see drafts.
func Previews() rest.Option { return rest.Value(previewsKey{}, true) }
