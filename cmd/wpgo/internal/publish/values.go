package publish

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html"

	"github.com/wordpress/wordpress/posts"
)

// values are some of a post's fields as text, by their names in the API. A taxonomy's has the ids of its terms.
type values map[string]string

const (
	fieldTitle      = "title"
	fieldContent    = "content"
	fieldExcerpt    = "excerpt"
	fieldSlug       = "slug"
	fieldStatus     = "status"
	fieldPassword   = "password"
	fieldDate       = "date"
	fieldDateGMT    = "date_gmt"
	fieldFeatured   = "featured_media"
	fieldParent     = "parent"
	fieldFootnotes  = "footnotes"  // in meta
	fieldCategories = "categories" // the one taxonomy that has a default

	wallClock = "2006-01-02T15:04:05"
)

func formatID(id int64) string {
	if id == 0 {
		return ""
	}
	return strconv.FormatInt(id, 10)
}

func parseID(text string) int64 {
	id, _ := strconv.ParseInt(text, 10, 64)
	return id
}

func formatIDs(ids []int64) string {
	return strings.Trim(fmt.Sprint(slices.Compact(slices.Sorted(slices.Values(ids)))), "[]")
}

func termIDs(post *posts.Post, field string) (ids []int64) {
	switch field {
	case fieldCategories:
		return post.Categories
	case "tags":
		return post.Tags
	}
	_ = post.Field(field, &ids) // it has none
	return ids
}

func slugOf(post *posts.Post) string {
	if slug, err := url.PathUnescape(post.Slug); err == nil {
		return slug
	}
	return post.Slug
}

// in returns what post has for the same fields.
func (v values) in(post *posts.Post) values {
	content, _ := unstamp(post.Content.Raw)
	var footnotes string
	_ = post.Meta.Get(fieldFootnotes, &footnotes) // it has none
	all := values{
		fieldTitle: post.Title.Raw, fieldContent: content, fieldExcerpt: post.Excerpt.Raw, fieldSlug: slugOf(post),
		fieldStatus: string(post.Status), fieldPassword: post.Password, fieldFootnotes: footnotes,
		fieldDate: post.Date.Format(wallClock), fieldDateGMT: post.DateGMT.UTC().Format(wallClock),
		fieldFeatured: formatID(post.FeaturedMedia), fieldParent: formatID(post.Parent),
	}
	held := values{}
	for name := range v {
		value, ok := all[name]
		if !ok {
			value = formatIDs(termIDs(post, name))
		}
		held[name] = value
	}
	return held
}

func (v values) input() posts.Input {
	in := posts.Input{Extra: map[string]any{}}
	for name, value := range v {
		switch name {
		case fieldTitle, fieldContent, fieldExcerpt, fieldSlug, fieldStatus, fieldPassword, fieldDate:
			in.Extra[name] = value
		case fieldDateGMT:
			in.Date, _ = time.Parse(wallClock, value)
		case fieldFeatured:
			in.FeaturedMedia = new(parseID(value))
		case fieldParent:
			in.Parent = new(parseID(value))
		case fieldFootnotes:
			in.Meta = map[string]string{name: value}
		default:
			ids := []int64{}
			for id := range strings.FieldsSeq(value) {
				ids = append(ids, parseID(id))
			}
			in.Extra[name] = ids
		}
	}
	return in
}

// anchorCopy repeats a block's id in its comment. Editors before WordPress 7 drop it when they save.
var anchorCopy = regexp.MustCompile(`,?"anchor":"[^"]*"`)

// hash is the same for a value as it is sent and as WordPress usually respells it.
func (v values) hash(name string) string {
	switch value := v[name]; {
	case name == fieldStatus && value == string(posts.StatusFuture): // the date decides, and the clock changes it
		return hash(string(posts.StatusPublish))
	case name == fieldTitle || name == fieldContent || name == fieldExcerpt:
		var plain strings.Builder
		for z := html.NewTokenizer(strings.NewReader(strings.TrimSpace(value))); z.Next() != html.ErrorToken; {
			token := z.Token()
			if token.Type == html.CommentToken {
				token.Data = strings.Replace(anchorCopy.ReplaceAllString(token.Data, ""), " {} ", " ", 1)
			}
			fmt.Fprintf(&plain, "%c%q", token.Type.String()[0], token.Data)
			slices.SortStableFunc(token.Attr, func(a, b html.Attribute) int { return strings.Compare(a.Key, b.Key) })
			for _, a := range token.Attr {
				fmt.Fprintf(&plain, " %q=%q", a.Key, a.Val)
			}
		}
		return hash(plain.String())
	default:
		return hash(value)
	}
}

// isDefault reports whether a field may be as WordPress itself set it.
func (v values) isDefault(name string) bool {
	return v[name] == "" || name == fieldCategories && !strings.Contains(v[name], " ") ||
		name == fieldStatus || name == fieldDate || name == fieldDateGMT || name == fieldSlug
}

// fingerprint takes the slug as the file has it, since v may have the site's spelling.
func (v values) fingerprint(slug string) string {
	m := mark{}
	for name, value := range v {
		if name != fieldParent || value != "" { // that is sent only in the run that moves a page to the top
			m[name] = hash(value)
		}
	}
	m[fieldSlug] = hash(slug)
	return hash(m.String())
}
