package posts

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/internal/kept"
	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

// ConflictError reports that a post changed after it was read. It matches [rest.ErrConflict].
type ConflictError struct {
	Route string
	ID    int64
	// Fields are the JSON names of the fields that differ, sorted.
	Fields []string
}

func (e *ConflictError) Error() string {
	fields := cmp.Or(strings.Join(e.Fields, ", "), "again and again, in data that the API does not show")
	return fmt.Sprintf("wordpress: %s/%d changed after it was read (%s), so it was not updated", e.Route, e.ID, fields)
}

// Unwrap returns [rest.ErrConflict].
func (e *ConflictError) Unwrap() error { return rest.ErrConflict }

// UpdateIfUnchanged is [Service.Update] for the post that read is a copy of. If the post has changed
// since, it writes nothing and returns a [*ConflictError]. Leave read as it came, and repeat here
// any option that shaped it, such as [rest.Fields].
//
// To write the title, content or excerpt, read must hold their raw text: read with [rest.Edit], or use
// the result of a write. [Service.Edit] does the reading for you.
//
// On a site with the companion plugin, no other REST write can come between the comparison and the write.
// Elsewhere only those through the same client wait their turn, and an edit that lands in that gap is
// overwritten. To keep the gap short, the write is then not retried unless opts say so.
func (s *Service[T]) UpdateIfUnchanged(ctx context.Context, read *T, in Input, opts ...rest.Option) (*T, error) {
	return updateIfUnchanged(ctx, s, read, "", in, opts)
}

// updateIfUnchanged need not read the post again if it has the tag that the companion plugin gave read.
func updateIfUnchanged[Read, T any](ctx context.Context, s *Service[T], read *Read, tag string, in Input, opts []rest.Option) (*T, error) {
	before, err := snapshotOf(read)
	if err != nil {
		return nil, err
	}
	id, err := before.comparableID()
	if err != nil {
		return nil, fmt.Errorf("wordpress: cannot tell whether a post of %s has changed: %w", s.Route(), err)
	}
	asked := phpform.Names(new(rest.Request).With(opts...).Query, "_fields")
	if field := before.unread(in, asked); field != "" {
		return nil, fmt.Errorf("wordpress: %s was read without its raw %s, so writing that could erase it; read it with rest.Edit(), or use Edit", s.itemRoute(id), field)
	}
	sameContext := rest.Param("context", string(rest.ContextView))
	if before.inEditContext() {
		sameContext = rest.Edit()
	}
	ctx = sitepin.Hold(ctx)
	leave, err := s.awaitTurn(ctx, id, comparing)
	if err != nil {
		return nil, err
	}
	defer leave()
	blank, _ := snapshotOf(new(Read)) // without one, every member is asked for
	sameFields := service.RequireFields(opts, before.beyond(asked, blank)...)
	reread := append(slices.Clip(sameFields), sameContext, rest.Param("_embed"), rest.NoCache())
	for tries := 1; ; tries++ {
		var changed []string
		if tries > 1 || tag == "" {
			if changed, tag, err = changesTo[Read](ctx, s.client, s.Route(), id, before, in, reread); err != nil {
				return nil, err
			}
		}
		post, again, err := s.updateIfTagged(ctx, id, in, tag, changed, opts)
		if !again || tries == maxEdits {
			return post, err
		}
	}
}

// changesTo reads a post again, and names the fields that differ from before. tag is empty without the companion plugin.
func changesTo[Read any](ctx context.Context, client rest.Doer, route string, id int64, before snapshot, in Input, opts []rest.Option) (changed []string, tag string, err error) {
	var resp *rest.Response
	current, err := Of[Read](service.KeepingReply(client, &resp), route).Get(ctx, id, opts...)
	if err != nil {
		return nil, "", err
	}
	now, err := snapshotOf(current)
	return differences(before.stored(in), now.stored(in)), reply.PostTag(resp.Header), err
}

// updateIfTagged writes a post that has just been compared. again reports that nothing was written and that
// the comparison is void: the post has changed in some way since, or the plugin has been switched off.
func (s *Service[T]) updateIfTagged(ctx context.Context, id int64, in Input, tag string, changed []string, opts []rest.Option) (post *T, again bool, err error) {
	_, keyed := service.KeyOf(opts)
	conflict := &ConflictError{Route: s.Route(), ID: id, Fields: changed}
	switch {
	case len(changed) > 0 && !keyed:
		return nil, false, conflict
	case len(changed) > 0:
		tag = reply.NoPostTag // the change may be this very write's, and then the plugin has its reply
	case tag == "":
		opts = append([]rest.Option{rest.Retry(retry.None())}, opts...)
	}
	post, err = s.items.Update(ctx, id, in, append(slices.Clip(opts), rest.Value(reply.TagKey{}, tag))...)
	switch {
	case errors.Is(err, rest.ErrOutcomeUnknown):
		return post, false, err
	case service.HasCode(err, reply.CodePostChanged):
		return nil, len(changed) == 0, conflict
	}
	return post, !keyed && errors.Is(err, rest.ErrNoCompanion), err
}

