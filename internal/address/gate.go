package address

import (
	"context"
	"maps"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/internal/reply"
)

var applicationPassword = regexp.MustCompile(`^[A-Za-z0-9]{24}$`)

// passGate gets requests without credentials past a web server's own password, as staging sites have.
//
// That password is the client's default Authorization header, which anonymous requests lose because it
// could be a WordPress user's. They get it back only when the web server has asked for it, and never
// if it has the form of an application password. next must serve the site's own origins alone.
func passGate(next pipeline.Handler, opts Options) pipeline.Handler {
	authorization := opts.Defaults.Header["Authorization"]
	password, isBasic := redact.BasicPassword(opts.Defaults.Header.Get("Authorization"))
	if !isBasic || applicationPassword.MatchString(strings.ReplaceAll(password, " ", "")) {
		return next
	}
	var gated atomic.Bool
	return func(ctx context.Context, call pipeline.Call) (pipeline.Reply, error) {
		req := call.Request
		if call.Bare || len(req.Header["Authorization"]) > 0 || !opts.InsecureHTTP && !isSafeTransport(req.URL) {
			return next(ctx, call)
		}
		if !gated.Load() {
			got, err := next(ctx, call)
			if err != nil || !isGate(got) || pipeline.IsOneShot(req) {
				return got, err
			}
		}
		admitted := new(*req)
		admitted.Header = maps.Clone(req.Header)
		admitted.Header["Authorization"] = authorization
		got, err := next(ctx, call.With(admitted))
		if err == nil {
			gated.Store(!isGate(got))
		}
		return got, err
	}
}

func isGate(got pipeline.Reply) bool {
	return reply.IsGate(got.StatusCode, got.Header, glance(got.Response).Kind)
}

func isSafeTransport(address string) bool {
	target, err := parseAbsolute(address)
	return err == nil && CheckTransport(target) == nil
}
