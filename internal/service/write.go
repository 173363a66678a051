package service

import (
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

// Once keeps a write from being sent again after a try that may have run. [rest.Send] does that by itself.
func Once() rest.Option { return rest.Value(reply.OnceKey{}, new(reply.Once)) }
