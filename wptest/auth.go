package wptest

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/wordpress/wordpress/wptest/internal/php"
	"github.com/wordpress/wordpress/wptest/internal/schema"
)

const (
	tokenRoute    = "/jwt-auth/v1/token"
	tokenLifetime = 7 * 24 * time.Hour
	signingKey    = "wptest" // tokens of a test site protect nothing
)

// ExpireTokens makes the site refuse every token it has issued so far, whatever their exp claim says.
func (s *Server) ExpireTokens() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.expiredSerial = s.tokenSerial
}

// RevokeAppPassword withdraws a user's application password. As in WordPress, requests that still
// carry it are not refused: they run anonymously.
func (s *Server) RevokeAppPassword(username string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	old := s.userByLogin(username)
	if old == nil {
		s.misuse("there is no user %q", username)
	}
	u := *old
	u.AppPassword = ""
	s.users[u.ID] = &u
}

func (u *user) hasAppPassword(password string) bool {
	return u.AppPassword != "" && strings.ReplaceAll(password, " ", "") == strings.ReplaceAll(u.AppPassword, " ", "")
}

// authenticate sets c.user. Only a bad token or nonce is an error; bad Basic credentials are anonymous.
func (c *call) authenticate() *reply {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if token, ok := strings.CutPrefix(c.header.Get("Authorization"), "Bearer "); ok {
		if c.user = c.bearer(token); c.user == nil {
			return fail(http.StatusForbidden, "jwt_auth_invalid_token", "Expired token")
		}
	}
	if login, password, ok := (&http.Request{Header: c.header}).BasicAuth(); ok {
		if u := c.userByLogin(login); u != nil && u.hasAppPassword(password) {
			c.user = u
		}
	}
	if c.user == nil && (c.header.Get("X-WP-Nonce") != "" || c.query["_wpnonce"] != nil) {
		return fail(http.StatusForbidden, "rest_cookie_invalid_nonce", "The nonce is not valid.")
	}
	return nil
}

type claims struct {
	Issuer    string `json:"iss"`
	IssuedAt  int64  `json:"iat"`
	NotBefore int64  `json:"nbf"`
	Expires   int64  `json:"exp"`
	Serial    int64  `json:"jti,string"`
	Data      struct {
		User struct {
			ID int64 `json:"id,string"`
		} `json:"user"`
	} `json:"data"`
}

func signToken(payload []byte) string {
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(`{"typ":"JWT","alg":"HS256"}`)) + "." + encode(payload)
	mac := hmac.New(sha256.New, []byte(signingKey))
	mac.Write([]byte(signed))
	return signed + "." + encode(mac.Sum(nil))
}

// bearer returns the user of a good token, or nil.
func (s *Server) bearer(token string) *user {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return nil
	}
	var got claims
	payload, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil || signToken(payload) != token || json.Unmarshal(payload, &got) != nil ||
		got.Issuer != s.URL || got.Serial <= s.expiredSerial || got.Expires <= s.now().Unix() {
		return nil
	}
	return s.users[got.Data.User.ID]
}

// routeTokens adds the routes of the plugin JWT Authentication for WP REST API.
func (s *Server) routeTokens() {
	s.addRoute(route{namespace: "jwt-auth/v1", pattern: tokenRoute, endpoints: []*endpoint{
		{methods: creating, args: args{"username": schema.String, "password": schema.String}, handle: (*call).issueToken},
	}})
	s.addRoute(route{namespace: "jwt-auth/v1", pattern: tokenRoute + "/validate", endpoints: []*endpoint{
		{methods: creating, handle: func(c *call) *reply {
			if !strings.HasPrefix(c.header.Get("Authorization"), "Bearer ") {
				return fail(http.StatusForbidden, "jwt_auth_no_auth_header", "The request has no token.")
			}
			return success(php.Obj("code", "jwt_auth_valid_token", "data", php.Obj("status", http.StatusOK)))
		}},
	}})
}

func (c *call) issueToken() *reply {
	u, password := c.userByLogin(c.str("username")), c.str("password")
	if u == nil {
		return fail(http.StatusForbidden, "[jwt_auth] invalid_username", "There is no such user.")
	}
	if password != u.Password && !u.hasAppPassword(password) {
		return fail(http.StatusForbidden, "[jwt_auth] incorrect_password", "The password is wrong.")
	}
	c.tokenSerial++
	now := c.now()
	issued := claims{Issuer: c.URL, IssuedAt: now.Unix(), NotBefore: now.Unix(), Expires: now.Add(tokenLifetime).Unix(), Serial: c.tokenSerial}
	issued.Data.User.ID = u.ID
	return success(php.Obj("token", signToken(php.Encode(nil, issued)), "user_email", u.Email, "user_nicename", u.slug, "user_display_name", u.Name))
}
