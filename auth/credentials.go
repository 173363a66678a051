package auth

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/http/httpguts"

	"github.com/wordpress/wordpress/rest"
)

type grantFunc func(context.Context, rest.Site) (rest.Grant, error)

// credentials keep their secrets inside grant, where reflection cannot reach them.
type credentials struct {
	kind    string
	problem error
	grant   grantFunc
	fixed   bool // grant always gives the same, without a call
	shopKey bool // it is a WooCommerce consumer key
}

func newCredentials(kind string, problem error, grant grantFunc) rest.Credentials {
	return &credentials{kind: kind, problem: problem, grant: grant}
}

func (c *credentials) Grant(ctx context.Context, site rest.Site) (rest.Grant, error) {
	if c.problem != nil {
		return rest.Grant{}, c.problem
	}
	return c.grant(ctx, site)
}

// signsIn reports credentials for a WordPress account. Tokens and custom headers may be for a gateway or a plugin.
func signsIn(given rest.Credentials) bool {
	c, ours := given.(*credentials)
	return ours && c.kind != "Bearer" && c.kind != "TokenFunc" && c.kind != "Custom"
}

// Validate lets Build report credentials that can never work.
func (c *credentials) Validate() error { return c.problem }

// Equal lets Reconfigure tell the same password or token, given again, from a change of user.
func (c *credentials) Equal(other rest.Credentials) bool {
	o, ours := other.(*credentials)
	if !ours || !c.fixed || !o.fixed {
		return c == o
	}
	mine, _ := c.grant(context.Background(), rest.Site{})
	theirs, _ := o.grant(context.Background(), rest.Site{})
	return maps.EqualFunc(mine.Header, theirs.Header, slices.Equal)
}

func (c *credentials) String() string { return "auth." + c.kind + "(redacted)" }

func (c *credentials) GoString() string { return c.String() }

func (c *credentials) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// trimPasted drops the white space and byte order mark that editors and terminals leave around a value.
func trimPasted(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
}

// checkText names what is wrong with text without quoting it.
func checkText(name, text string) error {
	if text == "" {
		return fmt.Errorf("wordpress: the %s is empty", name)
	}
	if strings.ContainsFunc(text, unicode.IsControl) {
		return fmt.Errorf("wordpress: the %s holds a line break or another control character", name)
	}
	return nil
}

func checkHeader(header http.Header) error {
	if len(header) == 0 {
		return errors.New("wordpress: the session has no header to send")
	}
	for name, values := range header {
		if !httpguts.ValidHeaderFieldName(name) {
			return errors.New("wordpress: the session has a header whose name is not valid")
		}
		for _, value := range values {
			if err := checkText("session's "+name+" header", trimPasted(value)); err != nil {
				return err
			}
		}
	}
	return nil
}
