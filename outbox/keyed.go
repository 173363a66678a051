package outbox

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

// keyLife is well within the 90 days for which the plugin keeps a key.
const keyLife = 60 * 24 * time.Hour

func (a *attempt) sendKeyed(ctx context.Context) (result, error) {
	a.User = a.survey.user
	key := rest.IdempotencyKey(fmt.Sprintf("outbox-%s-%d", a.Token, a.Round))
	res, err := a.send(ctx, stepKeyed, &a.req, key, rest.Value(reply.TableKey{}, a.KeyTable))
	if errors.Is(err, rest.ErrNoCompanion) {
		a.survey.hasCompanion.Store(false)
	}
	refusal, answered := errors.AsType[*rest.Error](err)
	switch a.Unanswered = a.Sent != "" && errors.Is(err, rest.ErrNoCompanion); {
	case a.Unanswered:
		return res, a.park("the site cannot say now, since it has no working companion plugin")
	case !answered || isOutage(err):
	case refusal.Code == reply.CodeOutcomeUnknown:
		return res, verdict{Parked, err}
	case refusal.Response != nil && reply.IsKeyChecked(refusal.Response.Header) && !errors.Is(err, rest.ErrOutcomeUnknown):
		a.clearDoubt() // the refusal speaks for the earlier requests too
	}
	return res, err
}

// isAboutKey reports a write that may get through without its key: the plugin is gone, or a firewall dislikes how keys are sent.
func isAboutKey(err error) bool {
	return errors.Is(err, rest.ErrNoCompanion) || errors.Is(err, rest.ErrNotWordPress) && !isOutage(err)
}

// resendKeyed repeats a write only while the plugin would know it for a repeat.
func (a *attempt) resendKeyed(ctx context.Context) (result, error) {
	switch {
	case time.Since(time.UnixMilli(a.Since)) > keyLife:
		return result{}, a.park("the site may have forgotten its key by now")
	case a.survey.user != a.User && a.survey.stranger != nil:
		return result{}, a.survey.stranger
	case a.survey.user != a.User:
		return result{}, a.park("it was sent as another user, whose keys do not count for this one")
	}
	return a.sendKeyed(ctx)
}
