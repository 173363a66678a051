package auth_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

func holds(t *testing.T, site *livewp.Site, condition string) bool {
	return site.PHP(t, "echo (int) ("+condition+");") == "1"
}

// expireTokens returns a function that makes the site treat the tokens it has seen so far as badly
// signed, which all the plugins answer as they do an expired one.
func expireTokens(t *testing.T, site *livewp.Site) func() {
	t.Cleanup(func() { site.PHP(t, `delete_option('live_last_token'); delete_option('live_void_tokens');`) })
	site.Plugin(t, `
		if ($token = $_SERVER['HTTP_AUTHORIZATION'] ?? '') {
			update_option('live_last_token', $token);
			if (in_array($token, get_option('live_void_tokens', []), true)) $_SERVER['HTTP_AUTHORIZATION'] = substr($token, 0, -8) . 'AAAAAAAA';
		}
		// Tokens issued in the same second would be alike.
		foreach (['jwt_auth_token_before_sign', 'jwt_auth_payload', 'graphql_jwt_auth_token_before_sign'] as $hook)
			add_filter($hook, fn($claims) => $claims + ['jti' => uniqid()]);`)
	return func() {
		site.PHP(t, `update_option('live_void_tokens', [...get_option('live_void_tokens', []), get_option('live_last_token')]);`)
	}
}

func TestLiveJWT(t *testing.T) {
	for name, site := range map[string]*livewp.Site{
		"main":             livewp.Main(t),
		"subdirectory":     livewp.Variant(t, livewp.Subdirectory),
		"plain permalinks": livewp.Variant(t, livewp.PlainPermalinks),
	} {
		t.Run(name, func(t *testing.T) {
			if !holds(t, site, `class_exists('Jwt_Auth') || class_exists('JWTAuth\Auth')`) {
				t.Skip("the site has no REST JWT plugin")
			}
			client := connect(t, site, auth.JWT, site.Editor.Login, site.Editor.Password)
			if holds(t, site, `method_exists('JWTAuth\Auth', 'is_whitelisted') && !get_option('permalink_structure')`) {
				_, err := client.Verify(t.Context())
				wantError(t, err, "jwt_auth_no_auth_header") // usefulteam 2 blocks its own login route here
				return
			}
			expire := expireTokens(t, site)
			client.wantUser(t, site.Editor.ID, 1)

			expire()
			wantOneDraft(t, site, client.createDraft(t))
			expire()
			var resp *rest.Response
			expect.Must(client.Posts.List(t.Context(), posts.Query{}, rest.Param("status", "draft"), rest.Capture(&resp)))(t)
			expect.Equal(t, "attempts for drafts", resp.Attempts, 2)
			expire()
			wantOneDraft(t, site, func(title string) error {
				item := map[string]any{"path": "/wp/v2/posts", "body": posts.Input{Title: &title}}
				return call(t.Context(), client, rest.Request{Method: http.MethodPost, Route: "/batch/v1", Body: map[string]any{"requests": []any{item}}})
			})
			wantError(t, call(t.Context(), client, rest.Request{Route: "/wp/v2/settings"}), "rest_forbidden")
			expire()
			expect.Must(client.Posts.List(t.Context(), posts.Query{}, rest.Capture(&resp)))(t)
			expect.Equal(t, "attempts for a public read", resp.Attempts, 2)

			if !holds(t, site, `method_exists('JWTAuth\Auth', 'refresh_token')`) {
				client.wantUser(t, site.Editor.ID, 5)
			} else {
				client.wantUser(t, site.Editor.ID, 1)
				wantCookiePerDevice(t, site, client, expire)
			}
			wantRefusedOnce(t, connect(t, site, auth.JWT, site.Editor.Login, "not-the-password"), "incorrect_password")
		})
	}
}

