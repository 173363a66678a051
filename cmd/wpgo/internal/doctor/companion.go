package doctor

import (
	"context"
	"strings"

	notes "github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

func (e *exam) checkCompanion(ctx context.Context) Check {
	if !notes.HasCompanion(e.reply.Header) && (e.index == nil || !e.index.HasNamespace("wpgo/v1")) {
		return absent("the companion plugin is not active",
			`to make writes safe to retry, run "wpgo plugin -o wpgo-companion.zip", then upload and activate that in wp-admin`)
	}
	if !e.loggedIn {
		return skipped("the companion plugin is active, but its state needs working credentials")
	}
	var reply *rest.Response
	status, err := rest.Send[struct {
		Version  string   `json:"version"`
		Problems []string `json:"problems"`
	}](ctx, e.client, rest.Request{Route: "/wpgo/v1/status"}, rest.NoCache(), rest.Capture(&reply))
	switch {
	case err != nil:
		return warning("status_failed", "the companion plugin does not give its state: "+err.Error(), "let /wpgo/v1 through the site's firewall and security plugins")
	case len(status.Problems) > 0:
		return problem("broken", "the companion plugin does not work: "+strings.Join(status.Problems, "; "),
			"deactivate and activate its latest version, which repairs its tables; the database must allow CREATE TABLE and GET_LOCK")
	case !notes.HasCompanion(reply.Header):
		return warning("headers_stripped", "the companion plugin works, but the host removes its reply headers, so clients do not notice it",
			"let the headers X-Wpgo-Companion, X-Wpgo-Tag and Idempotent-Replayed through")
	}
	return passed("version " + status.Version + " is active and works")
}
