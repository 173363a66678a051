package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/wordpress/wordpress/rest"
)

// JWT logs in through either REST plugin, telling them apart by their replies: Tmeister's
// "JWT Authentication for WP REST API", or usefulteam's "JWT Auth" in version 2 or 3.
// password is the login password or an application password.
//
// The token is renewed shortly before it expires and when the site refuses it: with the
// refresh cookie if the plugin gave one, and otherwise with the password.
// The default [Endpoint] is /jwt-auth/v1/token.
func JWT(user, password string, opts ...Option) rest.Credentials {
	account, problem := newAccount(user, password)
	plugin := jwtPlugin(combine(opts, "/jwt-auth/v1/token"))
	return withSessions("JWT", problem, Scheme{Login: func(ctx context.Context, site rest.Site) (Session, error) {
		session, err := plugin.requestToken(ctx, site, account, "")
		if errors.Is(err, rest.ErrNoRoute) {
			err = fmt.Errorf("no JWT plugin is active: %w", err)
		}
		return session, withoutSecrets(err, account.password)
	}})
}

type jwtPlugin Option

const refreshCookie = "refresh_token"

// requestToken is given an account or a refresh cookie, never both: usefulteam 3.0.2 lets a stale cookie fail a correct password.
func (p jwtPlugin) requestToken(ctx context.Context, site rest.Site, who account, refresh string) (Session, error) {
	req := &rest.Request{Method: http.MethodPost, Route: p.endpoint, ReadOnly: true, Body: struct {
		Username string `json:"username,omitzero"`
		Password string `json:"password,omitzero"`
		Device   string `json:"device,omitzero"`
	}{who.user, who.password, p.device}}
	if refresh != "" {
		req.Header = http.Header{"Cookie": {refreshCookie + "=" + refresh}}
	}
	resp, err := site.Client.Do(ctx, req)
	if err != nil {
		return Session{}, err
	}
	if err := resp.Err(); err != nil {
		return Session{}, err
	}
	var issued struct {
		Token string `json:"token"`
		Data  struct {
			Token string `json:"token"`
		} `json:"data"`
	}
	if !peek(resp, &issued) || issued.Token == "" && issued.Data.Token == "" {
		return Session{}, fmt.Errorf("the reply from %s holds no token", p.endpoint)
	}

	var renew LoginFunc
	if refresh = cmp.Or(cookiesSet(resp)[refreshCookie], refresh); refresh != "" {
		renew = func(ctx context.Context, site rest.Site) (Session, error) {
			return p.requestToken(ctx, site, account{}, refresh)
		}
	}
	return issuedSession(cmp.Or(issued.Token, issued.Data.Token), renew)
}
