package otelwp

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"go.opentelemetry.io/otel/attribute"

	"github.com/wordpress/wordpress/middleware"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

// Names outside "wordpress." are those of OpenTelemetry's conventions for HTTP clients.
const (
	keyMethod      attribute.Key = "http.request.method"
	keyResendCount attribute.Key = "http.request.resend_count"
	keyStatus      attribute.Key = "http.response.status_code"
	keyTemplate    attribute.Key = "url.template"
	keyURL         attribute.Key = "url.full"
	keyHost        attribute.Key = "server.address"
	keyPort        attribute.Key = "server.port"
	keyErrorType   attribute.Key = "error.type"

	keySite      attribute.Key = "wordpress.site"
	keyAttempts  attribute.Key = "wordpress.attempts"
	keyCache     attribute.Key = "wordpress.cache"
	keyShared    attribute.Key = "wordpress.shared"
	keyQueueWait attribute.Key = "wordpress.queue.wait"
	keyRetryWait attribute.Key = "wordpress.retry.wait"
	keyCode      attribute.Key = "wordpress.error.code"
	keyCanceled  attribute.Key = "wordpress.canceled"
)

func tryAttributes(try middleware.Try) []attribute.KeyValue {
	all := []attribute.KeyValue{keyMethod.String(try.Method), keyURL.String(try.URL)}
	if try.Number > 1 {
		all = append(all, keyResendCount.Int(try.Number-1))
	}
	if u, err := url.Parse(try.URL); err == nil {
		usualPort := "443"
		if u.Scheme == "http" {
			usualPort = "80"
		}
		port, _ := strconv.Atoi(cmp.Or(u.Port(), usualPort)) // Parse allows only digits
		all = append(all, keyHost.String(u.Hostname()), keyPort.Int(port))
	}
	return all
}

// outcome is how a call or a try ended.
type outcome struct {
	status int // 0 without a response
	err    error
}

func outcomeOfTry(result middleware.TryResult) outcome {
	return outcome{status: result.StatusCode, err: result.Err}
}

func (o outcome) attributes() []attribute.KeyValue {
	var all []attribute.KeyValue
	if o.status != 0 {
		all = append(all, keyStatus.Int(o.status))
	}
	if kind := o.errorType(); kind != "" {
		all = append(all, keyErrorType.String(kind))
	} else if errors.Is(o.err, context.Canceled) {
		all = append(all, keyCanceled.Bool(true))
	}
	return all
}

// errorType is empty for a success, and for a call that its caller gave up on purpose.
// It never uses an error's text, which can quote what was sent.
func (o outcome) errorType() string {
	refusal, _ := errors.AsType[*rest.Error](o.err)
	network, _ := errors.AsType[net.Error](o.err)
	switch {
	case o.status >= http.StatusBadRequest:
		return strconv.Itoa(o.status)
	case o.err == nil, o.status >= http.StatusMultipleChoices: // a 304 or a redirect is what the caller asked to see
		return ""
	case refusal != nil && refusal.StatusCode >= http.StatusBadRequest && refusal.StatusCode < 600:
		return strconv.Itoa(refusal.StatusCode) // sent with status 200, or to a login
	case errors.Is(o.err, context.Canceled):
		return ""
	case errors.Is(o.err, context.DeadlineExceeded), network != nil && network.Timeout():
		return "timeout"
	case errors.Is(o.err, rest.ErrCircuitOpen):
		return "circuit_open"
	case errors.Is(o.err, rest.ErrTooLarge):
		return "too_large"
	case errors.Is(o.err, rest.ErrNotWordPress):
		return "not_wordpress"
	case retry.IsNetworkFailure(o.err):
		return "network"
	}
	return "_OTHER"
}

// clipped bounds text that the site chose. Exporters refuse a whole batch over invalid UTF-8.
func clipped(text string) string {
	const limit = 128
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}
