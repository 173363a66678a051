package graphql

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
)

// persisted runs a query by its hash, registers it if need be, and sends it plainly when neither works.
//
// The hash only ever goes alone by GET. Any visitor can store any document under it, and
// by POST a stored mutation would run with this client's credentials.
func (c *call) persisted(ctx context.Context, msg message) (*answer, error) {
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(msg.Query)))
	if !c.site.mayStore(hash) || !survivesStorage(msg.Query) {
		return c.getOrPost(ctx, msg)
	}
	registration := msg
	registration.Extensions = fmt.Appendf(nil, `{"persistedQuery":{"version":1,"sha256Hash":%q}}`, hash)
	lookup := registration
	lookup.Query = ""

	got, err := c.get(ctx, lookup)
	if errors.Is(err, errURLTooLong) {
		return c.post(ctx, msg)
	}
	if err == nil && got.isUnknownHash() {
		if got, err = c.post(ctx, registration); err == nil && got.isSyntaxError() {
			return got, nil
		}
	}
	switch {
	case err != nil:
		return nil, err
	case got.says(noPersistedQueries):
		c.site.noPersisted.Store(true)
	case got.isUnknownHash(), got.says(notAQuery),
		got.data == nil && got.resp.StatusCode == http.StatusInternalServerError:
		c.site.cannotStore(hash)
	default:
		return got, nil
	}
	return c.getOrPost(ctx, msg)
}

// isUnknownHash goes by the shape of the refusal too, since Smart Cache's message can be translated.
// Any other refusal of that shape costs two more requests, and then comes again for the plain query.
func (a *answer) isUnknownHash() bool {
	return a.says("PersistedQueryNotFound") ||
		a.resp.StatusCode == http.StatusOK && a.failedWhole() && !a.says(noPersistedQueries) && !a.says(notAQuery)
}

// Refusals of graphql-php, which is never translated.
const (
	noPersistedQueries = "Persisted queries are not supported"
	notAQuery          = "GET supports only query"
)
