package graphql

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"strings"

	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

// All yields each node of a connection once, fetching pages as the loop needs them. An error ends it;
// the nodes that came with a page's errors are yielded first.
//
// When the item behind a cursor is deleted, WPGraphQL silently starts again at the first page. All then
// reads on past the nodes that it has yielded, and gives [ErrCursorLost] only if it can get no further.
//
// https://www.wpgraphql.com/docs/connections
func All[T any](ctx context.Context, s *Service, connection Connection, opts ...rest.Option) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		w, err := s.beginWalk(connection, opts)
		if err == nil {
			err = w.run(sitepin.Hold(ctx), func(resp *rest.Response, n node) (bool, error) {
				item := new(T)
				if err := resp.DecodePart(n.path, n.json, item); err != nil {
					return false, err
				}
				return yield(item, nil), nil
			})
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

type walk struct {
	call     *call
	paging   *paging
	document string
	path     string

	seen       map[string]bool // ids of the nodes yielded
	fruitless  map[string]bool // cursors sent since the last new node
	freshPages int             // pages that had a new node
	stalePages int             // pages of nothing but repeats since the last new node
}

// maxFruitlessPages is how many pages in a row may be empty, as where all their nodes are private.
const maxFruitlessPages = 1000

func (s *Service) beginWalk(connection Connection, opts []rest.Option) (*walk, error) {
	c, err := s.begin(opts)
	if err != nil {
		return nil, err
	}
	paging, err := connection.paging(c.name)
	if err != nil {
		return nil, prefixed(err)
	}
	return &walk{
		call: c, paging: paging, document: connection.Document, path: strings.TrimSpace(connection.Path),
		seen: map[string]bool{}, fruitless: map[string]bool{},
	}, nil
}

func (w *walk) run(ctx context.Context, visit func(*rest.Response, node) (more bool, err error)) error {
	for resuming := w.paging.cursor() != ""; ; resuming = false {
		got, err := w.call.run(ctx, Op{Document: w.document, Variables: w.paging.variables})
		if err != nil {
			return err
		}
		failure := got.deliver(nil, w.call.extensions)
		p, err := readPage(got.data, w.path)
		if err != nil {
			return cmp.Or(failure, prefixed(err))
		}
		if resuming && p.info.HasPreviousPage != nil && !*p.info.HasPreviousPage {
			return w.lost("it went back to the first page")
		}
		for _, n := range w.unseen(p.nodes) {
			if more, err := visit(got.resp, n); !more {
				return err
			}
		}
		if failure != nil || !*p.info.HasNextPage {
			return failure
		}
		if err := w.advance(p.info.EndCursor); err != nil {
			return err
		}
	}
}

// unseen drops the repeats from a page and keeps account of progress.
func (w *walk) unseen(nodes []node) []node {
	var fresh []node
	for _, n := range nodes {
		if !w.seen[n.id] {
			w.seen[n.id] = true
			fresh = append(fresh, n)
		}
	}
	if len(fresh) < len(nodes) {
		// Cached pages would lead back to the dead cursor.
		w.call.template.NoCache = true
	}
	if len(fresh) > 0 {
		w.freshPages, w.stalePages = w.freshPages+1, 0
		clear(w.fruitless)
	} else if len(nodes) > 0 {
		w.stalePages++
	}
	return fresh
}

func (w *walk) advance(cursor string) error {
	switch {
	case cursor == "":
		return w.lost("it announces another page but gives no cursor")
	// The count stops a site whose cursors never repeat, and allows for reading everything twice over.
	case w.fruitless[cursor] || w.stalePages > 2*w.freshPages:
		return w.lost("it keeps sending the same nodes")
	case len(w.fruitless)-w.stalePages >= maxFruitlessPages:
		return w.lost(fmt.Sprintf("it has sent %d empty pages in a row and still announces more", maxFruitlessPages))
	}
	w.fruitless[cursor] = true
	w.paging.moveTo(cursor)
	return nil
}

func (w *walk) lost(how string) error {
	return prefixed(fmt.Errorf("%s: %w: %s", w.path, ErrCursorLost, how))
}
