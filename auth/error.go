package auth

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

// LoginError reports that a call did not run because its login failed.
//
// errors.Is and errors.As see its cause, such as a [*rest.Error], and it matches [rest.ErrUnauthorized]
// whenever the account was refused. It never matches [rest.ErrNotFound], [rest.ErrNoRoute],
// [rest.ErrConflict] or [rest.ErrOutcomeUnknown], which would be taken for news of the call itself.
type LoginError struct {
	// Site is the site's address.
	Site string
	// Err is the cause.
	Err error
	// RetryAt ends the pause in which calls get this error again, without a login.
	RetryAt time.Time
}

func (e *LoginError) Error() string {
	return "wordpress: logging in to " + e.Site + " failed: " + strings.ReplaceAll(fmt.Sprint(e.Err), "wordpress: ", "")
}

// Is matches the cause, with the exceptions that [LoginError] states.
func (e *LoginError) Is(target error) bool {
	switch target {
	case rest.ErrNotFound, rest.ErrNoRoute, rest.ErrConflict, rest.ErrOutcomeUnknown:
		return false
	case rest.ErrUnauthorized:
		return e.refused()
	}
	return errors.Is(e.Err, target)
}

// As looks for target in the cause.
func (e *LoginError) As(target any) bool { return errors.As(e.Err, target) }

// refused leaves out a firewall's 403 page, which says nothing about the account.
func (e *LoginError) refused() bool {
	return errors.Is(e.Err, rest.ErrUnauthorized) || errors.Is(e.Err, rest.ErrForbidden) && !errors.Is(e.Err, rest.ErrNotWordPress)
}

func (e *LoginError) pause(failures int) time.Duration {
	pause := pauseAfterFailure.after(failures)
	if e.refused() {
		pause = pauseAfterRefusal.after(failures)
	}
	if reply, ok := errors.AsType[*rest.Error](e.Err); ok && reply.Response != nil {
		if asked, ok := retry.ParseRetryAfter(reply.Response.Header.Get("Retry-After"), time.Now()); ok {
			pause = max(pause, min(asked, pauseAfterRefusal.most))
		}
	}
	return pause
}

// refusal is a site's rejection of an account, where it does not come as a WordPress error.
type refusal string

func (r refusal) Error() string { return string(r) }

func (refusal) Is(target error) bool { return target == rest.ErrUnauthorized }

// withoutSecrets strips the reply behind a login's error, which may hold a token or echo the secret that was sent.
func withoutSecrets(err error, secret string) error {
	if failed, ok := errors.AsType[*rest.Error](err); ok && failed.Response != nil {
		failed.Message, failed.Data, failed.Additional = hide(failed.Message, secret), rest.ErrorData{Status: failed.Data.Status}, nil
		failed.Response.Body, failed.Response.Header = nil, redact.Header(failed.Response.Header)
	}
	return err
}

// hide spares a secret so short that it would match ordinary words, which would give it away.
func hide(text, secret string) string {
	if len(secret) < 6 {
		return text
	}
	return strings.ReplaceAll(text, secret, "[redacted]")
}

// quote makes a site's message, which may hold HTML, fit for an error.
func quote(message, secret string) string {
	text := rest.Rendered{Rendered: hide(message, secret)}.Text()
	return fmt.Sprintf("%.300q", strings.Join(strings.Fields(hide(text, secret)), " "))
}
