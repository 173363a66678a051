package doctor

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/wordpress/wordpress/rest"
)

const (
	newPassword = "check WP_USER, and make a new application password under Users > Profile"
	passHeader  = `pass the Authorization header on to PHP: under Apache add "CGIPassAuth On" to .htaccess, or save Settings > Permalinks again; ` +
		`under nginx add "fastcgi_param HTTP_AUTHORIZATION $http_authorization;"; and check any proxy or CDN in front`
	enablePasswords = "serve the site over HTTPS (or set WP_ENVIRONMENT_TYPE to local), and allow application passwords in any security plugin"
)

// appPassword is the form of those that WordPress makes, without their spaces.
var appPassword = regexp.MustCompile(`^[A-Za-z0-9]{24}$`)

func (e *exam) checkCredentials(ctx context.Context) Check {
	turnedOff := e.index != nil && e.index.Authentication.ApplicationPasswords == nil
	if e.User == "" {
		check := skipped("none were sent")
		check.Remedy = "to test yours, set WP_USER and WP_APP_PASSWORD, with WP_URL unset or on this origin"
		if turnedOff {
			check.Message, check.Remedy = "none were sent, and the site has application passwords turned off", enablePasswords
		}
		return check
	}
	if e.hasShopKey() {
		return e.checkShopKey(ctx)
	}
	// A page cache may keep the reply, and may leave the library's random parameter out of its key.
	me, err := e.client.Verify(ctx, rest.Fields("id", "username", "roles", unguessable()))
	if e.loggedIn = err == nil; e.loggedIn {
		if me.Username == "" { // without the query, WordPress sends only the public fields
			return passed(fmt.Sprintf("logged in as user %d", me.ID))
		}
		return passed(fmt.Sprintf("logged in as %s (user %d; roles %s)", me.Username, me.ID, me.Roles))
	}
	if errors.Is(err, rest.ErrOtherOrigin) {
		return skipped("they do not follow the redirect to another origin")
	}
	refusal, refused := errors.AsType[*rest.Error](err)
	switch {
	case !refused:
		return problem("unverified", err.Error(), "check the address and the network, and run doctor again")
	case refusal.Code == "incorrect_password":
		return problem("wrong", "the header arrives, but the application password is wrong or revoked", newPassword)
	case refusal.Code == "invalid_username", refusal.Code == "invalid_email":
		return problem("wrong", "the header arrives, but the site has no such user", "set WP_USER to a login name or email address")
	case strings.HasPrefix(refusal.Code, "application_passwords_disabled"), turnedOff && errors.Is(err, rest.ErrUnauthorized):
		return problem("disabled", "application passwords are turned off", enablePasswords)
	case errors.Is(err, rest.ErrUnauthorized):
		return e.explainAnonymity(ctx)
	}
	return problem("unverified", err.Error(), "allow /wp/v2/users/me, and the Authorization header, in the site's firewall or security plugin")
}

// explainAnonymity tells why the caller was taken for a visitor. The REST API answers a wrong password and a
// missing header alike, but XML-RPC takes the same password in the body, where no host strips it.
func (e *exam) explainAnonymity(ctx context.Context) Check {
	wellFormed := appPassword.MatchString(strings.Trim(strings.Join(strings.Fields(e.Password), ""), `"'`))
	if !wellFormed {
		return problem("not_an_application_password",
			"the site took the caller for a visitor, and WP_APP_PASSWORD is not 24 letters and digits as application passwords are; a login password does not work",
			newPassword+"; if that fails too, the host may strip the Authorization header, which doctor can then test")
	}
	verdict := unavailable
	if !e.NoXMLRPC {
		verdict = e.tryXMLRPC(ctx)
	}
	switch verdict {
	case accepted:
		return problem("stripped", "they are right, since XML-RPC accepts them, so the Authorization header seems stripped before WordPress sees it", passHeader)
	case rejected:
		return problem("wrong", "the user or application password seems wrong or revoked: XML-RPC, which needs no header, refuses them too", newPassword)
	}
	return problem("wrong_or_stripped",
		"the site took the caller for a visitor: they are wrong, or the Authorization header is stripped, and without XML-RPC WordPress does not tell which",
		"as an administrator, open Tools > Site Health. If it says that the authorization header is missing, "+passHeader+". Otherwise "+newPassword)
}