// A snapshot is a post of any Go type as JSON members.
type snapshot map[string]any

func snapshotOf(post any) (snapshot, error) {
	tree, err := jsonTree(post)
	if err != nil {
		return nil, fmt.Errorf("wordpress: cannot compare a %T: %w", post, err)
	}
	members, _ := tree.(map[string]any) // anything else has no id
	lowered := make(snapshot, len(members))
	for name, value := range members {
		lowered[strings.ToLower(name)] = value // an untagged field keeps its Go name
	}
	return lowered, nil
}

var textFields = [...]string{"title", "content", "excerpt", "guid"}

func (s snapshot) part(field, name string) any {
	parts, _ := s[field].(map[string]any)
	for key, value := range parts {
		if strings.EqualFold(key, name) && value != "" {
			return value
		}
	}
	return nil
}

func (s snapshot) inEditContext() bool {
	if s.part("guid", "rendered") != nil {
		return s.part("guid", "raw") != nil // reusable blocks have raw text in any context
	}
	return slices.ContainsFunc(textFields[:], func(field string) bool { return s.part(field, "raw") != nil })
}

// unread names a text that in writes and whose raw form the copy cannot hold, or "".
func (s snapshot) unread(in Input, asked []string) string {
	written := kept.InputOf(in)
	for _, field := range textFields {
		// A copy that is empty there may be right, if it was read whole in the edit context.
		isAsked := len(asked) == 0 || slices.Contains(asked, field) || slices.Contains(asked, field+".raw")
		if written[field] != nil && s.part(field, "raw") == nil && (!s.inEditContext() || !isAsked) {
			return field
		}
	}
	return ""
}

// beyond names the members that the copy holds although they were not asked for, as the result of a write holds what was written.
func (s snapshot) beyond(asked []string, blank snapshot) []string {
	extra, _ := s["_extra"].(map[string]any)
	return slices.DeleteFunc(append(differences(s, blank), slices.Sorted(maps.Keys(extra))...), func(name string) bool {
		return strings.HasPrefix(name, "_") || slices.ContainsFunc(asked, func(field string) bool { return strings.HasPrefix(field+".", name+".") })
	})
}

func (s snapshot) comparableID() (int64, error) {
	number, _ := s["id"].(json.Number)
	id, _ := number.Int64()
	switch {
	case id <= 0:
		return 0, errors.New("the copy that was read has no id")
	case s["modified_gmt"] == nil && s["modified"] == nil && s.part("content", "raw") == nil && s.part("content", "rendered") == nil:
		return 0, errors.New("the copy that was read has neither modified_gmt nor content")
	case s.part("content", "protected") == true && !s.inEditContext():
		return 0, errors.New("a password hides its content; read it with rest.Edit")
	}
	return id, nil
}

// stored returns the members that an edit changes, without those that WordPress and
// plugins work out for each reply. Of unknown members, it keeps lists of ids, as custom
// taxonomies are, and whatever in is about to overwrite.
func (s snapshot) stored(in Input) snapshot {
	members := maps.Clone(s)
	extra, _ := s["_extra"].(map[string]any)
	for name, value := range extra {
		if _, overwritten := in.Extra[name]; overwritten || isIDList(value) {
			members[name] = value
		}
	}
	if s.inEditContext() {
		for _, field := range textFields {
			members[field] = s.part(field, "raw")
		}
	}
	for _, name := range [...]string{"_extra", "_links", "_embedded", "guid", "link", "class_list", "generated_slug", "permalink_template"} {
		delete(members, name)
	}
	return members
}

func isIDList(value any) bool {
	list, _ := value.([]any)
	return len(list) > 0 && !slices.ContainsFunc(list, func(element any) bool {
		_, isNumber := element.(json.Number)
		return !isNumber
	})
}

func differences(before, now snapshot) []string {
	either := maps.Clone(before)
	maps.Copy(either, now)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(either)), func(name string) bool {
		return reflect.DeepEqual(before[name], now[name])
	})
}
