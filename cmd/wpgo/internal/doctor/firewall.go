package doctor

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/rest"
)

// noPost cannot exist, so a request for it changes nothing, whatever its method is taken to be.
const noPost = "/wp/v2/posts/0"

// ordinaryContent is what the block editor saves for a paragraph and an image.
const ordinaryContent = `<!-- wp:paragraph --><p>Hello</p><!-- /wp:paragraph -->` +
	`<!-- wp:image --><figure class="wp-block-image"><img src="/photo.jpg" alt="A photo"/></figure><!-- /wp:image -->`

// checkFirewall sends what a firewall takes for writes, and WordPress for reads.
func (e *exam) checkFirewall(ctx context.Context) Check {
	plain, blocks := map[string]string{"content": "Hello"}, map[string]string{"content": ordinaryContent}
	batch := map[string]any{"requests": []any{map[string]any{"path": noPost, "body": blocks}}}
	var limits []Check
	for _, test := range []struct {
		probe   probe
		finding Check
		final   bool // it would explain the later ones too
	}{
		{probe{method: http.MethodPost, route: noPost, body: plain}, warning("blocks_post",
			"a plain POST with _method=GET, which carries long queries; if it refuses every POST, nothing can be written",
			"allow POST, and the _method parameter, for the REST API"), true},
		{probe{method: http.MethodPost, route: noPost, body: blocks}, problem("blocks_content",
			"ordinary block markup, so posts cannot be saved",
			"switch on the firewall's exceptions for WordPress (in ModSecurity's Core Rule Set, tx.crs_exclusions_wordpress=1), "+
				"or ask the host to exempt the REST API from its cross-site scripting rules"), true},
		{probe{method: http.MethodPost, route: "/batch/v1", body: batch}, warning("blocks_batches",
			"ordinary block markup in a batch, though not in a single post",
			"give /batch/v1 the exceptions that /wp/v2/posts has"), false},
		{probe{method: http.MethodDelete, route: noPost}, warning("blocks_methods",
			"DELETE, so this library sends POST with _method instead",
			"allow PUT, PATCH and DELETE (in ModSecurity's Core Rule Set, in tx.allowed_methods)"), false},
	} {
		reply, err := e.send(ctx, test.probe)
		if err != nil {
			return inconclusive(err)
		}
		if !isBlocked(reply) {
			continue
		}
		test.finding.Message = fmt.Sprintf("%d to %s", reply.StatusCode, test.finding.Message)
		if limits = append(limits, test.finding); test.final {
			break
		}
	}
	if len(limits) == 0 {
		return passed("DELETE and block markup reach WordPress")
	}
	check := limits[0]
	check.Message = "a firewall or the web server answers " + check.Message
	for _, more := range limits[1:] {
		check.Message += "; and " + more.Message
		check.Remedy += "; and " + more.Remedy
	}
	return check
}

var firewallStatuses = []int{http.StatusBadRequest, http.StatusForbidden, http.StatusMethodNotAllowed, http.StatusNotAcceptable, http.StatusNotImplemented}

func isBlocked(reply *rest.Response) bool {
	return slices.Contains(firewallStatuses, reply.StatusCode) && errorCode(reply) == ""
}

// checkUploads sends a file that is just over nginx's default limit, which is the one that most sites meet.
func (e *exam) checkUploads(ctx context.Context) Check {
	text := strings.NewReader(strings.Repeat("A line of text.\n", 1<<16+1))
	file := rest.File{Field: "file", Name: "probe.txt", Stream: rest.Stream{Reader: text, Size: text.Size()}}
	reply, err := e.send(ctx, probe{method: http.MethodPost, route: "/wp/v2/media/0", body: rest.Multipart{Files: []rest.File{file}}})
	switch {
	case err != nil:
		return inconclusive(err)
	case reply.StatusCode == http.StatusRequestEntityTooLarge:
		return absent("the web server refuses files of over 1 MB",
			"to upload larger ones, raise client_max_body_size under nginx, or LimitRequestBody under Apache")
	case errorCode(reply) == "":
		return skipped(fmt.Sprintf("cannot tell: status %d did not come from WordPress", reply.StatusCode))
	}
	return passed("the web server passes on files of over 1 MB")
}
