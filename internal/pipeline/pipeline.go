// Package pipeline is what the client's stages are made of: the call that goes down the chain, the reply
// that comes up, and the checks that a request passes first.
package pipeline

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

// Call goes down the chain by value, so a stage's changes reach only the stages below it.
type Call struct {
	Request *rest.Request   // prepared; copy before changing
	Life    context.Context // ends when the client is closed
	Tally   *Tally
	// Secret reports credentials that the request's headers may not show: a custom header, or a login's body.
	Secret bool
	// Proof holds the headers that the auth stage added, and SignsIn reports that they are meant to name a WordPress user.
	Proof   http.Header
	SignsIn bool
	// Bare reports that the default Authorization header was taken off to see what it does. It must stay off.
	Bare bool
	// MaybeSigned reports that the user's own transport may add credentials.
	MaybeSigned bool
	// Terms, unless nil, are what the write asks of the companion plugin.
	Terms *Terms
	// Generation is the cache's at the time of the lookup. Only calls that agree on it may share a reply.
	Generation string
	// Waiter, unless nil, hears of each pause between tries, and of the outcome before it.
	Waiter interface {
		OnWait(resp *rest.Response, err error, pause time.Duration)
	}
}

// With returns the call with another request.
func (c Call) With(req *rest.Request) Call {
	c.Request = req
	return c
}

// HasCredentials reports that the request carries credentials, or will once it has passed the auth stage.
func (c Call) HasCredentials() bool {
	return c.Secret || c.Request.Auth != nil || HasCredentials(c.Request.Header)
}

// Reply comes up the chain. Its Response is nil exactly when there is an error.
type Reply struct {
	*rest.Response
	// Borrowed reports a shared reply that another of its callers will store.
	Borrowed bool
	// Private reports a reply to credentials that the request does not show. It is neither stored nor shared.
	Private bool
}

// A Handler is the chain from some stage down.
type Handler func(context.Context, Call) (Reply, error)

// A Stage adds one job to the handler below it.
type Stage func(next Handler) Handler

// Chain puts stages, outermost first, around end. It skips the nil Stage of a feature that is off.
func Chain(end Handler, stages ...Stage) Handler {
	for _, stage := range slices.Backward(stages) {
		if stage != nil {
			end = stage(end)
		}
	}
	return end
}

// AsMiddleware runs a stage that needs only the request and the tally among the user's middleware.
func AsMiddleware(stage Stage, next rest.Doer) rest.Doer {
	handle := stage(func(ctx context.Context, c Call) (Reply, error) {
		resp, err := next.Do(ctx, c.Request)
		return Reply{Response: resp}, err
	})
	return rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		got, err := handle(ctx, Call{Request: req, Tally: TallyIn(ctx)})
		return got.Response, err
	})
}

// Classify says what a response is, and leaves that in its notes for those who ask next.
// It is for the response's owner.
func Classify(resp *rest.Response, depth reply.Depth) reply.Reading {
	notes := reply.NotesOf(resp)
	notes.Reading = notes.Reading.Renewed(resp.StatusCode, resp.Header, resp.Body, depth)
	return notes.Reading
}

// WithinLife returns a context that also ends, with [rest.ErrClosed] as its cause, when life does.
func WithinLife(ctx, life context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(life, func() { cancel(rest.ErrClosed) })
	return ctx, func() { stop(); cancel(nil) }
}
