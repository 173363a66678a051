package reply

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"
)

// The error codes of the companion plugin that the client acts on.
const (
	CodeUnavailable    = "wpgo_unavailable"
	CodeKeyNeedsUser   = "wpgo_key_needs_user"
	CodeKeyBusy        = "wpgo_key_busy"
	CodeOutcomeUnknown = "wpgo_outcome_unknown"
	CodePostChanged    = "wpgo_post_changed"
)

// KeyKey is the key of a request's value that holds the caller's idempotency key, a string.
type KeyKey struct{}

// TagKey is the key of a request's value that holds the tag which the post must still have, a string.
type TagKey struct{}

// TableKey is the key of a request's value that marks it as a repeat. It holds the [KeyTable] from before the first request, a string.
type TableKey struct{}

// KeyDigest is the form in which a caller's key is sent, so that any text can be one and none ends up in a log.
func KeyDigest(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:])
}

// HasCompanion reports a reply from a site where the companion plugin is active. Every REST reply of such a site shows it.
func HasCompanion(header http.Header) bool { return header.Get("X-Wpgo-Companion") == "1" }

// IsKeyChecked reports that the plugin looked the request's key up, so that the reply speaks for the earlier tries too.
func IsKeyChecked(header http.Header) bool { return header.Get("Idempotent-Replayed") != "" }

// PostTag returns the tag that the plugin gave a post, for a conditional write, or "".
func PostTag(header http.Header) string {
	return hexOrNothing(strings.Trim(header.Get("X-Wpgo-Tag"), `"`), len(NoPostTag))
}

// KeyTable returns the identity of the plugin's table of keys, or "". It changes when the table is made anew.
func KeyTable(header http.Header) string { return hexOrNothing(header.Get("X-Wpgo-Key-Table"), 16) }

func hexOrNothing(text string, digits int) string {
	if len(text) != digits || strings.Trim(text, "0123456789abcdef") != "" {
		return ""
	}
	return text
}

// NoPostTag is a tag that no post has.
const NoPostTag = "00000000000000000000000000000000"
