package auth

import (
	"context"
	"sync/atomic"

	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/reply"
)

// A transportWatch learns from the replies whether the user's own transport adds credentials, which no stage can see.
type transportWatch struct {
	vouched         bool // the cache's Partition stands for them
	visitor, signed atomic.Bool
}

// above keeps reads out of the cache and dedup once the transport is known to sign them.
func (w *transportWatch) above(next pipeline.Handler) pipeline.Handler {
	return func(ctx context.Context, call pipeline.Call) (pipeline.Reply, error) {
		if call.MaybeSigned = !w.vouched && !call.HasCredentials(); call.MaybeSigned && w.signed.Load() {
			call.Request = new(*call.Request)
			call.Request.NoCache = true
		}
		return next(ctx, call)
	}
}

// below treats a request as signed until a reply has shown otherwise, and keeps a user's reply to its own caller.
func (w *transportWatch) below(next pipeline.Handler) pipeline.Handler {
	return func(ctx context.Context, call pipeline.Call) (pipeline.Reply, error) {
		if call.HasCredentials() {
			return next(ctx, call)
		}
		call.MaybeSigned = w.signed.Load() || !w.visitor.Load()
		got, err := next(ctx, call)
		if err != nil || !pipeline.Classify(got.Response, reply.Glance).FromAPI() {
			return got, err
		}
		if reply.IsLoggedIn(got.Header) {
			w.signed.Store(true)
			got.Private = !w.vouched
		} else {
			w.visitor.Store(true)
		}
		return got, nil
	}
}
