package wire

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

// takeTerms applies the call's terms, unless the request is a read that a stage makes on the write's behalf.
func (x *exchange) takeTerms() {
	x.judged = x.intended
	if x.call.Terms == nil || !x.req.IsWrite() {
		return
	}
	if x.terms = x.call.Terms; !x.canResend() && !x.terms.Required {
		x.terms.Key = ""
	}
	if x.isKeyed() {
		// A key makes any write as safe to repeat as a policy takes a PUT to be, and a form as safe as JSON.
		x.judged = x.intended.Clone(x.intended.Context())
		x.judged.Method = http.MethodPut
		x.judged.Header.Del("Content-Type")
	}
}

func (x *exchange) isKeyed() bool { return x.terms != nil && x.terms.Key != "" }
func (x *exchange) isGuarded() bool {
	return x.terms != nil && (x.terms.Key != "" || x.terms.Tag != "")
}
func (x *exchange) canResend() bool { return !x.final && (x.stream == nil || !x.stream.passing) }

// stateTerms puts the terms where WordPress looks for another method. Hosts drop
// queries and hosts drop headers, and either of the two keeps the write from running without the plugin.
func (x *exchange) stateTerms(out *http.Request) {
	ours := pipeline.MethodParam + "="
	if !x.isGuarded() {
		ours += "WPGO." // a redirect can have brought it back
	}
	params := slices.DeleteFunc(strings.Split(out.URL.RawQuery, "&"), func(param string) bool { return param == "" || strings.HasPrefix(param, ours) })
	if x.isGuarded() {
		x.terms.Repeat = x.terms.Repeat || x.isInDoubt()
		out.Method, params = http.MethodPost, append(params, ours+x.terms.String())
		out.Header = out.Header.Clone()
		if out.Header.Del("X-Http-Method-Override"); !x.terms.Discreet {
			out.Header.Set("X-Http-Method-Override", x.terms.String())
		}
	}
	out.URL = new(*out.URL)
	out.URL.RawQuery = strings.Join(params, "&")
}

// nextOnTerms makes a try, and makes it again on easier terms if the site turned it away for those.
func (x *exchange) nextOnTerms(ctx context.Context) (*http.Response, error) {
	for {
		before := x.try.Number
		raw, err := x.next(ctx)
		if err != nil || x.try.Number == before || !x.isGuarded() || !x.easeTerms(ctx) {
			return raw, err
		}
	}
}

// easeTerms gives up only what the write does not depend on, and reports whether it did.
func (x *exchange) easeTerms(ctx context.Context) bool {
	code := x.code()
	blocked := !x.Companion.Reached.Load() && x.isBlocked()
	switch {
	case blocked && !x.terms.Discreet && x.canResend():
		x.terms.Discreet = true // OWASP's rules forbid the header
		return true
	case x.lacksCompanion():
		x.Companion.Fail()
	case !blocked && code != reply.CodeKeyNeedsUser:
		if reply.HasCompanion(x.resp.Header) && !x.Companion.Reached.Swap(true) {
			x.Companion.Discreet.Store(x.terms.Discreet)
		}
		return false
	}
	if !x.isKeyed() || x.terms.Required || x.isInDoubt() || !x.canResend() || blocked && (x.terms.Tag != "" || !x.isBlockedUnread(ctx)) {
		return false
	}
	x.terms.Key = ""
	*x.judged = *x.intended
	return x.terms.Tag == "" || code == reply.CodeUnavailable
}

// isBlocked reports a refusal that did not come from WordPress.
func (x *exchange) isBlocked() bool {
	statuses := []int{http.StatusForbidden, http.StatusMethodNotAllowed, http.StatusNotAcceptable, http.StatusNotImplemented}
	return x.resp != nil && slices.Contains(statuses, x.resp.StatusCode) && x.code() == "" && !reply.HasCompanion(x.resp.Header)
}

// isBlockedUnread tells a firewall that stops the request from one that withholds the reply
// of a write that ran. It sends the request under a method that not even the plugin runs.
func (x *exchange) isBlockedUnread(ctx context.Context) bool {
	raw, resp, method, before := x.raw, x.resp, x.terms.Method, x.try.Number
	x.terms.Method = "NONE"
	_, err := x.next(ctx)
	unread := err == nil && x.try.Number > before && x.isBlocked()
	x.raw, x.resp, x.err, x.terms.Method, x.doubt = raw, resp, nil, method, !unread
	if unread {
		x.Companion.Fail()
	}
	return unread
}

// code is WordPress's error code in the latest reply, or "".
func (x *exchange) code() string {
	if x.resp == nil {
		return ""
	} else if fault := pipeline.Classify(x.resp, reply.Whole).Fault; fault != nil {
		return fault.Code
	}
	return ""
}

func (x *exchange) lacksCompanion() bool {
	return x.isGuarded() && (x.code() == reply.CodeUnavailable || x.code() == "rest_no_route" && !reply.HasCompanion(x.resp.Header))
}

// isSettled reports a reply that speaks for the earlier tries too. One that puts the write off does not: a late try may yet run.
func (x *exchange) isSettled(resp *rest.Response) bool {
	return x.isKeyed() && reply.IsKeyChecked(resp.Header) &&
		resp.StatusCode != http.StatusTooManyRequests && resp.StatusCode != http.StatusServiceUnavailable
}

func (x *exchange) isInDoubt() bool { return x.doubt || x.call.Tally.Now().Uncertain }

// conclude reports what is left in doubt, and turns the refusal of a site without a working plugin into an error.
func (x *exchange) conclude(err error) error {
	if x.doubt {
		x.call.Tally.SetUncertain()
	}
	if x.doubt && x.isKeyed() && !x.terms.Required && x.try.Number > 1 {
		x.lookBack()
	}
	switch {
	case err != nil || !x.lacksCompanion():
		return err
	case x.code() == reply.CodeUnavailable:
		return fmt.Errorf("%w: %.300s", rest.ErrNoCompanion, pipeline.Classify(x.resp, reply.Whole).Fault.Message)
	}
	return fmt.Errorf(`%w: install or activate it (see "wpgo plugin")`, rest.ErrNoCompanion)
}

// lookBack lets a typed write read the item to see whether it ran. That cannot show it of
// a conditional write, whose rival may have written the same.
func (x *exchange) lookBack() {
	if x.once != nil && (x.terms == nil || x.terms.Tag == "") {
		x.once.Withheld.Store(true)
	}
}
