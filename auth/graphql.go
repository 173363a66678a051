package auth

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/wordpress/wordpress/rest"
)

// GraphQLJWT logs in through the plugin WPGraphQL JWT Authentication. Its token serves REST calls too.
//
// The token is renewed with the refresh token shortly before it expires and when the site refuses it.
// The plugin's refusal looks like any failed resolver, so a query is then sent again, but never a mutation.
// The default [Endpoint] is index.php?graphql, which works with any permalinks.
func GraphQLJWT(user, password string, opts ...Option) rest.Credentials {
	account, problem := newAccount(user, password)
	plugin := newGraphQLPlugin(opts)
	return withSessions("GraphQLJWT", problem, Scheme{Check: checkGraphQLJWT, Login: func(ctx context.Context, site rest.Site) (Session, error) {
		issued, err := plugin.mutate(ctx, site, loginMutation, map[string]string{"username": account.user, "secret": account.password})
		if err != nil {
			return Session{}, err
		}
		return issuedSession(issued.AuthToken, plugin.refresher(issued.RefreshToken))
	}})
}

// GraphQLRefreshToken is [GraphQLJWT] for a program that holds a refresh token instead of the password.
func GraphQLRefreshToken(token string, opts ...Option) rest.Credentials {
	token = bareToken(token)
	return withSessions("GraphQLRefreshToken", checkText("refresh token", token), Scheme{
		Check: checkGraphQLJWT,
		Login: func(ctx context.Context, site rest.Site) (Session, error) {
			return newGraphQLPlugin(opts).refresh(ctx, site, token, nil)
		},
	})
}

const (
	loginMutation   = `mutation Login($username: String!, $secret: String!) { login(input: {username: $username, password: $secret}) { authToken refreshToken } }`
	refreshMutation = `mutation RefreshToken($secret: String!) { refreshJwtAuthToken(input: {jwtRefreshToken: $secret}) { authToken } }`
)

type graphQLPlugin struct{ endpoint string }

func newGraphQLPlugin(opts []Option) graphQLPlugin {
	return graphQLPlugin{combine(opts, "index.php?graphql").endpoint}
}

func (p graphQLPlugin) refresher(token string) LoginFunc {
	if token == "" {
		return nil
	}
	return func(ctx context.Context, site rest.Site) (Session, error) {
		return p.refresh(ctx, site, token, p.refresher(token))
	}
}

func (p graphQLPlugin) refresh(ctx context.Context, site rest.Site, token string, next LoginFunc) (Session, error) {
	issued, err := p.mutate(ctx, site, refreshMutation, map[string]string{"secret": token})
	if err != nil {
		return Session{}, err
	}
	return issuedSession(issued.AuthToken, next)
}

type graphQLTokens struct {
	AuthToken    string `json:"authToken"`
	RefreshToken string `json:"refreshToken"`
}

func (p graphQLPlugin) mutate(ctx context.Context, site rest.Site, document string, variables map[string]string) (graphQLTokens, error) {
	resp, err := site.Client.Do(ctx, &rest.Request{
		Method: http.MethodPost, URL: p.endpoint, ReadOnly: true,
		Body: map[string]any{"query": document, "variables": variables},
	})
	if err != nil {
		return graphQLTokens{}, err
	}
	var result struct {
		Data struct {
			Login   graphQLTokens `json:"login"`
			Refresh graphQLTokens `json:"refreshJwtAuthToken"`
		} `json:"data"`
		Errors []graphQLError `json:"errors"`
	}
	peek(resp, &result)
	if issued := cmp.Or(result.Data.Login, result.Data.Refresh); issued.AuthToken != "" {
		return issued, nil
	}
	if len(result.Errors) > 0 && resp.StatusCode != http.StatusTooManyRequests {
		return graphQLTokens{}, result.Errors[0].asLoginFailure(variables["secret"])
	}
	err = withoutSecrets(resp.Err(), variables["secret"])
	switch {
	case err == nil:
		err = errors.New("the GraphQL reply holds no token")
	case errors.Is(err, rest.ErrNotWordPress):
		err = fmt.Errorf("WPGraphQL is not active, or needs auth.Endpoint: %w", err)
	}
	return graphQLTokens{}, err
}

// maskedError is all that WPGraphQL says of an exception, the JWT plugin's for a stale token included.
const maskedError = "Internal server error"

type graphQLError struct {
	Message string   `json:"message"`
	Path    []string `json:"path"`
}

func (e graphQLError) asLoginFailure(secret string) error {
	switch message := quote(e.Message, secret); {
	case e.Message == maskedError:
		return errors.New("WPGraphQL says " + message)
	case len(e.Path) == 0:
		return errors.New("WPGraphQL did not run the mutation, which needs the plugin WPGraphQL JWT Authentication: " + message)
	default:
		return refusal("WPGraphQL says " + message)
	}
}

type graphQLResult struct {
	Data   map[string]json.RawMessage `json:"data"`
	Errors []graphQLError             `json:"errors"`
}

// graphQLResults reads a reply to one operation or to a batch. It returns nil for other replies.
func graphQLResults(resp *rest.Response) []graphQLResult {
	results := make([]graphQLResult, 1)
	if !peek(resp, &results[0]) && !peek(resp, &results) {
		return nil
	}
	if !slices.ContainsFunc(results, func(r graphQLResult) bool { return len(r.Errors) > 0 }) {
		return nil
	}
	return results
}

func (r graphQLResult) resolvedAField() bool {
	for name, value := range r.Data {
		if name != "__typename" && len(value) > 0 && string(value) != "null" {
			return true
		}
	}
	return false
}

func (r graphQLResult) maskedAtRoot() bool {
	return slices.ContainsFunc(r.Errors, func(e graphQLError) bool { return e.Message == maskedError && len(e.Path) == 1 })
}

func checkGraphQLJWT(req *rest.Request, resp *rest.Response) rest.GrantVerdict {
	unauthorized := resp.StatusCode == http.StatusUnauthorized
	if req.URL != "" && (unauthorized || bytes.Contains(resp.Body, []byte(maskedError))) {
		if results := graphQLResults(resp); results != nil {
			// A stale token fails every root field. A broken resolver spares the others.
			masked := slices.ContainsFunc(results, graphQLResult.maskedAtRoot) && !slices.ContainsFunc(results, graphQLResult.resolvedAField)
			return verdict(unauthorized || masked, req.IsWrite())
		}
	}
	return CheckStale(req, resp)
}
