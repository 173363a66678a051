package auth

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"net/http"
	"sync"
	"time"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/rest"
)

const (
	// A session is renewed this long before it expires, or a quarter of its life if that is less.
	renewalMargin = time.Minute
	// A session that arrives expired says more about the two clocks than about itself.
	assumedLife = 30 * time.Second
	// freeRenewals is how many renewals in a row may fail to help before the next has to wait.
	freeRenewals = 2
)

var (
	pauseAfterRefusal = backoff{first: 30 * time.Second, most: 15 * time.Minute} // security plugins lock accounts out
	pauseAfterFailure = backoff{first: time.Second, most: time.Minute}
	pauseAfterFutile  = backoff{first: 5 * time.Second, most: time.Minute}
)

type backoff struct{ first, most time.Duration }

// after returns the pause that follows n setbacks in a row.
func (b backoff) after(n int) time.Duration {
	if n < 1 {
		return 0
	}
	return min(b.first<<min(n-1, 16), b.most)
}

// withSessions makes credentials that keep a session for each site. A zero Timeout leaves the limits to the client.
func withSessions(kind string, problem error, scheme Scheme) rest.Credentials {
	if scheme.Check == nil {
		scheme.Check = CheckStale
	}
	var keepers sync.Map
	return newCredentials(kind, problem, func(ctx context.Context, site rest.Site) (rest.Grant, error) {
		found, ok := keepers.Load(site.URL)
		if !ok {
			found, _ = keepers.LoadOrStore(site.URL, &keeper{scheme: scheme})
		}
		return found.(*keeper).grant(ctx, site)
	})
}

// A keeper holds one site's session and decides when to log in.
type keeper struct {
	scheme Scheme

	mu      sync.Mutex
	current *lease    // nil before the first login and after a refusal
	renew   LoginFunc // from the latest session
	running *login

	failure  *LoginError // of the latest login
	failures int         // in a row

	// A 401 can have causes that no login cures, such as a host that strips the Authorization header.
	// So a renewal counts as futile until the request that prompted it is accepted.
	futile     int
	promptedBy uint64
}

// A lease is a session in use.
type lease struct {
	grant           rest.Grant
	began           time.Time
	renewAt, expiry time.Time // zero for never
}

type login struct {
	done  chan struct{}
	lease *lease
	err   *LoginError
}

// insideLogin marks the context of a keeper's login.
type insideLogin struct{ *keeper }

func (k *keeper) grant(ctx context.Context, site rest.Site) (rest.Grant, error) {
	if ctx.Value(insideLogin{k}) != nil {
		return rest.Grant{}, errors.New("wordpress: a login made a call that needs that same login; use the Client of its rest.Site")
	}
	for {
		if err := ctx.Err(); err != nil {
			return rest.Grant{}, err
		}
		k.mu.Lock()
		now := time.Now()
		fresh := k.current != nil && notYet(k.current.renewAt, now)
		if fresh || k.failure != nil && now.Before(k.failure.RetryAt) {
			defer k.mu.Unlock()
			return k.currentOr(k.failure)
		}
		mine := k.running == nil
		if mine {
			k.start(ctx, site)
		}
		running := k.running
		k.mu.Unlock()

		select {
		case <-running.done:
		case <-ctx.Done():
			return rest.Grant{}, ctx.Err()
		}
		if running.err == nil {
			return running.lease.grant, nil
		}
		if mine || !stoppedByClient(running.err) {
			k.mu.Lock()
			defer k.mu.Unlock()
			return k.currentOr(running.err)
		}
	}
}

// currentOr lets a session serve to its end while early renewal fails.
func (k *keeper) currentOr(failure *LoginError) (rest.Grant, error) {
	if k.current != nil && (failure == nil || notYet(k.current.expiry, time.Now())) {
		return k.current.grant, nil
	}
	return rest.Grant{}, new(*failure)
}

func notYet(deadline, now time.Time) bool { return deadline.IsZero() || now.Before(deadline) }

// stoppedByClient tells the failures of one client from those of the site, which other clients share.
func stoppedByClient(err error) bool {
	return errors.Is(err, rest.ErrClosed) || errors.Is(err, rest.ErrCircuitOpen)
}

