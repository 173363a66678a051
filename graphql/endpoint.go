package graphql

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

const (
	prettyEndpoint = "/graphql"
	plainEndpoint  = "/index.php?graphql"
)

// exchange sends req to the endpoint, and to the other usual one if WPGraphQL is not at the first.
func (c *call) exchange(ctx context.Context, req *rest.Request) (*received, error) {
	endpoints := c.endpoints()
	var got, missed *received
	doubted := false // a write has been answered with a page
	for _, endpoint := range endpoints {
		var err error
		if doubted {
			// Only another address that proves to work shows that the first was the wrong one.
			probe, err := c.sendTo(ctx, endpoint, c.probeRequest())
			if err == nil && probe.missedEndpoint() {
				continue
			} else if err != nil || !probe.isGraphQL() {
				return got, nil
			}
		}
		if got, err = c.sendTo(ctx, endpoint, req); err != nil {
			return nil, err
		}
		if !got.missedEndpoint() {
			if got.isGraphQL() && c.options.Endpoint == "" {
				c.site.endpoint.Store(&endpoint)
			}
			return got, nil
		}
		if reply.NotesOf(got.resp).Uncertain {
			return got, nil
		}
		if missed = got; !req.IsWrite() || !reply.IsSuccess(got.resp.StatusCode) {
			continue
		}
		// A page with status 200 is how WordPress ignores a request, but also how a mutation can crash.
		probe, err := c.sendTo(ctx, endpoint, c.probeRequest())
		if err != nil || !probe.missedEndpoint() {
			return got, nil
		}
		doubted, missed = true, probe
	}
	return nil, notInstalled(missed, endpoints)
}

func (c *call) endpoints() []string {
	if c.options.Endpoint != "" {
		return []string{c.options.Endpoint}
	}
	if known := c.site.endpoint.Load(); known != nil && *known == plainEndpoint {
		return []string{plainEndpoint, prettyEndpoint}
	}
	return []string{prettyEndpoint, plainEndpoint}
}

func (c *call) sendTo(ctx context.Context, endpoint string, req *rest.Request) (*received, error) {
	req = req.Clone()
	req.URL, req.Refused = endpoint, refused
	resp, err := c.client.Do(ctx, req)
	if err != nil {
		return nil, err
	}
	return receive(resp, req.IsWrite()), nil
}

// probeRequest is a query that every GraphQL server answers.
func (c *call) probeRequest() *rest.Request {
	req := c.postRequest(message{Query: "{__typename}"}, false)
	req.Capture = nil
	return req
}

// missedEndpoint tells an address without WPGraphQL from a site that is failing or blocking the client.
func (r *received) missedEndpoint() bool {
	if r.isGraphQL() || r.resp.Header.Get("X-GraphQL-URL") != "" {
		return false
	}
	switch r.resp.StatusCode {
	case http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusGone:
		return true
	}
	return r.resp.StatusCode == http.StatusOK && pipeline.Classify(r.resp, reply.Whole).Kind == reply.HTML
}

func notInstalled(last *received, endpoints []string) error {
	tried := make([]string, len(endpoints))
	for i, endpoint := range endpoints {
		if tried[i] = endpoint; endpoint != plainEndpoint {
			tried[i] = redact.URL(endpoint)
		}
	}
	return fmt.Errorf("%w; %w (tried %s)", last.failure(), ErrNotInstalled, strings.Join(tried, " and "))
}
