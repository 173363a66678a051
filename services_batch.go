package wordpress

import (
	"github.com/wordpress/wordpress/abilities"
	"github.com/wordpress/wordpress/batch"
)

type batchServices struct {
	// Abilities lists and runs the actions that WordPress 6.9 and later offers.
	Abilities *abilities.Service
	// Batch sends many writes in few requests, and imports items without duplicating them.
	Batch *batch.Service
}

func (s *batchServices) bind(c *WordpressClient) {
	s.Abilities, s.Batch = abilities.New(c), batch.New(c)
}
