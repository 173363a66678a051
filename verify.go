package wordpress

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/users"
)

// Verify asks the site who the caller is, and returns that user or why the credentials fail.
// A WooCommerce consumer key is checked with the shop, which does not say whose it is: the user is then empty.
func (c *WordpressClient) Verify(ctx context.Context, opts ...rest.Option) (*users.User, error) {
	credentials := (&rest.Request{Auth: c.config.Load().settings.credentials}).With(opts...).Auth
	if key, ours := credentials.(interface{ IsConsumerKey() bool }); ours && key.IsConsumerKey() {
		if err := service.VerifyShop(ctx, c, opts); err != nil {
			return nil, err
		}
		return new(users.User), nil
	}
	user, err := users.New(c).Me(ctx, append([]rest.Option{rest.Edit(), rest.RequireAuth(), rest.NoCache()}, opts...)...)
	if refusal, ok := errors.AsType[*rest.Error](err); ok && refusal.Code == "rest_not_logged_in" && refusal.Response != nil {
		if notes := reply.NotesOf(refusal.Response); sentPassword(notes.Sent) && c.lacksApplicationPasswords(ctx) {
			notes.Hint = "the site has application passwords turned off, as security plugins do, and as WordPress does unless it sees https; " +
				"turn them on, or use auth.Cookie"
			return nil, refusal
		}
	}
	return user, err
}

func sentPassword(sent reply.Sent) bool {
	if sent == nil {
		return false
	}
	_, isBasic := redact.BasicPassword(sent.Authorization())
	return isBasic
}

// lacksApplicationPasswords is false unless the site's index shows it.
func (c *WordpressClient) lacksApplicationPasswords(ctx context.Context) bool {
	index, err := rest.Send[struct{ Authentication json.RawMessage }](ctx, c, rest.Request{Route: "/"},
		rest.Fields("authentication"), rest.Anonymous(), rest.NoCache())
	return err == nil && index.Authentication != nil && !bytes.Contains(index.Authentication, []byte(`"application-passwords"`))
}
