package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/wordpress/wordpress/rest"
)

// A LoginFunc obtains a session for site. Its requests to the site go through site.Client.
//
// It runs in a goroutine of its own, never twice at once for a site unless it outlasts its timeout.
// ctx has the values of the call that needed the login, but does not end with that call.
// To report that the account was refused, return an error that matches [rest.ErrUnauthorized]
// or [rest.ErrForbidden]: the pause before the next login is then longer.
type LoginFunc func(ctx context.Context, site rest.Site) (Session, error)

// Session is the result of a login. It prints as a placeholder.
type Session struct {
	// Header is added to every request.
	Header http.Header
	// Expiry is when Header stops working. Zero means that it is used until the site refuses it.
	Expiry time.Time
	// Renew, unless nil, obtains the next session, typically with a refresh token.
	// If it fails, the scheme's Login runs instead.
	Renew LoginFunc
}

func (Session) String() string { return "auth.Session(redacted)" }

// GoString hides the proof.
func (s Session) GoString() string { return s.String() }

// MarshalText hides the proof from JSON and from structured logs.
func (s Session) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Scheme describes a way of logging in, for [Custom].
type Scheme struct {
	// Login is required.
	Login LoginFunc
	// Check tells whether a response shows the session to be stale. Nil means [CheckStale].
	// It must not change its arguments.
	Check func(*rest.Request, *rest.Response) rest.GrantVerdict
	// Timeout limits one login, renewal included. Zero means two minutes.
	Timeout time.Duration
}

const defaultLoginTimeout = 2 * time.Minute

// Custom makes credentials of your own way of logging in. They share logins among callers,
// renew sessions and pause after failures as the package's other credentials do.
func Custom(scheme Scheme) rest.Credentials {
	var problem error
	if scheme.Login == nil {
		problem = errors.New("wordpress: the scheme has no Login function")
	}
	if scheme.Timeout < 0 {
		problem = errors.Join(problem, fmt.Errorf("wordpress: the scheme's Timeout is negative: %v", scheme.Timeout))
	}
	scheme.Timeout = cmp.Or(scheme.Timeout, defaultLoginTimeout)
	return withSessions("Custom", problem, scheme)
}

// TokenFunc signs calls with a bearer token from fetch, such as an OAuth2 token source or a secret manager.
//
// fetch is called again shortly before expiry, and when the site refuses the token. A zero expiry
// stands for the token's exp claim if it is a JWT, and otherwise for never. ctx is as for a [LoginFunc].
func TokenFunc(fetch func(ctx context.Context) (token string, expiry time.Time, err error)) rest.Credentials {
	var problem error
	if fetch == nil {
		problem = errors.New("wordpress: the token function is nil")
	}
	return withSessions("TokenFunc", problem, Scheme{
		Timeout: defaultLoginTimeout,
		Login: func(ctx context.Context, _ rest.Site) (Session, error) {
			token, expiry, err := fetch(ctx)
			if err != nil {
				return Session{}, err
			}
			if expiry.IsZero() {
				expiry = readClaims(token).expiry()
			}
			header, err := bearerHeader(token)
			return Session{Header: header, Expiry: expiry}, err
		},
	})
}
