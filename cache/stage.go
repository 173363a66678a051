package cache

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

const (
	// keepForETag is how long past its TTL an entry is worth keeping for revalidation.
	keepForETag = time.Hour
	// renewalTimeout ends a renewal in the background, for which no caller's deadline holds.
	renewalTimeout = 2 * time.Minute
)

// Wrap answers GETs from the cache, and invalidates it after each write, whatever the outcome. A nil Stage does neither.
func (c *Stage) Wrap(next pipeline.Handler) pipeline.Handler {
	if c == nil {
		return next
	}
	return func(ctx context.Context, call pipeline.Call) (pipeline.Reply, error) {
		req := call.Request
		if req.IsWrite() {
			defer func() {
				_ = c.Invalidate(ctx, req.Route) // reported through OnError
				if call.Tally.Now().Uncertain {
					c.invalidateLater(call.Life, firstDoubt)
				}
			}()
			return next(ctx, call)
		}
		ttl := req.CacheTTL
		if ttl <= 0 {
			ttl = c.opts.ttlOf(cmp.Or(req.Route, req.URL))
		}
		if ttl == 0 || !pipeline.IsShareable(req) || !c.usable(ctx) {
			return next(ctx, call)
		}
		r := read{Stage: c, next: next, call: call, ttl: ttl, lookup: Lookup{Key: c.keyOf(req), Scopes: c.scopesOf(req)}}
		return r.do(ctx)
	}
}

func (c *Stage) keyOf(req *rest.Request) string {
	b := pipeline.AppendText(pipeline.AppendText(make([]byte, 0, 1024), c.site), c.opts.Partition)
	sum := sha256.Sum256(pipeline.AppendIdentity(b, req))
	return hex.EncodeToString(sum[:])
}

// read is one GET's way through the cache.
type read struct {
	*Stage
	next   pipeline.Handler
	call   pipeline.Call
	ttl    time.Duration
	lookup Lookup
	found  Found // with an Entry only if that is of the current generation
}

func (r *read) do(ctx context.Context) (pipeline.Reply, error) {
	var err error
	if r.found, err = r.get(ctx); err != nil {
		return r.next(ctx, r.call)
	}
	if entry := r.found.Entry; entry != nil {
		switch overdue := r.overdue(entry); {
		case overdue < 0:
			return respond(entry, false), nil
		case overdue < r.opts.StaleWhileRevalidate:
			new(*r).renewInBackground(ctx)
			return respond(entry, true), nil
		}
	}
	r.call.Tally.SetCacheMiss()
	resp, err := r.fetch(ctx)
	if r.found.Entry == nil || r.opts.StaleIfError == 0 || !isOutage(r.call.Request, resp.Response, err) {
		return resp, err
	}
	// A write may have invalidated the entry while the site was being asked.
	ctx = context.WithoutCancel(ctx)
	if r.usable(ctx) {
		if now, _ := r.get(ctx); now.Entry != nil && r.overdue(now.Entry) < r.opts.StaleIfError {
			return respond(now.Entry, r.overdue(now.Entry) >= 0), nil
		}
	}
	return resp, err
}

// overdue is negative while an entry is fresh.
func (r *read) overdue(entry *Entry) time.Duration {
	return max(time.Since(entry.StoredAt), 0) - r.ttl
}

func (r *read) get(ctx context.Context) (Found, error) {
	found, err := r.store.Get(ctx, r.lookup)
	if err == nil && found.Generation == "" {
		err = errors.New("the store gave no generation")
	}
	if err != nil {
		if ctx.Err() == nil {
			_ = r.report("get", err)
		}
		return Found{}, err
	}
	if found.Entry != nil && found.Entry.Generation != found.Generation {
		found.Entry = nil
	}
	return found, nil
}

