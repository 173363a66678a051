package outbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wordpress/wordpress/internal/claim"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

// patience is how long the outbox looks for the effect of a request whose reply was lost.
const patience = claim.DefaultPatience

// A step is a kind of request that changes the site.
type step string

const (
	stepKeyed   step = "keyed"   // the write, with an idempotency key
	stepPlain   step = "plain"   // the write, without one
	stepDraft   step = "draft"   // a new post, out of sight
	stepPublish step = "publish" // the update that makes the draft the post
)

// Progress is all that one attempt leaves to the next. It is stored before each request that changes the site.
type progress struct {
	Token      string `json:"token"`               // random; the idempotency key and the draft's slug are made of it
	Round      int    `json:"round,omitzero"`      // a retry by the user takes a new key, or the plugin would repeat its refusal
	Unanswered bool   `json:"unanswered,omitzero"` // the plugin was gone, so the old key is the safer one

	// Sent is a request that may have run, or may yet. Once it is set, the write stays on that way,
	// whether or not the site gains or loses the plugin.
	Sent step `json:"sent,omitzero"`
	// Since is when a keyed request was first sent, or when the outbox first looked for the effect of another.
	Since    int64  `json:"since,omitzero"`
	Cause    string `json:"cause,omitzero"`     // how the reply was lost
	User     int64  `json:"user,omitzero"`      // whose key it is
	KeyTable string `json:"key_table,omitzero"` // the plugin's, from before the key was first sent
	Differed bool   `json:"differed,omitzero"`  // before a plain write, the item did not hold it

	Drafted bool  `json:"drafted,omitzero"` // there may be a draft
	Draft   draft `json:"draft,omitzero"`   // the only one that may be published
	Doomed  bool  `json:"doomed,omitzero"`  // its deletion may have been sent
	Strays  bool  `json:"strays,omitzero"`  // other drafts may turn up

	Failures int64 `json:"failures,omitzero"`
	Strikes  int   `json:"strikes,omitzero"` // failures while the site was well
}

// afresh is the progress of a write that the user retries. A post keeps what keeps it from being published twice.
func (p progress) afresh() progress {
	next := progress{Token: p.Token, Round: p.Round + 1, Drafted: p.Drafted, Draft: p.Draft, Doomed: p.Doomed, Strays: p.Strays}
	if p.Unanswered {
		next.Round, next.KeyTable = p.Round, p.KeyTable
	}
	if p.Sent == stepDraft || p.Sent == stepPublish {
		next.Sent = p.Sent
	}
	return next
}

func (p *progress) clearDoubt() { p.Sent, p.Since, p.Cause, p.KeyTable = "", 0, "", "" }

// An attempt takes one write as far as it can go without waiting.
type attempt struct {
	*shift
	queued
	siteFailures int64
	survey       *survey
	surveyed     bool // just now, so a failure is the write's own
	outcome
}

func (a *attempt) make(ctx context.Context) {
	ctx, cancel := context.WithTimeout(sitepin.Hold(ctx), longestAttempt)
	defer cancel()
	var err error
	a.result, err = a.deliver(ctx)
	a.judge(err)
}

func (a *attempt) deliver(ctx context.Context) (res result, err error) {
	afresh := a.siteFailures > 0 || a.Failures > 0 || a.Sent != ""
	if a.survey, a.surveyed, err = a.surveyor(a.site).get(ctx, afresh); err != nil {
		return res, err
	}
	switch {
	case a.req.Kind == kindDelete:
		return a.delete(ctx)
	case a.Sent == stepKeyed:
		return a.resendKeyed(ctx)
	case a.Sent == stepPlain:
		return a.lookBack(ctx)
	case a.Drafted:
		return a.createPost(ctx)
	case a.survey.hasCompanion.Load():
		if res, err = a.sendKeyed(ctx); a.Sent != "" || !isAboutKey(err) {
			return res, err
		}
	}
	if isPost, err := a.survey.makesPost(ctx, &a.req); err != nil {
		return res, err
	} else if isPost {
		return a.createPost(ctx)
	}
	return a.sendPlain(ctx)
}

