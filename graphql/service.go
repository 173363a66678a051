package graphql

import (
	"context"
	"strings"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

// Service runs GraphQL operations. It is safe for concurrent use.
type Service struct {
	client rest.Doer
	facts  service.PerSite[siteFacts]
}

// New returns a service with the client's [Options], or the defaults if it has none.
func New(client rest.Doer) *Service { return &Service{client: client} }

// Query runs document and decodes the reply's data into the pointer out, unless out is nil.
// The variables are nil, a map or a struct.
//
// A reply with errors gives a [*Error], and whatever data came with them is in out.
// A document whose operation is a mutation is treated as by [Service.Mutate].
//
// https://www.wpgraphql.com/docs/intro-to-graphql
func (s *Service) Query(ctx context.Context, document string, variables, out any, opts ...rest.Option) error {
	return s.run(ctx, Op{Document: document, Variables: variables, Out: out}, opts)
}

// Mutate is [Service.Query] for a write: it goes by POST and invalidates the client's cache.
// If it may have run without saying so, the error matches [rest.ErrOutcomeUnknown]. No retry
// policy then sends it again.
//
// https://www.wpgraphql.com/docs/wpgraphql-mutations
func (s *Service) Mutate(ctx context.Context, document string, variables, out any, opts ...rest.Option) error {
	return s.run(ctx, Op{Document: document, Mutation: true, Variables: variables, Out: out}, opts)
}

// QuerySaved is [Service.Query] for a document that the WPGraphQL Smart Cache plugin holds under
// id, an alias or a hash. The client cannot see that document, so use [Service.MutateSaved] if it writes.
func (s *Service) QuerySaved(ctx context.Context, id string, variables, out any, opts ...rest.Option) error {
	return s.run(ctx, Op{ID: id, Variables: variables, Out: out}, opts)
}

// MutateSaved is [Service.Mutate] for a saved document.
func (s *Service) MutateSaved(ctx context.Context, id string, variables, out any, opts ...rest.Option) error {
	return s.run(ctx, Op{ID: id, Mutation: true, Variables: variables, Out: out}, opts)
}

func (s *Service) run(ctx context.Context, op Op, opts []rest.Option) error {
	c, err := s.begin(opts)
	if err != nil {
		return err
	}
	got, err := c.run(sitepin.Hold(ctx), op)
	if err != nil {
		return err
	}
	return got.deliver(op.Out, c.extensions)
}

// A call is one use of the service, with the settings that held when it began.
type call struct {
	client     rest.Doer
	options    Options
	site       *siteFacts
	template   *rest.Request // the caller's options, applied
	mode       mode
	name       string
	extensions any
}

func (s *Service) begin(opts []rest.Option) (*call, error) {
	c := &call{client: s.client, site: s.facts.For(s.client), template: new(rest.Request).With(opts...)}
	if client, ok := s.client.(interface{ GraphQLOptions() Options }); ok {
		c.options = client.GraphQLOptions()
	}
	if err := c.options.Validate(); err != nil {
		return nil, prefixed(err)
	}
	c.options.Endpoint = strings.TrimSpace(c.options.Endpoint)
	var chosen bool
	if c.mode, chosen = c.template.Value(modeKey{}).(mode); !chosen {
		c.mode = c.options.mode()
	}
	c.name, _ = c.template.Value(nameKey{}).(string)
	c.extensions = c.template.Value(extensionsKey{})
	if err := checkPointer("the argument of Extensions", c.extensions); err != nil {
		return nil, prefixed(err)
	}
	return c, nil
}

// run sends op the way that the call asks for. The error is nil for any GraphQL reply.
func (c *call) run(ctx context.Context, op Op) (*answer, error) {
	if op.Name == "" {
		op.Name = c.name
	}
	msg, err := op.message()
	switch {
	case err != nil:
		return nil, prefixed(err)
	case msg.write || c.mode == byPOST:
		return c.post(ctx, msg)
	case c.mode == byHash && msg.Query != "":
		return c.persisted(ctx, msg)
	}
	return c.getOrPost(ctx, msg)
}
