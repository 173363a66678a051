package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

// How the browser flow can end without a password.
var (
	// ErrAppPasswordsOff means that the site, or the user's account, has no application passwords.
	// WordPress offers them only over HTTPS, and security plugins can turn them off.
	ErrAppPasswordsOff = errors.New("wordpress: application passwords are turned off on this site or for this user")
	// ErrRejected means that the user declined.
	ErrRejected = errors.New("wordpress: the user rejected the request for an application password")
	// ErrStateMismatch means that a callback does not belong to the authorization, and may be forged.
	ErrStateMismatch = errors.New("wordpress: the callback's state is not that of this authorization")
)

// App describes the program that asks for an application password.
type App struct {
	// Name is shown to the user, and labels the password on their profile page.
	Name string
	// ID is an optional UUID that is the same for every installation of the program.
	ID string
	// CallbackURL is where the browser goes afterwards, whatever the user decides. Its query is kept.
	// WordPress refuses http, unless the site is a local one or, in newer versions, the host is 127.0.0.1 or [::1].
	CallbackURL string
}

// Authorization is a request for an application password that awaits the user's answer.
// Keep it in that user's session, as JSON if need be, and use it for one callback.
type Authorization struct {
	// URL is where to send the user's browser.
	URL string `json:"url"`
	// Site is the site's address.
	Site string `json:"site"`
	// State is the random value that ties the callback to this request.
	State string `json:"state"`
}

// Authorize begins the flow in which a user grants app an application password in their browser.
// It asks the site, anonymously, where its approval page is.
func Authorize(ctx context.Context, client rest.Doer, app App, opts ...rest.Option) (*Authorization, error) {
	state := rand.Text()
	params, err := app.params(state)
	if err != nil {
		return nil, err
	}
	req := rest.Request{Route: "/", Anonymous: true}
	resp, err := client.Do(ctx, req.With(rest.Fields("authentication")).With(opts...))
	if err != nil {
		return nil, err
	}
	var index struct {
		Authentication struct {
			AppPasswords struct {
				Endpoints struct {
					Authorization string `json:"authorization"`
				} `json:"endpoints"`
			} `json:"application-passwords"`
		} `json:"authentication"`
	}
	if err := resp.Decode(&index); err != nil {
		return nil, err
	}
	address := index.Authentication.AppPasswords.Endpoints.Authorization
	if address == "" {
		return nil, ErrAppPasswordsOff
	}
	page, err := url.Parse(address)
	if err != nil || page.Host == "" || page.Scheme != "https" && page.Scheme != "http" {
		return nil, fmt.Errorf("wordpress: the site's approval page is not a web address: %.100q", address)
	}
	addQuery(page, params)
	return &Authorization{URL: page.String(), Site: reply.NotesOf(resp).Site, State: state}, nil
}

var uuidPattern = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

func (a App) params(state string) (url.Values, error) {
	name, id := trimPasted(a.Name), strings.ToLower(trimPasted(a.ID))
	params := url.Values{"app_name": {name}}
	problem := checkText("app's name", name)
	if id != "" {
		params.Set("app_id", id)
		if !uuidPattern.MatchString(id) {
			problem = errors.Join(problem, fmt.Errorf("wordpress: the app's ID is not a UUID: %q", a.ID))
		}
	}
	callback, err := url.Parse(trimPasted(a.CallbackURL))
	// The approval page appends the password to the address, where a fragment would swallow it.
	if err != nil || callback.Scheme == "" || callback.Host == "" || callback.Fragment != "" {
		return nil, errors.Join(problem, errors.New("wordpress: the app's CallbackURL must have a scheme and a host, and no fragment"))
	}
	for _, taken := range [...]string{"state", "success", "error", "site_url", "user_login", "password"} {
		if callback.Query().Has(taken) {
			problem = errors.Join(problem, fmt.Errorf("wordpress: the app's CallbackURL has the parameter %q, which the flow needs for itself", taken))
		}
	}
	addQuery(callback, url.Values{"state": {state}})
	params.Set("success_url", callback.String())
	return params, problem
}

func addQuery(address *url.URL, params url.Values) {
	if address.RawQuery != "" {
		address.RawQuery += "&"
	}
	address.RawQuery += params.Encode()
}

// Finish reads the query of the request that reached the callback URL.
// That query holds the password, so keep it out of access logs.
func (a Authorization) Finish(callback url.Values) (*Approval, error) {
	if a.State == "" || subtle.ConstantTimeCompare([]byte(callback.Get("state")), []byte(a.State)) != 1 {
		return nil, ErrStateMismatch
	}
	user, password := callback.Get("user_login"), callback.Get("password")
	switch {
	case callback.Get("error") == "disabled":
		return nil, ErrAppPasswordsOff
	case callback.Get("success") == "false":
		return nil, ErrRejected
	}
	if err := errors.Join(checkText("callback's user_login", user), checkText("callback's password", password)); err != nil {
		return nil, err
	}
	return &Approval{Site: a.Site, User: user, password: func() string { return password }}, nil
}

// Approval is an application password that a user has granted.
// Printing or marshalling it leaves the password out: store [Approval.Password] yourself.
type Approval struct {
	// Site is the address that the authorization began with. The callback's own site_url
	// is not used: it names WordPress's folder, which need not be the site's address.
	Site string
	// User is the login name.
	User string

	password func() string
}

// Password returns the application password. WordPress will not show it again.
func (a *Approval) Password() string {
	if a.password == nil {
		return ""
	}
	return a.password()
}

// Credentials returns [AppPassword] for the approval.
func (a *Approval) Credentials() rest.Credentials { return AppPassword(a.User, a.Password()) }