// send stores that a request is on its way, and then sends it.
func (a *attempt) send(ctx context.Context, s step, req *request, opts ...rest.Option) (result, error) {
	before := a.progress
	if a.Sent = s; s == stepKeyed && before.Sent == "" {
		a.Since, a.KeyTable = time.Now().UnixMilli(), cmp.Or(a.KeyTable, a.survey.keyTable)
	}
	a.Drafted = a.Drafted || s == stepDraft
	if err := a.save(ctx); err != nil {
		a.progress = before
		return result{}, err
	}
	res, err := req.send(ctx, a.survey.client, opts...)
	switch _, partly := errors.AsType[*rest.NotKeptError](err); {
	case err == nil || partly:
		a.clearDoubt()
	case errors.Is(err, rest.ErrOutcomeUnknown):
		a.Cause = err.Error()
	default:
		a.progress = before
	}
	return res, err
}

var (
	errStalled   = errors.New("the process stalled, so the site may have a new runner")
	errDiscarded = errors.New("the write has been discarded")
)

// save returns nil once the progress is on disk, if the attempt may go on.
func (a *attempt) save(ctx context.Context) error {
	began, saved := time.Now(), make(chan bool, 1)
	if ctx.Err() == nil {
		a.news <- news{attempt: a, progress: asJSON(a.progress), saved: saved}
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case pending := <-saved:
		if !pending {
			return ownTrouble{errDiscarded}
		} else if time.Since(began) > lease/2 {
			return ownTrouble{errStalled}
		}
		return nil
	}
}

// delete needs no key. A number is never given to another item, so a repeat or a late request does no harm.
func (a *attempt) delete(ctx context.Context) (result, error) {
	mayHaveRun := a.Sent != ""
	res, err := a.send(ctx, stepPlain, &a.req)
	if mayHaveRun && errors.Is(err, rest.ErrNotFound) {
		return res, nil
	}
	return res, err
}

// sendPlain sends a write once. It reads the item first, since an item that holds the write afterwards
// shows that it has landed only if it did not before. Otherwise it could yet land on top of its successor.
func (a *attempt) sendPlain(ctx context.Context) (result, error) {
	if a.Differed = false; a.req.showsOnItem() {
		res, err := a.req.read(ctx, a.survey.client, a.req.fullRoute())
		if isOutage(err) {
			return result{}, err
		}
		a.Differed = err == nil && !a.req.isHeldBy(res.raw)
	}
	res, err := a.send(ctx, stepPlain, &a.req)
	if a.Sent != "" && !a.Differed {
		return res, verdict{Parked, err}
	}
	return res, err
}

// lookBack finds out whether a plain write has run.
func (a *attempt) lookBack(ctx context.Context) (result, error) {
	if !a.Differed {
		return result{}, a.park("it was sent without the companion plugin, so the site cannot say")
	}
	res, err := a.req.read(ctx, a.survey.client, a.req.fullRoute())
	if err != nil || a.req.isHeldBy(res.raw) {
		return res, err
	}
	if err := a.bePatient(); err != nil {
		return result{}, err
	}
	return result{}, a.park("the item does not hold it now")
}

// bePatient returns a wait until the outbox has looked for long enough.
func (a *attempt) bePatient() error {
	if a.Since == 0 {
		a.Since = time.Now().UnixMilli()
	}
	if waited := time.Since(time.UnixMilli(a.Since)); waited < patience {
		return lookAgain{a.doubt(), min(max(waited, 250*time.Millisecond), patience-waited)}
	}
	return nil
}

func (a *attempt) doubt() error {
	if a.Cause == "" {
		return reply.Doubt(errors.New("the process that sent it stopped"))
	}
	return errors.New(a.Cause)
}

func (a *attempt) park(why string) error {
	return verdict{Parked, fmt.Errorf("%w, and %s", a.doubt(), why)}
}
