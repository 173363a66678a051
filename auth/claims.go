package auth

import (
	"encoding/base64"
	"strings"
	"time"

	"github.com/wordpress/wordpress/internal/phpjson"
)

// claims are a JWT's times in Unix seconds, or 0. The signature is the site's to check.
type claims struct {
	IssuedAt float64 `json:"iat"`
	Expires  float64 `json:"exp"`
}

func readClaims(token string) claims {
	var c claims
	if parts := strings.Split(token, "."); len(parts) == 3 {
		if payload, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(parts[1], "=")); err == nil {
			_, _ = phpjson.Unmarshal(payload, &c) // an opaque token has no claims
		}
	}
	return c
}

// farFuture is later than any expiry that is meant as one, and still fits a Duration.
const farFuture = 1 << 33

func (c claims) expiry() time.Time {
	if c.Expires <= 0 || c.Expires > farFuture {
		return time.Time{}
	}
	return time.Unix(int64(c.Expires), 0)
}

// issuedSession holds a token that the site has just issued. Its life is counted
// from now, so that the site's clock need not agree with ours.
func issuedSession(token string, renew LoginFunc) (Session, error) {
	c := readClaims(token)
	expiry := c.expiry()
	if !expiry.IsZero() && c.IssuedAt > 0 && c.IssuedAt < c.Expires {
		expiry = time.Now().Add(time.Duration(c.Expires-c.IssuedAt) * time.Second)
	}
	header, err := bearerHeader(token)
	return Session{Header: header, Expiry: expiry, Renew: renew}, err
}
