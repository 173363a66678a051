package reply

import "github.com/wordpress/wordpress/internal/redact"

// Notes are what a response remembers of its call, to explain errors and to decode as the client was told to.
type Notes struct {
	Site, Method string
	// Route is the request's route, or its URL without the query.
	Route string
	// Authenticated reports that credentials were sent.
	Authenticated bool
	// Write reports that the request may change the site, and Uncertain that some try may have done so without saying so.
	Write, Uncertain bool
	// Strict makes an unreadable field an error.
	Strict bool
	// OnWarning, unless nil, is told of each warning.
	OnWarning func(path, message string)
	// Sent is the request as it left, or nil if the response did not come from the network.
	Sent Sent
	// Hint, unless empty, is the cause of a refusal, found out by other means.
	Hint string
	// Reading spares each stage and service from classifying the body again.
	Reading Reading
}

// Sent tells of a request's credentials. It is an interface so that printing a response cannot reach them.
type Sent interface {
	Authorization() string
	Secrets() redact.Secrets
}

// Carrier gives the struct that embeds it notes, which stay out of its public API.
type Carrier struct{ held Notes }

func (c *Carrier) carried() *Notes { return &c.held }

// NotesOf returns the notes of a *rest.Response.
func NotesOf(resp interface{ carried() *Notes }) *Notes { return resp.carried() }