func (k *keeper) start(ctx context.Context, site rest.Site) {
	running, renew := &login{done: make(chan struct{})}, k.renew
	k.running = running
	ctx = context.WithValue(context.WithoutCancel(ctx), insideLogin{k}, true)

	go func() {
		if limit := k.scheme.Timeout; limit > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, limit)
			defer cancel()
			// Token sources often take no context, and one that hangs must not block the site for good.
			stop := context.AfterFunc(ctx, func() {
				k.finish(running, site, Session{}, fmt.Errorf("no result after %v: %w", limit, context.DeadlineExceeded))
			})
			defer stop()
		}
		session, err := Session{}, errors.New("the login function ended its goroutine")
		defer func() {
			// No caller could recover a panic in this goroutine.
			if cause := recover(); cause != nil {
				err = fmt.Errorf("the login function panicked: %v", cause)
			}
			k.finish(running, site, session, err)
		}()
		session, err = k.obtain(ctx, site, renew)
	}()
}

func (k *keeper) obtain(ctx context.Context, site rest.Site, renew LoginFunc) (Session, error) {
	if renew != nil {
		if session, err := renew(ctx, site); err == nil && checkHeader(session.Header) == nil {
			return session, nil
		}
	}
	session, err := k.scheme.Login(ctx, site)
	if err != nil {
		return Session{}, err
	}
	return session, checkHeader(session.Header)
}

func (k *keeper) finish(running *login, site rest.Site, session Session, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.running != running {
		return // it timed out
	}
	k.running = nil
	defer close(running.done)

	if err == nil {
		running.lease = k.newLease(session)
		k.current, k.renew, k.failure, k.failures = running.lease, session.Renew, nil, 0
		return
	}
	running.err = &LoginError{Site: site.URL, Err: err}
	if errors.Is(err, context.DeadlineExceeded) {
		k.renew = nil // or a renewal that hangs would use up every login's time
	}
	if !stoppedByClient(err) {
		k.failures++
		running.err.RetryAt = time.Now().Add(running.err.pause(k.failures))
		k.failure = running.err
	}
}

func (k *keeper) newLease(session Session) *lease {
	l := &lease{began: time.Now()}
	if !session.Expiry.IsZero() {
		// Wall time, because the monotonic clock stands still while a machine is suspended.
		now := l.began.Round(0)
		life := session.Expiry.Sub(now)
		if life <= 0 {
			life = assumedLife
		}
		l.expiry = now.Add(life)
		l.renewAt = l.expiry.Add(-min(renewalMargin, life/4))
	}
	l.grant = rest.Grant{
		Header: http.Header{},
		Check:  func(req *rest.Request, resp *rest.Response) rest.GrantVerdict { return k.check(l, req, resp) },
	}
	for name, values := range session.Header {
		for _, value := range values {
			l.grant.Header.Add(name, trimPasted(value))
		}
	}
	return l
}

func (k *keeper) check(sent *lease, req *rest.Request, resp *rest.Response) rest.GrantVerdict {
	verdict := k.scheme.Check(req, resp)
	k.mu.Lock()
	defer k.mu.Unlock()
	switch {
	case sent != k.current: // another caller has dealt with it
	case verdict == rest.GrantAccepted:
		judged := resp.StatusCode < http.StatusInternalServerError && resp.StatusCode != http.StatusTooManyRequests
		if k.futile > 0 && judged && fingerprint(req) == k.promptedBy {
			k.futile = 0
		}
	case time.Since(sent.began) < pauseAfterFutile.after(k.futile-freeRenewals+1):
		return rest.GrantStaleNoReplay
	default:
		k.current, k.promptedBy = nil, fingerprint(req)
		k.futile++
	}
	return verdict
}

var fingerprintSeed = maphash.MakeSeed()

// fingerprint recognises a request when it is sent again.
func fingerprint(req *rest.Request) uint64 {
	var document []byte
	if req.URL != "" { // GraphQL operations differ only in their bodies
		document, _ = phpjson.Marshal(req.Body) // a body that is not JSON need not be told apart
	}
	return maphash.Comparable(fingerprintSeed, [...]string{req.Method, req.Route, req.URL, req.Query.Encode(), string(document)})
}
