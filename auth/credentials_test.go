package auth_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/rest"
)

func fixedToken(token string) rest.Credentials {
	return auth.TokenFunc(func(context.Context) (string, time.Time, error) { return token, time.Time{}, nil })
}

func fixedSession(header http.Header) rest.Credentials {
	return auth.Custom(auth.Scheme{Login: func(context.Context, rest.Site) (auth.Session, error) {
		return auth.Session{Header: header}, nil
	}})
}

func TestPastedTextSendsTheSameAsCleanText(t *testing.T) {
	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte("zoë@example.com:abcd efgh"))
	for want, all := range map[string][]rest.Credentials{
		basic: {auth.AppPassword("zoë@example.com", "abcd efgh"), auth.AppPassword(" zoë@example.com\n", "\ufeffabcd efgh\u00a0\r\n")},
		"Bearer a.b": {
			auth.Bearer("a.b"), auth.Bearer(" a.b\n"), auth.Bearer("Bearer a.b"), auth.Bearer("bearer   a.b\r\n"),
			fixedToken("Bearer a.b\n"), fixedSession(http.Header{"authorization": {"Bearer a.b\n"}}),
		},
	} {
		for i, credentials := range all {
			site := always(ok)
			expect.NoError(t, call(t.Context(), build(t, site.bootstrap(credentials)), me))
			expect.Equal(t, fmt.Sprint("header ", i), site.requests()[0].Authorization, want)
		}
	}
}

func TestBuildNamesWhatIsWrongWithCredentials(t *testing.T) {
	for want, credentials := range map[string]rest.Credentials{
		"user name is empty":            auth.AppPassword(" ", "hunter22"),
		"application password is empty": auth.AppPassword("admin", "\n"),
		"colon":                         auth.AppPassword("ad:min", "hunter22"),
		"password holds a line break":   auth.AppPassword("admin", "hunter22\nmore"),
		"the token is empty":            auth.Bearer("Bearer "),
		"token holds a line break":      auth.Bearer("hunter22\r\nX-More: 1"),
		"the password is empty":         auth.JWT("admin", ""),
		"name holds a line break":       auth.Cookie("ad\nmin", "hunter22"),
		"the user name is":              auth.GraphQLJWT("", "hunter22"),
		"refresh token is empty":        auth.GraphQLRefreshToken(""),
		"function is nil":               auth.TokenFunc(nil),
		"no Login":                      auth.Custom(auth.Scheme{}),
		"Timeout is negative":           auth.Custom(auth.Scheme{Timeout: -1}),
	} {
		_, err := wordpress.Bootstrap(siteURL).WithAuth(credentials).Build()
		wantError(t, err, want)
		wantHidden(t, err, "hunter22")

		req := me.With(rest.As(credentials))
		wantError(t, call(t.Context(), build(t, scripted(t).bootstrap(nil)), *req), want)
	}
}

func TestUnusableLoginResultsAreNotSent(t *testing.T) {
	for want, credentials := range map[string]rest.Credentials{
		"token is empty":     fixedToken(" "),
		"token holds a line": fixedToken("hunter22\nX-More: 1"),
		"no header":          fixedSession(nil),
		"name is not valid":  fixedSession(http.Header{"Key: hunter22": {"x"}}),
		"Key header holds":   fixedSession(http.Header{"Key": {"hunter22\nmore"}}),
	} {
		err := call(t.Context(), build(t, scripted(t).bootstrap(credentials)), me)
		wantError(t, err, want)
		wantHidden(t, err, "hunter22")
	}
}

func wantHidden(t *testing.T, value any, secrets ...string) {
	t.Helper()
	var shown bytes.Buffer
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q"} {
		fmt.Fprintf(&shown, verb, value)
	}
	slog.New(slog.NewTextHandler(&shown, nil)).Info("", "value", value)
	slog.New(slog.NewJSONHandler(&shown, nil)).Info("", "value", value)
	expect.NoError(t, json.NewEncoder(&shown).Encode(value))
	for _, secret := range secrets {
		if strings.Contains(shown.String(), secret) {
			t.Errorf("%q shows in %s", secret, &shown)
		}
	}
}

func TestSecretsNeverPrint(t *testing.T) {
	const secret = "hunter22"
	site := always(jsonReply(200, `{"token":"issued-token","data":{"login":{"authToken":"issued-token"}}}`))
	approval := expect.Must(auth.Authorization{State: "s"}.Finish(url.Values{"state": {"s"}, "user_login": {"ann"}, "password": {secret}}))(t)
	for _, value := range []any{
		auth.AppPassword("ann", secret), auth.Bearer(secret), auth.JWT("ann", secret), auth.GraphQLJWT("ann", secret),
		auth.GraphQLRefreshToken(secret), auth.Cookie("ann", secret), fixedToken(secret), fixedSession(http.Header{"Key": {secret}}),
		approval, *approval,
	} {
		if credentials, ok := value.(rest.Credentials); ok {
			_ = call(t.Context(), build(t, site.bootstrap(credentials)), me) // so that it holds a session or a failure
		}
		for _, holder := range []any{value, struct{ Exported any }{value}, struct{ unexported any }{value}} {
			wantHidden(t, holder, secret, "issued-token", base64.StdEncoding.EncodeToString([]byte("ann:"+secret)))
		}
	}
	wantHidden(t, auth.Session{Header: http.Header{"Key": {secret}}}, secret)
}

func TestLoginErrorsDoNotRepeatThePassword(t *testing.T) {
	const secret = "hunter22"
	for _, c := range []struct {
		credentials rest.Credentials
		answer      reply
	}{
		{auth.JWT("ann", secret), jsonReply(403, `{"code":"no","message":"Not hunter22.","data":{"params":{"password":"hunter22"}}}`)},
		{auth.GraphQLJWT("ann", secret), jsonReply(200, `{"errors":[{"message":"Not hunter22.","path":["login"]}]}`)},
		{auth.Cookie("ann", secret), page(200, `<div id="login_error">Not hunter22.</div>`)},
	} {
		err := call(t.Context(), build(t, always(c.answer).bootstrap(c.credentials)), me)
		wantError(t, err, "Not [redacted].")
		wantHidden(t, err, secret)
		if failure, ok := errors.AsType[*rest.Error](err); ok {
			expect.Equal(t, "body kept with the error", string(failure.Response.Body), "")
		}
	}
}