// fetch asks the site and stores what it says.
func (r *read) fetch(ctx context.Context) (pipeline.Reply, error) {
	r.call.Generation = r.found.Generation
	req, old := r.call.Request, r.found.Entry
	conditional := old != nil && canRevalidate(old.Header) && req.Header.Get("If-None-Match") == ""
	if conditional {
		req = req.With(rest.Header("If-None-Match", old.Header.Get("Etag")))
	}
	resp, err := r.next(ctx, r.call.With(req))
	if err != nil {
		return resp, err
	}
	var entry *Entry
	switch {
	case conditional && resp.StatusCode == http.StatusNotModified:
		entry = r.newEntry(old.StatusCode, old.Header, old.Body)
		confirmed := respond(entry, false)
		confirmed.Shared, confirmed.URL = resp.Shared, resp.URL
		resp.Response = confirmed.Response
	case resp.Borrowed, resp.Private:
	case isStorable(req, resp.Response):
		entry = r.newEntry(resp.StatusCode, redact.Header(resp.Header), bytes.Clone(resp.Body))
	case old != nil && !isOutage(req, resp.Response, nil):
		// The item is gone or hidden now, so a later outage must not bring it back.
		entry = &Entry{StoredAt: time.Now(), KeepFor: time.Second}
	}
	if entry != nil && !resp.Borrowed {
		if err := r.store.Set(ctx, r.lookup.Key, entry); err != nil && ctx.Err() == nil {
			_ = r.report("set", err)
		}
	}
	return resp, nil
}

// canRevalidate leaves out pages of lists: their totals change while the body, and so its ETag, stays the same.
func canRevalidate(header http.Header) bool {
	return header.Get("Etag") != "" && header.Get("X-Wp-Total") == "" && header.Get("X-Wp-Totalpages") == ""
}

func (r *read) newEntry(status int, header http.Header, body []byte) *Entry {
	afterTTL := max(r.opts.StaleWhileRevalidate, r.opts.StaleIfError)
	if canRevalidate(header) {
		afterTTL = max(afterTTL, keepForETag)
	}
	return &Entry{
		StatusCode: status, Header: header, Body: body, StoredAt: time.Now(), Generation: r.found.Generation,
		KeepFor: max(r.ttl+afterTTL, r.ttl, afterTTL), // the sum can overflow
	}
}

func (r *read) renewInBackground(ctx context.Context) {
	if _, underWay := r.renewing.LoadOrStore(r.lookup.Key, nil); underWay {
		return
	}
	ctx, stop := pipeline.WithinLife(context.WithoutCancel(ctx), r.call.Life)
	ctx, cancel := context.WithTimeout(ctx, renewalTimeout)
	r.call.Tally = new(pipeline.Tally)
	go func() {
		defer r.renewing.Delete(r.lookup.Key)
		defer stop()
		defer cancel()
		defer func() {
			// No caller is left to hand a panic to.
			if panicked := recover(); panicked != nil {
				_ = r.report("renew", fmt.Errorf("panic: %v", panicked))
			}
		}()
		_, _ = r.fetch(ctx) // after a failure the next read tries again
	}()
}

func respond(entry *Entry, stale bool) pipeline.Reply {
	header := entry.Header.Clone()
	if header == nil {
		header = http.Header{}
	}
	return pipeline.Reply{Response: &rest.Response{StatusCode: entry.StatusCode, Header: header, Body: bytes.Clone(entry.Body), FromCache: true, Stale: stale}}
}

// isStorable reads the whole body, so that an error, a page or a truncated reply with status 200 is not kept.
func isStorable(req *rest.Request, resp *rest.Response) bool {
	if resp.Diverted || resp.StatusCode != http.StatusOK && resp.StatusCode != http.StatusNonAuthoritativeInfo {
		return false
	}
	kind := pipeline.Classify(resp, reply.Whole).Kind
	usable := kind == reply.Data || kind == reply.Other && !reply.Labelled(resp.Header, "json")
	return usable && (req.Refused == nil || !req.Refused(resp))
}

func isOutage(req *rest.Request, resp *rest.Response, err error) bool {
	if err != nil {
		return errors.Is(err, rest.ErrCircuitOpen) || retry.IsNetworkFailure(err)
	}
	failed := resp.StatusCode >= http.StatusInternalServerError ||
		resp.StatusCode == http.StatusTooManyRequests || resp.StatusCode == http.StatusRequestTimeout
	return failed && (req.Refused == nil || !req.Refused(resp))
}
