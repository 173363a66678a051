package gen

import "strings"

// safeWrites declares the calls that the library's services add to a plain create and update, for the generated input.
func (g *generator) safeWrites(of *base, service, model, input string) {
	source := map[*base]string{postBase: postWritesSource, termBase: termWritesSource}[of]
	if source == "" {
		return
	}
	g.helpers[membersHelper] = true
	g.declare("%s", strings.NewReplacer("$S", service, "$T", model, "$I", input).Replace(source))
}

const postWritesSource = `// Upsert updates the item that has the slug, or else creates it. See [posts.Service.Upsert].
func (s *$S) Upsert(ctx context.Context, slug string, in $I, opts ...rest.Option) (*posts.Upserted[$T], error) {
	return s.Posts().Upsert(ctx, slug, posts.Input{Extra: membersOf(in, in.Extra)}, opts...)
}

// UpdateIfUnchanged updates the item that read is a copy of, unless it has changed since. See [posts.Service.UpdateIfUnchanged].
func (s *$S) UpdateIfUnchanged(ctx context.Context, read *$T, in $I, opts ...rest.Option) (*$T, error) {
	return s.Posts().UpdateIfUnchanged(ctx, read, posts.Input{Extra: membersOf(in, in.Extra)}, opts...)
}

// Edit reads an item, asks change what to write, and writes that. See [posts.Service.Edit].
func (s *$S) Edit(ctx context.Context, id int64, change func(*$T) ($I, error), opts ...rest.Option) (*$T, error) {
	return s.Posts().Edit(ctx, id, func(item *$T) (posts.Input, error) {
		in, err := change(item)
		return posts.Input{Extra: membersOf(in, in.Extra)}, err
	}, opts...)
}
`

const termWritesSource = `// Upsert updates the term that has the slug, or else creates it. See [terms.Service.Upsert].
func (s *$S) Upsert(ctx context.Context, slug string, in $I, opts ...rest.Option) (*terms.Upserted[$T], error) {
	return terms.Of[$T](s.client, s.Route()).Upsert(ctx, slug, terms.Input{Extra: membersOf(in, in.Extra)}, opts...)
}
`

const membersHelper = `// membersOf returns what an input sends, by JSON name.
func membersOf(input any, extra map[string]any) map[string]any {
	members := map[string]any{}
	for field, value := range reflect.ValueOf(input).Fields() {
		if name, sent := strings.CutSuffix(field.Tag.Get("json"), ",omitzero"); sent && !value.IsZero() {
			members[name] = value.Interface()
		}
	}
	maps.Copy(members, extra)
	return members
}
`
