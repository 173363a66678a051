package pipeline

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

// Companion is what a client has learned of the companion plugin on its site. The zero value knows nothing.
type Companion struct {
	// Reached reports that a write on [Terms] got past the site's firewall, and Discreet that it did so only without its header.
	Reached, Discreet atomic.Bool

	seen   atomic.Bool
	failed atomic.Pointer[time.Time]
	table  atomic.Pointer[string]
}

// companionRest is how long a plugin that failed is left alone, although cached or broken sites go on announcing it.
const companionRest = time.Minute

// Notice learns from any reply of the site.
func (c *Companion) Notice(header http.Header) {
	if !c.seen.Load() && reply.HasCompanion(header) {
		c.seen.Store(true)
	}
	if table := reply.KeyTable(header); table != "" {
		c.table.Store(new(table))
	}
}

// Fail notes that the plugin is gone, broken or out of reach.
func (c *Companion) Fail() {
	c.seen.Store(false)
	c.failed.Store(new(time.Now()))
}

func (c *Companion) works() bool {
	failed := c.failed.Load()
	return c.seen.Load() && (failed == nil || time.Since(*failed) >= companionRest)
}

// Terms are what a write asks of the plugin. They last for all its tries, across redirects and a new login.
type Terms struct {
	Method string
	// Key is a digest, and Tag the post's. Either may be empty.
	Key, Tag string
	// Table names the plugin's table of keys from before the first try, or is empty. A Repeat states it,
	// so that a table made since does not take the write for a new one.
	Table  string
	Repeat bool
	// Required reports that the write must not run without its Key. Any other key is the client's own idea, and can be given up.
	Required bool
	// Discreet leaves out the header that repeats the terms.
	Discreet bool
}

// String is the method that the write is sent under. WordPress alone has no route for it.
func (t *Terms) String() string {
	parts := []string{"WPGO", t.Method, t.Key, t.Tag}
	if t.Repeat && t.Table != "" {
		parts = append(parts, t.Table)
	}
	return strings.Join(parts, ".")
}

// Stage gives a write its terms.
func (c *Companion) Stage(next Handler) Handler {
	return func(ctx context.Context, call Call) (got Reply, err error) {
		if !call.Request.IsWrite() {
			return next(ctx, call)
		}
		if call.Terms, err = c.termsOf(call); err != nil {
			return got, err
		}
		if once, _ := call.Request.Value(reply.OnceKey{}).(*reply.Once); once != nil && once.NeedsKey && call.Terms == nil {
			call.Request.RetryPolicy = retry.None() // the stage above has just made this copy
		}
		return next(ctx, call)
	}
}

var writeMethods = []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

// termsOf returns nil for a write that goes as it is.
func (c *Companion) termsOf(call Call) (*Terms, error) {
	req := call.Request
	t := &Terms{Method: req.Method, Discreet: c.Discreet.Load()}
	if !req.Query.Has(MethodParam) {
		t.Method = strings.ToUpper(cmp.Or(req.Header.Get("X-Http-Method-Override"), req.Method))
	}
	t.Tag, _ = req.Value(reply.TagKey{}).(string)
	t.Table, _ = req.Value(reply.TableKey{}).(string)
	if t.Repeat = t.Table != ""; !t.Repeat {
		t.Table = *cmp.Or(c.table.Load(), new(string))
	}
	key, own := req.Value(reply.KeyKey{}).(string)
	once, typed := req.Value(reply.OnceKey{}).(*reply.Once)
	t.Required = own || typed && once.HoldsKeys
	servable := req.URL == "" && slices.Contains(writeMethods, t.Method)
	// What a firewall blocks is sent again in other ways. Had it blocked only the reply, a condition alone would fail, and Edit would start over.
	mayRepeat := mayRetry(req.RetryPolicy) || t.Tag != ""
	switch {
	case own && strings.TrimSpace(key) == "":
		return nil, errors.New("the idempotency key is empty")
	case !servable && t.Required:
		return nil, fmt.Errorf("%w: a key works only on a POST, PUT, PATCH or DELETE to a Route", rest.ErrNoCompanion)
	case own:
		t.Key = reply.KeyDigest(key)
	case t.Required, servable && typed && c.works() && mayRepeat && call.HasCredentials() && req.Header.Get("Idempotency-Key") == "":
		var random [16]byte // the plugin keeps so short a key only for a day
		_, _ = rand.Read(random[:])
		t.Key = hex.EncodeToString(random[:])
	case t.Tag == "":
		return nil, nil
	}
	return t, nil
}

func mayRetry(p *retry.Policy) bool { return p != nil && (p.MaxAttempts != 1 || p.Strategy != nil) }
