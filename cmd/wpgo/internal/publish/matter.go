package publish

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// A setting is one entry of front matter.
type setting struct {
	key   string
	value *yaml.Node
	line  int
}

// Keys of front matter that are not spelled as the API's fields are.
const (
	keyType     = "type"
	keyFeatured = "featured_image"
	keyExported = "exported"
	asHTML      = "_html" // after title or excerpt
)

var textEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func dealias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func (f *file) readMatter(doc *yaml.Node) error {
	if len(doc.Content) == 0 {
		return nil
	}
	entries := doc.Content[0]
	if entries.Kind != yaml.MappingNode {
		return f.mistake(entries.Line, errors.New("front matter is made of lines such as title: Hello"))
	}
	for i := 0; i < len(entries.Content); i += 2 {
		s := setting{strings.ToLower(entries.Content[i].Value), dealias(entries.Content[i+1]), entries.Content[i].Line}
		name := strings.TrimSuffix(strings.ReplaceAll(s.key, "-", "_"), asHTML)
		if earlier := f.lines[name]; earlier > 0 {
			return f.mistake(s.line, fmt.Errorf("line %d has already set %s", earlier, name))
		}
		if f.lines[name] = s.line; s.value.Tag == "!!null" {
			continue
		}
		if err := f.set(s); err != nil {
			return f.mistake(s.line, fmt.Errorf("%s: %w", s.key, err))
		}
	}
	return nil
}

func (f *file) set(s setting) (err error) {
	switch key, value := strings.ReplaceAll(s.key, "-", "_"), strings.TrimSpace(s.value.Value); key {
	case fieldTitle, fieldExcerpt:
		f.values[key] = textEscaper.Replace(value)
	case fieldTitle + asHTML, fieldExcerpt + asHTML:
		f.values[strings.TrimSuffix(key, asHTML)] = value
	case fieldPassword, fieldFootnotes:
		f.values[key] = s.value.Value
	case fieldStatus:
		f.values[key] = strings.ToLower(value)
	case fieldDate:
		err = f.setDate(value)
	case fieldSlug:
		f.slug, f.values[key] = value, value
	case keyType:
		f.typeName = strings.ToLower(value)
	case keyFeatured:
		f.featured = &value
	case fieldParent:
		f.parentName = value
	case keyExported:
		if f.exported = parseMark(value); f.exported == nil {
			err = errors.New("this wpgo did not write it; upgrade wpgo, or remove the line")
		}
	default:
		f.others = append(f.others, s)
		return nil
	}
	if s.value.Kind != yaml.ScalarNode {
		return errors.New("it takes one value; put that in quotes")
	}
	return err
}

var dateForm = regexp.MustCompile(`^(\d{4}-\d\d?-\d\d?)(?:[Tt ] *(\d\d?:\d\d)(:\d\d)?(?:\.\d+)? *([Zz]|UTC|[+-]\d\d:?\d\d)?)?$`)

// setDate reads a time without a zone on the site's clock.
func (f *file) setDate(value string) error {
	if m := dateForm.FindStringSubmatch(value); m != nil {
		field, offset := fieldDateGMT, strings.ReplaceAll(m[4], ":", "")
		if offset == "" {
			field = fieldDate
		}
		if len(offset) != len("+0000") {
			offset = "+0000"
		}
		if when, err := time.Parse("2006-1-2 15:04:05 -0700", m[1]+" "+cmp.Or(m[2], "00:00")+cmp.Or(m[3], ":00")+" "+offset); err == nil {
			f.values[field] = when.UTC().Format(wallClock)
			return nil
		}
	}
	return fmt.Errorf("%q is not like 2026-03-01, 2026-03-01 09:30 or 2026-03-01T09:30:00+01:00", value)
}

// names reads a list, or one line with commas.
func (s setting) names() ([]string, error) {
	var listed []string
	if s.value.Kind == yaml.ScalarNode {
		listed = strings.Split(s.value.Value, ",")
	}
	for _, item := range s.value.Content {
		if item = dealias(item); item.Kind != yaml.ScalarNode || s.value.Kind != yaml.SequenceNode {
			return nil, fmt.Errorf("%s takes a list of names; put one that has a colon in quotes", s.key)
		}
		listed = append(listed, item.Value)
	}
	var names []string
	for _, name := range listed {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names, nil
}
