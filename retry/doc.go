// Package retry decides whether, and after what wait, a failed HTTP request is
// tried again.
//
// A [Policy] holds the rules. Start from [Standard], [Broad] or [None], write a
// literal, or load a [Config]. Give it to the WordPress client, or to
// [NewTransport] to use the same engine under any [net/http.Client].
//
// Whatever the policy says, these are never retried: a cancelled call, a bad
// URL, a malformed response, a rejected certificate, and a multipart or
// streamed body. When tries or time run out, the caller gets the last real
// response or error, unwrapped.
package retry
