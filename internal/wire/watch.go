package wire

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/wordpress/wordpress/rest"
)

const (
	// slowestReply is the rate, in bytes a second, at which a reply that is read into memory earns the time that it
	// takes. With the limit on its size, that bounds a reply which never ends.
	slowestReply = 8 << 10
	// An upload is out of sight once the network's buffers have it, so it gets
	// one more timeout for each bufferedPerTimeout bytes that they may hold.
	maxBuffered, bufferedPerTimeout = 4 << 20, 1 << 20
)

// watcher holds a try's timeout, and runs the caller's code during the try.
type watcher struct {
	timeout time.Duration // 0 for none
	cancel  context.CancelCauseFunc
	report  func(rest.Progress)

	reporting sync.Mutex // the transport reads a request's body on a goroutine of its own

	mu       sync.Mutex
	timer    *time.Timer // nil without a timeout
	deadline time.Time
	paused   int
	stopped  bool
	panicked any
}

func watch(timeout time.Duration, report func(rest.Progress), cancel context.CancelCauseFunc) *watcher {
	w := &watcher{timeout: timeout, report: report, cancel: cancel}
	if timeout > 0 {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.deadline, w.timer = time.Now().Add(timeout), time.AfterFunc(timeout, w.expire)
	}
	return w
}

func (w *watcher) expire() {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch left := time.Until(w.deadline); {
	case w.stopped:
	case w.paused > 0:
		w.timer.Reset(w.timeout)
	case left > 0:
		w.timer.Reset(min(left, w.timeout))
	default:
		w.cancel(timeoutError(w.timeout))
	}
}

// renew gives a transfer that may take any time its timeout anew. sent counts the bytes of an upload so far.
func (w *watcher) renew(sent int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.deadline = time.Now().Add(w.timeout)
	for range min(sent, maxBuffered) / (bufferedPerTimeout / 4) {
		w.deadline = w.deadline.Add(w.timeout / 4)
	}
}

// earn adds the time that n bytes of a reply are worth, of which no more than one timeout can be saved up.
func (w *watcher) earn(n int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if room := w.timeout - time.Until(w.deadline); room > 0 {
		w.deadline = w.deadline.Add(min(room, time.Duration(n)*time.Second/slowestReply))
	}
}

// aside runs code of the caller's, whose time is not the site's.
func (w *watcher) aside(run func()) {
	w.mu.Lock()
	w.paused++
	w.mu.Unlock()
	defer func(began time.Time) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.paused--
		w.deadline = w.deadline.Add(time.Since(began))
	}(time.Now())
	run()
}

func (w *watcher) tell(progress rest.Progress) {
	if w.report == nil {
		return
	}
	w.reporting.Lock()
	defer w.reporting.Unlock()
	if !w.stopped {
		w.aside(func() { w.report(progress) })
	}
}

var errAborted = errors.New("the request's Reader or OnProgress did not return")

// background runs code of the caller's on another goroutine. A panic there ends the try, and stop raises it again.
func (w *watcher) background(run func() error, done func(error)) {
	go func() {
		err, returned := errAborted, false // these stand after a panic or runtime.Goexit
		defer func() {
			if !returned {
				w.mu.Lock()
				w.panicked = recover()
				w.mu.Unlock()
				w.cancel(err)
			}
			done(err)
		}()
		err, returned = run(), true
	}()
}

func (w *watcher) stop() {
	w.reporting.Lock()
	defer w.reporting.Unlock()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stopped = true
	if w.timer != nil {
		w.timer.Stop()
	}
	if w.panicked != nil {
		panic(w.panicked)
	}
}

// timeoutError ends a try that took longer than this.
type timeoutError time.Duration

func (e timeoutError) Error() string {
	return fmt.Sprintf("timeout: no complete reply within %v (see WithAttemptTimeout)", time.Duration(e))
}
func (timeoutError) Timeout() bool { return true }
func (timeoutError) Unwrap() error { return context.DeadlineExceeded }

// callerError is a failure of the caller's reader or writer.
// It does not unwrap: a broken pipe there must not look like the site's failure.
type callerError struct {
	doing string
	cause error
}

func (e callerError) Error() string        { return e.doing + ": " + e.cause.Error() }
func (e callerError) Is(target error) bool { return errors.Is(e.cause, target) }
func (e callerError) As(target any) bool   { return errors.As(e.cause, target) }
