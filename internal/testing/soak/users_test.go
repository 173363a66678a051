package soak

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/rest"
)

type user struct {
	name    string
	signIn  func(name string) rest.Credentials
	current atomic.Pointer[rest.Credentials]
}

func newUser(name string, signIn func(name string) rest.Credentials) *user {
	u := &user{name: name, signIn: signIn}
	u.current.Store(new(signIn(name)))
	return u
}

// replace drops credentials that have failed. They would pause for seconds, and the run
// would consist of calls that fail before they reach any other stage.
func (u *user) replace(failed *rest.Credentials) {
	u.current.CompareAndSwap(failed, new(u.signIn(u.name)))
}

// withPassword holds an application password, which the site revokes after a while.
func (s *site) withPassword(name string) rest.Credentials {
	return auth.AppPassword(name, s.issue(name))
}

// renewedWhenRefused holds tokens that do not say when they expire.
func renewedWhenRefused(name string) rest.Credentials { return auth.JWT(name, "password") }

// renewedAhead holds tokens that it also renews by the clock.
func renewedAhead(name string) rest.Credentials {
	return auth.Custom(auth.Scheme{Login: func(ctx context.Context, site rest.Site) (auth.Session, error) {
		issued, err := rest.Send[struct{ Token string }](ctx, site.Client, rest.Request{
			Method: http.MethodPost, Route: loginRoute, Body: map[string]string{"username": name},
		})
		if err != nil {
			return auth.Session{}, err
		}
		return auth.Session{
			Header: http.Header{"Authorization": {"Bearer " + issued.Token}},
			Expiry: time.Now().Add(200 * time.Millisecond),
		}, nil
	}})
}
