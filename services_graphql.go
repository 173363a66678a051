package wordpress

import "github.com/wordpress/wordpress/graphql"

type graphQLServices struct {
	// GraphQL runs queries and mutations on a site that has the WPGraphQL plugin.
	GraphQL *graphql.Service
}

func (s *graphQLServices) bind(c *WordpressClient) { s.GraphQL = graphql.New(graphQLClient{c}) }

// graphQLClient shows package graphql the client's current options.
type graphQLClient struct{ *WordpressClient }

func (c graphQLClient) GraphQLOptions() graphql.Options {
	return c.config.Load().settings.graphQL.options
}

// WithGraphQLOptions sets the GraphQL endpoint, how queries travel by default, and the batch size.
// The endpoint belongs to the site: a client that moves to another drops it, unless it is set again.
func (b *Bootstrapper) WithGraphQLOptions(opts graphql.Options) *Bootstrapper {
	b.settings.graphQL = graphQLSettings{options: opts, justSet: true}
	return b
}

// WithoutGraphQLOptions undoes [Bootstrapper.WithGraphQLOptions]: the endpoint is looked for and queries go by POST.
func (b *Bootstrapper) WithoutGraphQLOptions() *Bootstrapper {
	return b.WithGraphQLOptions(graphql.Options{})
}

type graphQLSettings struct {
	options graphql.Options
	justSet bool
}

func (s *graphQLSettings) validate() error { return s.options.Validate() }

// leaveSite drops what belongs to the old address, unless it was set since the last settle.
func (s *graphQLSettings) leaveSite() {
	if !s.justSet {
		s.options.Endpoint = ""
	}
}

// settle marks the settings as those of a built client.
func (s *graphQLSettings) settle() { s.justSet = false }
