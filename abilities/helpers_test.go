package abilities_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/wptest"
)

func connect(t *testing.T, site *wptest.Server, settings ...func(*wordpress.Bootstrapper)) *wordpress.WordpressClient {
	t.Helper()
	b := wordpress.Bootstrap(site.URL).WithAuth(auth.AppPassword(site.Admin.Username, site.Admin.AppPassword))
	for _, set := range settings {
		set(b)
	}
	client, err := b.Build()
	expect.NoError(t, err)
	t.Cleanup(func() { client.Close() })
	return client
}

const anyObject = `{"type":"object"}`

// echo returns an ability that answers with its input.
func echo(name, schema string) wptest.Ability {
	return wptest.Ability{
		Name: name, InputSchema: json.RawMessage(schema),
		Run: func(_ context.Context, input json.RawMessage) (any, error) { return input, nil },
	}
}

func readonly(a wptest.Ability) wptest.Ability {
	a.ReadOnly = true
	return a
}

func destructive(a wptest.Ability) wptest.Ability {
	a.Destructive, a.Idempotent = true, true
	return a
}

// calls returns the requests to the Abilities API since it was last asked.
func calls(site *wptest.Server) (seen []string) {
	for _, r := range site.Requests() {
		if name, ok := strings.CutPrefix(r.Route, "/wp-abilities/v1/abilities/"); ok {
			seen = append(seen, r.Method+" "+name)
		}
	}
	site.ClearRequests()
	return seen
}

func mentions(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one that mentions %q", err, text)
	}
}
