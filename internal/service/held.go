package service

import (
	"context"
	"slices"

	"github.com/wordpress/wordpress/internal/kept"
	"github.com/wordpress/wordpress/rest"
)

// KeepingReply is [rest.Capture] for a call whose caller may be using that option.
func KeepingReply(client rest.Doer, reply **rest.Response) rest.Doer {
	return rest.DoerFunc(func(ctx context.Context, req *rest.Request) (_ *rest.Response, err error) {
		*reply, err = client.Do(ctx, req)
		return *reply, err
	})
}

// ReadHeld reads an item afresh, as a write would return it if the caller may edit it,
// and reports whether writing in would change nothing.
func ReadHeld[T any](ctx context.Context, client rest.Doer, route string, id int64, in kept.Input, opts []rest.Option) (item *T, held bool, err error) {
	var resp *rest.Response
	opts = append(slices.Clip(RequireFields(opts, append(in.Fields(route), "_links")...)), rest.Edit(), rest.NoCache())
	items := rest.NewCollection[T, struct{}, struct{}](KeepingReply(client, &resp), route)
	item, err = items.Get(ctx, id, opts...)
	if HasCode(err, "rest_forbidden_context") { // an author may add a tag but not edit it, and may use another's file
		item, err = items.Get(ctx, id, append(opts, rest.Param("context"))...)
	}
	if err != nil {
		return nil, false, err
	}
	payload, _ := resp.JSON() // it has just been decoded
	return item, in.IsHeld(route, payload), nil
}