func wantCookiePerDevice(t *testing.T, site *livewp.Site, client *liveClient, expire func()) {
	t.Cleanup(func() {
		site.PHP(t, fmt.Sprintf(`foreach (array_keys(get_user_meta(%[1]d)) as $key) if (str_starts_with($key, 'jwt_auth_')) delete_user_meta(%[1]d, $key);`, site.Editor.ID))
	})
	for i, device := range []string{"other", ""} {
		expire()
		rival := auth.JWT(site.Editor.Login, site.Editor.Password, auth.Device(device))
		expect.NoError(t, call(t.Context(), connect(t, site, auth.JWT, "unused", "unused"), *me.With(rest.As(rival))))
		client.wantUser(t, site.Editor.ID, int64(1+i)) // only a login on the same device voids the cookie
	}
}

func wantViewer(t *testing.T, client *liveClient, id int64) {
	t.Helper()
	var out struct{ Viewer struct{ DatabaseID int64 } }
	expect.NoError(t, client.GraphQL.Query(t.Context(), `{viewer{databaseId}}`, nil, &out))
	expect.Equal(t, "viewer", out.Viewer.DatabaseID, id)
}

func TestLiveGraphQLJWT(t *testing.T) {
	for name, site := range map[string]*livewp.Site{
		"main":             livewp.Main(t),
		"subdirectory":     livewp.Variant(t, livewp.Subdirectory),
		"plain permalinks": livewp.Variant(t, livewp.PlainPermalinks),
	} {
		t.Run(name, func(t *testing.T) {
			if !holds(t, site, `class_exists('WPGraphQL\JWT_Authentication\Auth')`) {
				t.Skip("the site lacks WPGraphQL JWT Authentication")
			}
			t.Cleanup(func() { site.PHP(t, fmt.Sprintf(`delete_user_meta(%d, 'graphql_jwt_auth_secret');`, site.Editor.ID)) })
			expire := expireTokens(t, site)
			client := connect(t, site, auth.GraphQLJWT, site.Editor.Login, site.Editor.Password)
			wantViewer(t, client, site.Editor.ID)
			expire()
			wantViewer(t, client, site.Editor.ID)
			expire()
			client.wantUser(t, site.Editor.ID, 1)

			expire()
			wantOneDraft(t, site, func(title string) error {
				create := func() error {
					return client.GraphQL.Mutate(t.Context(), `mutation($t:String){createPost(input:{title:$t}){post{id}}}`, map[string]any{"t": title}, new(any))
				}
				wantError(t, create(), "Internal server error")
				return create()
			})
			client.wantUser(t, site.Editor.ID, 1)

			var issued struct {
				Viewer struct{ JWTRefreshToken string }
			}
			expect.NoError(t, client.GraphQL.Query(t.Context(), `{viewer{jwtRefreshToken}}`, nil, &issued))
			saved := func(_, token string, _ ...auth.Option) rest.Credentials { return auth.GraphQLRefreshToken(token) }
			wantViewer(t, connect(t, site, saved, "", issued.Viewer.JWTRefreshToken), site.Editor.ID)
			wantRefusedOnce(t, connect(t, site, saved, "", strings.ToLower(issued.Viewer.JWTRefreshToken)), "refresh token")
			wantRefusedOnce(t, connect(t, site, auth.GraphQLJWT, site.Editor.Login, "not-the-password"), "password")
		})
	}
}

func TestLiveCookieWithWPGraphQL(t *testing.T) {
	site := livewp.Main(t)
	if !holds(t, site, `class_exists('WPGraphQL')`) {
		t.Skip("the site lacks WPGraphQL")
	}
	t.Cleanup(func() { endSessions(t, site, site.Editor.ID) })
	client := connect(t, site, auth.Cookie, site.Editor.Login, site.Editor.Password)
	wantViewer(t, client, site.Editor.ID)
	ageNonces(t, site)
	wantViewer(t, client, site.Editor.ID)
	client.wantUser(t, site.Editor.ID, 1)
}
