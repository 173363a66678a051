package doctor

import (
	"bytes"
	"context"
	"encoding/xml"
	"html"
	"net/http"
	"strings"

	"github.com/wordpress/wordpress"
)

type verdict int

const (
	unavailable verdict = iota
	accepted
	rejected
)

// tryXMLRPC logs in once, with a method that only lists the user's sites.
func (e *exam) tryXMLRPC(ctx context.Context) verdict {
	endpoint := "/xmlrpc.php"
	if e.index != nil && sameOrigin(e.index.URL, e.client.SiteURL()) {
		endpoint = strings.TrimRight(e.index.URL, "/") + endpoint // WordPress may be in a folder of its own
	}
	req := wordpress.Request{URL: endpoint, Anonymous: true, NoFollow: true, ReadOnly: true}
	// The password goes only to what has shown itself to be WordPress's server.
	if greeting, err := e.client.Raw(ctx, req); err != nil || !bytes.Contains(greeting.Body, []byte("XML-RPC server accepts POST")) {
		return unavailable
	}

	param := func(value string) string {
		return "<param><value><string>" + html.EscapeString(value) + "</string></value></param>"
	}
	req.Method, req.Header = http.MethodPost, http.Header{"Content-Type": {"text/xml"}}
	req.Body = []byte(xml.Header + "<methodCall><methodName>wp.getUsersBlogs</methodName><params>" +
		param(e.User) + param(e.Password) + "</params></methodCall>")
	reply, err := e.client.Raw(ctx, req)
	if err != nil {
		return unavailable
	}
	var answer struct {
		Result    *struct{} `xml:"params"`
		FaultCode []int     `xml:"fault>value>struct>member>value>int"`
	}
	start := bytes.Index(reply.Body, []byte("<methodResponse")) // past any PHP warnings
	switch {
	case start < 0 || xml.Unmarshal(reply.Body[start:], &answer) != nil:
		return unavailable
	case answer.Result != nil:
		return accepted
	case len(answer.FaultCode) == 1 && answer.FaultCode[0] == http.StatusForbidden:
		return rejected
	}
	return unavailable
}
