// Package companion reads the change log of the companion plugin, and receives its webhooks.
//
// The client uses the plugin's other features by itself. To keep a copy of a site, package mirror reads the log for you.
package companion

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// ErrCursorExpired means that the log is no complete account from that cursor: it has been pruned, the plugin
// was off for a time, the user's rights have changed, or a setting has changed every item. Read everything again.
var ErrCursorExpired = errors.New("the change log's cursor has expired")

// Kind is a kind of item.
type Kind string

// The kinds of item that the log covers.
const (
	Post    Kind = "post" // of any type, media included
	Term    Kind = "term"
	Comment Kind = "comment"
	User    Kind = "user"
)

// Change says that an item should be read again. It may turn out to be the same.
type Change struct {
	Kind Kind `json:"kind"`
	// Type is the post type or taxonomy, or empty.
	Type string `json:"type"`
	ID   int64  `json:"id"`
	// Route is where the API has the item, such as "/wp/v2/posts/42".
	Route string `json:"route"`
	// Removed reports an item that is deleted, or that the caller may no longer read.
	Removed bool `json:"removed"`
}

// Page is a stretch of the log.
type Page struct {
	Changes []Change `json:"changes"`
	// Cursor is where the next page begins. It belongs to the user who read it.
	Cursor string `json:"cursor"`
	// More reports that the next page is already there.
	More bool `json:"more"`
}

// Changes returns what has changed after a cursor, as far as the caller may read it.
// With an empty cursor it returns no changes, and the cursor of the present.
func Changes(ctx context.Context, client rest.Doer, cursor string, opts ...rest.Option) (*Page, error) {
	req := (&rest.Request{Route: "/wpgo/v1/changes", NoCache: true}).With(opts...).With(rest.Param("after", cursor), rest.Param("_fields"))
	page, err := call[Page](ctx, client, *req, nil)
	switch {
	case service.HasCode(err, "wpgo_cursor_expired"):
		return nil, fmt.Errorf("%w: %w", ErrCursorExpired, err)
	case err == nil && (page.Cursor == "" || page.More && page.Cursor == cursor):
		return nil, fmt.Errorf("wordpress: %s: %w: it gave no cursor to go on from", req, rest.ErrNotWordPress)
	}
	return page, err
}

// Subscription is an address that the site sends webhooks to.
type Subscription struct {
	URL string `json:"url"`
	// Failures counts the tries since the last delivery, and LastError says why the latest failed.
	Failures  int    `json:"failures"`
	LastError string `json:"last_error"`
}

const webhooksRoute = "/wpgo/v1/webhooks"

// Subscribe has the site send its changes to address from now on, signed with secret, which is 24 to 64 random bytes in base64.
// It needs an administrator. For an address that is subscribed already, it replaces the secret and loses no message.
func Subscribe(ctx context.Context, client rest.Doer, address, secret string, opts ...rest.Option) error {
	secret, err := checkSecret(secret)
	if err != nil {
		return err
	}
	_, err = call[Subscription](ctx, client, rest.Request{Method: http.MethodPost, Route: webhooksRoute, Body: map[string]string{"url": address, "secret": secret}}, opts)
	return err
}

// Unsubscribe ends the webhooks to address, if there are any.
func Unsubscribe(ctx context.Context, client rest.Doer, address string, opts ...rest.Option) error {
	_, err := call[struct{ Deleted bool }](ctx, client, rest.Request{Method: http.MethodDelete, Route: webhooksRoute, Query: url.Values{"url": {address}}}, opts)
	return err
}

// Subscriptions lists the site's webhooks, without their secrets.
func Subscriptions(ctx context.Context, client rest.Doer, opts ...rest.Option) ([]Subscription, error) {
	list, err := call[[]Subscription](ctx, client, rest.Request{Route: webhooksRoute, NoCache: true}, opts)
	if err != nil {
		return nil, err
	}
	return *list, nil
}

func call[T any](ctx context.Context, client rest.Doer, req rest.Request, opts []rest.Option) (*T, error) {
	got, err := rest.Send[T](ctx, client, req, opts...)
	if (errors.Is(err, rest.ErrNoRoute) || service.HasCode(err, reply.CodeUnavailable)) && !errors.Is(err, rest.ErrNoCompanion) {
		return nil, fmt.Errorf("%w: %w", rest.ErrNoCompanion, err)
	}
	return got, err
}
