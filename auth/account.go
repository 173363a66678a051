package auth

import (
	"cmp"
	"errors"
)

// An Option adjusts how [JWT], [GraphQLJWT], [GraphQLRefreshToken] or [Cookie] logs in. The zero Option does nothing.
type Option struct{ endpoint, device string }

// Endpoint is where to log in, on a site that has moved it. For [JWT] it is a route from the API root.
// For the others it is a URL on the site's origin, or a path from the site's address.
func Endpoint(address string) Option { return Option{endpoint: trimPasted(address)} }

// Device names this program to usefulteam's plugin, which keeps one refresh cookie for each user and device.
// Without it, programs that share an account void each other's cookies. Only [JWT] uses it.
func Device(name string) Option { return Option{device: trimPasted(name)} }

func combine(opts []Option, defaultEndpoint string) Option {
	all := Option{endpoint: defaultEndpoint}
	for _, opt := range opts {
		all = Option{endpoint: cmp.Or(opt.endpoint, all.endpoint), device: cmp.Or(opt.device, all.device)}
	}
	return all
}

type account struct{ user, password string }

// newAccount may trim the password, because WordPress does so too.
func newAccount(user, password string) (account, error) {
	a := account{user: trimPasted(user), password: trimPasted(password)}
	return a, errors.Join(checkText("user name", a.user), checkText("password", a.password))
}
