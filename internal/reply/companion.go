package reply

import (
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

// HasCompanion reports a reply from a site where the companion plugin is active. Every REST reply of such a site shows it.
func HasCompanion(header http.Header) bool { return header.Get("X-Wpgo-Companion") == "1" }

// IsKeyChecked reports that the plugin looked the request's key up, so that the reply speaks for the earlier tries too.
func IsKeyChecked(header http.Header) bool { return header.Get("Idempotent-Replayed") != "" }

// PostTag returns the tag that the plugin gave a post, for a conditional write, or "".
func PostTag(header http.Header) string {
	tag := strings.Trim(header.Get("X-Wpgo-Tag"), `"`)
	if len(tag) != len(NoPostTag) || strings.Trim(tag, "0123456789abcdef") != "" {
		return ""
	}
	return tag
}

// NoPostTag is a tag that no post has.
const NoPostTag = "00000000000000000000000000000000"
