package auth_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/rest"
)

var (
	viewer   = jsonReply(200, `{"data":{"viewer":{"databaseId":2}}}`)
	query    = rest.Request{Method: http.MethodPost, URL: "/graphql", ReadOnly: true, Body: map[string]string{"query": "{viewer{databaseId}}"}}
	mutation = rest.Request{Method: http.MethodPost, URL: "/graphql", Body: map[string]string{"query": "mutation{x}"}}
)

func TestGraphQLJWTRefreshesAndReplaysAQuery(t *testing.T) {
	login, refresh := recorded(t, "wpgraphql-jwt/login"), recorded(t, "wpgraphql-jwt/refresh")
	single := recorded(t, "wpgraphql-jwt/expired-token")
	for _, expired := range []reply{single, jsonReply(200, "["+single.Body+","+single.Body+"]")} {
		site := scripted(t, login, expired, refresh, viewer)
		resp := expect.Must(build(t, site.bootstrap(auth.GraphQLJWT("editor", `p"w`))).Raw(t.Context(), query))(t)
		expect.Equal(t, "reply", string(resp.Body), viewer.Body)

		sent := site.requests()
		for i, want := range []string{"", bearerIn(login), "", bearerIn(refresh)} {
			expect.Equal(t, fmt.Sprint("token of request ", i), sent[i].Authorization, want)
		}
		expect.Equal(t, "endpoint", sent[0].Target, "POST /index.php?graphql")
		expect.Equal(t, "the login has the password", strings.Contains(sent[0].Body, `"p\"w"`), true)
		expect.Equal(t, "tokens in the refresh", tokenPattern.FindAllString(sent[2].Body, -1), tokenPattern.FindAllString(login.Body, -1)[1:])
	}
}

func TestGraphQLJWTRenewsButNeverResendsAMutation(t *testing.T) {
	expired, refresh := recorded(t, "wpgraphql-jwt/expired-token"), recorded(t, "wpgraphql-jwt/refresh")
	for _, stale := range []reply{expired, jsonReply(401, expired.Body)} {
		site := scripted(t, recorded(t, "wpgraphql-jwt/login"), stale, refresh, viewer)
		client := build(t, site.bootstrap(auth.GraphQLJWT("editor", "pw")))
		expect.Equal(t, "attempts", expect.Must(client.Raw(t.Context(), mutation))(t).Attempts, 1)
		expect.NoError(t, call(t.Context(), client, mutation))
		expect.Equal(t, "token of the next call", site.requests()[3].Authorization, bearerIn(refresh))
	}
}

func TestGraphQLJWTLeavesOtherErrorsAlone(t *testing.T) {
	for _, body := range []string{
		`{"errors":[{"message":"Internal server error","path":["a"]}],"data":{"a":null,"b":1}}`,
		`{"errors":[{"message":"Internal server error","path":["a",0,"b"]}],"data":{"a":null}}`,
		`{"errors":[{"message":"Sorry, you may not.","path":["a"]}],"data":{"a":null}}`,
		`{"data":{"title":"Internal server error"}}`,
	} {
		site := scripted(t, recorded(t, "wpgraphql-jwt/login"), jsonReply(200, body), viewer)
		client := build(t, site.bootstrap(auth.GraphQLJWT("editor", "pw")))
		expect.Equal(t, "reply", string(expect.Must(client.Raw(t.Context(), query))(t).Body), body)
		expect.NoError(t, call(t.Context(), client, query))
	}
}

func TestBrokenResolverCausesNoLoginStorm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		login, masked := recorded(t, "wpgraphql-jwt/login"), recorded(t, "wpgraphql-jwt/expired-token")
		logins := 0
		site := &fakeSite{answer: func(e exchange) reply {
			switch {
			case e.Authorization == "":
				logins++
				return login
			case strings.Contains(e.Body, "broken"):
				return masked
			}
			return viewer
		}}
		client := build(t, site.bootstrap(auth.GraphQLJWT("editor", "pw")))
		broken := query
		broken.Body = map[string]string{"query": "{broken}"}
		for range 50 {
			expect.Must(client.Raw(t.Context(), broken))(t)
			expect.Must(client.Raw(t.Context(), query))(t)
		}
		expect.Equal(t, "logins", logins, 3)
	})
}

func TestGraphQLJWTFallsBackToThePasswordWhenTheRefreshTokenIsRevoked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		login := recorded(t, "wpgraphql-jwt/login")
		revoked := jsonReply(401, `{"errors":[{"message":"Revoked.","path":["refreshJwtAuthToken"]}],"data":{"refreshJwtAuthToken":null}}`)
		site := scripted(t, login, viewer, recorded(t, "wpgraphql-jwt/refresh"), viewer, revoked, login, viewer)
		client := build(t, site.bootstrap(auth.GraphQLJWT("editor", "pw")))
		for range 3 {
			expect.NoError(t, call(t.Context(), client, query))
			time.Sleep(4 * time.Minute)
		}
		sent := site.requests()
		expect.Equal(t, "second refresh", sent[4], sent[2])
		expect.Equal(t, "second login", sent[5], sent[0])
	})
}

func TestGraphQLRefreshTokenNeedsNoPassword(t *testing.T) {
	refresh := recorded(t, "wpgraphql-jwt/refresh")
	site := scripted(t, refresh, ok)
	expect.NoError(t, call(t.Context(), build(t, site.bootstrap(auth.GraphQLRefreshToken("eyJ.saved.token\n", auth.Endpoint("/api")))), me))
	sent := site.requests()
	expect.Equal(t, "sent", []string{sent[0].Target, tokenPattern.FindString(sent[0].Body), sent[1].Authorization}, []string{"POST /api", "eyJ.saved.token", bearerIn(refresh)})
}

func TestGraphQLJWTExplainsAFailedLogin(t *testing.T) {
	for want, answer := range map[string]reply{
		"invalid application password": recorded(t, "wpgraphql-jwt/login-wrong-password"),
		"needs the plugin":             jsonReply(200, `{"errors":[{"message":"Cannot query field \"login\" on type \"RootMutation\"."}]}`),
		"WPGraphQL is not active":      page(200, "<!DOCTYPE html><html><body>Home</body></html>"),
		"Internal server error":        recorded(t, "wpgraphql-jwt/expired-token"),
		"holds no token":               viewer,
	} {
		err := call(t.Context(), build(t, scripted(t, answer).bootstrap(auth.GraphQLJWT("editor", "pw"))), query)
		wantError(t, err, want)
		expect.Equal(t, want+" is a refusal", errors.Is(err, rest.ErrUnauthorized), strings.Contains(want, "password"))
	}
}
