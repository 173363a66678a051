package publish

import (
	"context"
	"html"
	"path"
	"path/filepath"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/wordpress/wordpress/blocks/markdown"
	"github.com/wordpress/wordpress/posts"
)

// frontMatter is written in the order in which it is filled.
type frontMatter struct{ yaml.Node }

func scalar(value string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
	if strings.ContainsAny(value, "\r\n") { // on lines of its own, a --- in it could end the front matter
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

func (m *frontMatter) add(key string, value *yaml.Node) {
	m.Content = append(m.Content, scalar(key), value)
}

func (m *frontMatter) addUnlessEmpty(key, value string) {
	if value != "" {
		m.add(key, scalar(value))
	}
}

// addText writes markup as text, unless it has tags.
func (m *frontMatter) addText(key, markup string) {
	if plain := html.UnescapeString(markup); !strings.Contains(markup, "<") && plain == strings.TrimSpace(plain) {
		m.add(key, scalar(plain))
	} else {
		m.add(key+asHTML, scalar(markup))
	}
}

func (e *exporter) render(ctx context.Context, post *posts.Post) (string, error) {
	fields := values{}
	for _, name := range []string{fieldTitle, fieldContent, fieldExcerpt, fieldSlug, fieldStatus, fieldPassword, fieldDateGMT, fieldFeatured, fieldParent, fieldFootnotes} {
		fields[name] = ""
	}
	for _, t := range e.taxonomiesOf(e.kind.Slug) {
		fields[t.RESTBase] = ""
	}
	fields = fields.in(post)
	body, err := markdown.FromBlocks(fields[fieldContent])
	if err != nil {
		return "", &skipped{err}
	}

	matter := frontMatter{yaml.Node{Kind: yaml.MappingNode}}
	matter.addText(fieldTitle, fields[fieldTitle])
	matter.add(fieldSlug, scalar(fields[fieldSlug]))
	matter.add(fieldStatus, scalar(fields[fieldStatus]))
	if e.kind.Slug != "post" {
		matter.add(keyType, scalar(e.kind.Slug))
	}
	// Until it is given one, a draft's date is that of its last edit.
	if floats := (post.Status == posts.StatusDraft || post.Status == posts.StatusPending) && post.Date.Equal(post.Modified); floats || post.DateGMT.IsZero() {
		delete(fields, fieldDateGMT)
	} else {
		zone := time.FixedZone("", int(post.Date.In(time.UTC).Sub(post.DateGMT.Time).Round(time.Minute).Seconds()))
		matter.add(fieldDate, &yaml.Node{Kind: yaml.ScalarNode, Value: post.DateGMT.In(zone).Format(time.RFC3339)})
	}
	if parent := e.names[post.Parent]; parent != "" && e.kind.Hierarchical {
		if relative, err := filepath.Rel(path.Dir(e.names[post.ID]), parent); err == nil {
			matter.add(fieldParent, scalar(strings.NewReplacer("%", "%25", "#", "%23", "?", "%3F").Replace(filepath.ToSlash(relative))))
		}
	}
	if err := e.addTerms(ctx, &matter, post); err != nil {
		return "", err
	}
	matter.addUnlessEmpty(keyFeatured, e.images[post.FeaturedMedia])
	if fields[fieldExcerpt] != "" {
		matter.addText(fieldExcerpt, fields[fieldExcerpt])
	}
	matter.addUnlessEmpty(fieldPassword, fields[fieldPassword])
	matter.addUnlessEmpty(fieldFootnotes, fields[fieldFootnotes])
	encoded, err := yaml.Marshal(&matter.Node)
	if err != nil {
		return "", &skipped{err}
	}

	head, tail := "---\n"+string(encoded), "---\n\n"+body
	m := mark{noteSite: hash(e.client.SiteURL()), noteID: formatID(post.ID), noteGUID: hash(post.GUID.Raw), noteText: hash(head + tail)}
	m.record(fields)
	return head + keyExported + ": " + m.String() + "\n" + tail, nil
}

func (e *exporter) addTerms(ctx context.Context, matter *frontMatter, post *posts.Post) error {
	for _, t := range e.taxonomiesOf(e.kind.Slug) {
		names := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for _, id := range termIDs(post, t.RESTBase) {
			if t.paths[id] == "" { // the first, or one that is newer than the list
				t.paths = nil
			}
			if err := t.load(ctx); err != nil {
				return err
			}
			names.Content = append(names.Content, scalar(t.paths[id]))
		}
		if len(names.Content) > 0 {
			matter.add(t.RESTBase, names)
		}
	}
	return nil
}
