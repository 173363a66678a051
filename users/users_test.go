package users_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/users"
)

// site answers every call with body, and notes what it was asked.
type site struct {
	body  string
	calls []string
}

func (s *site) Do(_ context.Context, req *rest.Request) (*rest.Response, error) {
	s.calls = append(s.calls, req.String()+"?"+req.Query.Encode())
	return expect.Strictly(&rest.Response{StatusCode: http.StatusOK, Body: []byte(s.body)}), nil
}

func TestPasswordsAreNotPrintedOrLogged(t *testing.T) {
	const password = "hunter2hunter2"
	in, created := users.Input{Username: new("ada"), Password: new(password)}, users.AppPassword{Name: "ada", Password: users.NewSecret(password)}
	for _, value := range []any{in, &in, created, &created, created.Password} {
		var out strings.Builder
		for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%d"} {
			fmt.Fprintf(&out, verb+verb+verb, value, []any{value}, struct{ unexported any }{value})
		}
		slog.New(slog.NewTextHandler(&out, nil)).Info("made", "value", value)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("made", "value", value)
		if strings.Contains(out.String(), password) {
			t.Errorf("%T shows its password: %s", value, out.String())
		}
		if stored, err := json.Marshal(value); err != nil || !strings.Contains(string(stored), password) {
			t.Errorf("%T cannot be sent or stored: %s, %v", value, stored, err)
		}
	}
}

func TestCapabilitiesAreReadAsWordPressJudgesThem(t *testing.T) {
	user, err := users.New(&site{body: `{"id":7,"extra_capabilities":[],"capabilities":
		{"true":true,"one":1,"quoted":"1","word":"custom","list":[1],"map":{"a":1},"false":false,"zero":0,"nought":"0","blank":"","null":null,"none":[]}}`}).Get(t.Context(), 7)
	if err != nil {
		t.Fatal(err)
	}
	want := users.Capabilities{
		"true": true, "one": true, "quoted": true, "word": true, "list": true, "map": true,
		"false": false, "zero": false, "nought": false, "blank": false, "null": false, "none": false,
	}
	if diff := cmp.Diff(want, user.Capabilities); diff != "" {
		t.Error(diff)
	}
}

func TestContentIsDeletedOnlyOnPurpose(t *testing.T) {
	wp := &site{body: `{"deleted":true}`}
	for _, content := range []users.Disposal{{}, users.ReassignTo(0), users.ReassignTo(-1)} {
		if err := users.New(wp).Delete(t.Context(), 7, content); err == nil {
			t.Errorf("%v was accepted", content)
		}
	}
	for _, content := range []users.Disposal{users.ReassignTo(2), users.DeleteContent()} {
		if err := users.New(wp).Delete(t.Context(), 7, content); err != nil {
			t.Error(err)
		}
	}
	want := []string{"DELETE /wp/v2/users/7?force=true&reassign=2", "DELETE /wp/v2/users/7?force=true&reassign=false"}
	if diff := cmp.Diff(want, wp.calls); diff != "" {
		t.Error(diff)
	}
}

func TestABlankUUIDDoesNotRevokeEveryPassword(t *testing.T) {
	wp := &site{body: `{"deleted":true}`}
	for _, uuid := range []string{"", ".", "../application-passwords"} {
		if err := users.New(wp).AppPasswords(7).Delete(t.Context(), uuid); err == nil || len(wp.calls) > 0 {
			t.Errorf("%q gave %v after %v", uuid, err, wp.calls)
		}
	}
}

func TestDeleteAllNeedsTheSitesConfirmation(t *testing.T) {
	if _, err := users.New(&site{body: `{"uuid":"x"}`}).MyAppPasswords().DeleteAll(t.Context()); err == nil {
		t.Error("an unconfirmed revocation passed for done")
	}
}

// Mirrors and generic collections encode a Query without the service.
func TestPublishedInOverridesHasPublishedPostsWhereverAQueryIsSent(t *testing.T) {
	server := &site{body: `[]`}
	query := users.Query{HasPublishedPosts: true, PublishedIn: []string{"page"}}
	if _, err := rest.NewCollection[users.User, users.Query, users.Input](server, "/wp/v2/users").List(t.Context(), query); err != nil {
		t.Fatal(err)
	}
	if got := server.calls[0]; !strings.HasSuffix(got, "?has_published_posts%5B%5D=page") {
		t.Errorf("sent %s", got)
	}
}
