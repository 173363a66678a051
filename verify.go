package wordpress

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/users"
)

// Verify asks the site who the caller is, and returns that user or why the credentials fail.
//
// For a WooCommerce consumer key it asks the shop, which gives the user's id, username, email address, first and last name
// and first role. Name is then the username. If the key works but the shop hides whose it is, the error is [errors.ErrUnsupported].
func (c *WordpressClient) Verify(ctx context.Context, opts ...rest.Option) (*users.User, error) {
	credentials := (&rest.Request{Auth: c.config.Load().settings.credentials}).With(opts...).Auth
	if key, ours := credentials.(interface{ IsConsumerKey() bool }); ours && key.IsConsumerKey() {
		if err := service.VerifyShop(ctx, c, opts); err != nil {
			return nil, err
		}
		return c.keyHolder(ctx, opts)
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

// keyHolder returns the user of a consumer key that works.
func (c *WordpressClient) keyHolder(ctx context.Context, opts []rest.Option) (*users.User, error) {
	// Only the routes of a cart name the caller, and this is the least of them.
	resp, err := c.Do(ctx, (&rest.Request{Route: "/wc/store/v1/cart/coupons"}).With(service.Lookup(opts)...))
	if err != nil {
		return nil, err
	}
	id, _ := strconv.ParseInt(resp.Header.Get("User-Id"), 10, 64) // 0 stands for none
	if id <= 0 {
		return nil, unknownHolder(cmp.Or(resp.Err(), errors.New("its Store API names no user")))
	}
	account, err := rest.Send[struct {
		Username  string     `json:"username"`
		Email     string     `json:"email"`
		FirstName string     `json:"first_name"`
		LastName  string     `json:"last_name"`
		Role      users.Role `json:"role"`
	}](ctx, c, rest.Request{Route: fmt.Sprint("/wc/v3/customers/", id)}, service.Lookup(opts, "username", "email", "first_name", "last_name", "role")...)
	if _, refused := errors.AsType[*rest.Error](err); refused {
		return nil, unknownHolder(err)
	} else if err != nil {
		return nil, err
	}
	return &users.User{
		ID: id, Name: account.Username, Username: account.Username, Email: account.Email,
		FirstName: account.FirstName, LastName: account.LastName, Roles: []users.Role{account.Role},
	}, nil
}

// unknownHolder only quotes a lasting refusal, which would otherwise pass for one of the key.
func unknownHolder(cause error) error {
	if rest.Advise(cause) == rest.TryAgain {
		return cause
	}
	return fmt.Errorf("wordpress: %w: the consumer key works, but the shop does not say whose it is (%s); check it with woocommerce's Shop.Verify",
		errors.ErrUnsupported, cause.Error())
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
