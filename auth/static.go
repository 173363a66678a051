package auth

import (
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"strings"

	"github.com/wordpress/wordpress/rest"
)

// AppPassword signs calls with an application password, which a user creates on their profile page.
// user is a login name or an email address. The spaces in the password are optional.
//
// https://developer.wordpress.org/rest-api/using-the-rest-api/authentication/#basic-authentication-with-application-passwords
func AppPassword(user, password string) rest.Credentials {
	user, password = trimPasted(user), trimPasted(password)
	return basic("AppPassword", user, password, errors.Join(checkText("user name", user), checkText("application password", password)))
}

func basic(kind, user, password string, problem error) *credentials {
	if strings.Contains(user, ":") {
		problem = errors.Join(problem, errors.New("wordpress: the user name holds a colon, which Basic authentication cannot send"))
	}
	proof := base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
	c := fixed(kind, http.Header{"Authorization": {"Basic " + proof}}, problem)
	c.shopKey = isShopKey(user, password)
	return c
}

// Bearer signs calls with a token that never changes. A leading "Bearer " is ignored.
func Bearer(token string) rest.Credentials {
	header, problem := bearerHeader(token)
	return fixed("Bearer", header, problem)
}

func fixed(kind string, header http.Header, problem error) *credentials {
	return &credentials{kind: kind, problem: problem, fixed: true, grant: func(context.Context, rest.Site) (rest.Grant, error) {
		return rest.Grant{Header: header}, nil
	}}
}

func bearerHeader(token string) (http.Header, error) {
	token = bareToken(token)
	return http.Header{"Authorization": {"Bearer " + token}}, checkText("token", token)
}

func bareToken(token string) string {
	token = trimPasted(token)
	if scheme, value, _ := strings.Cut(token, " "); strings.EqualFold(scheme, "Bearer") {
		return trimPasted(value)
	}
	return token
}
