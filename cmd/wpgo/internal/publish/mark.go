package publish

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/blocks"
)

// A mark remembers a post as it was last published or exported: a hash for each field, and the notes below.
// Publish keeps one in the post, where it arrives with the write that it describes and outlives any checkout.
// Export keeps one in the file.
//
// It is a stored format, hashes included: "wpgo-v1 @k=1a2b 3c4d=5e6f".
type mark map[string]string

const (
	markVersion = "wpgo-v1"
	markMember  = "wpgo" // in a block's metadata, which the editor keeps and the page does not show

	noteKey  = "@k" // in a post: the type, parents and slug that its file gave
	noteFile = "@f" // in a post: all that its file gave, before the site respelled any
	notePath = "@p" // in a post: its file's path in the folder, and that file's text below the front matter
	noteBody = "@b"
	noteSite = "@site" // in a file: the site, id and GUID of its post
	noteID   = "@id"
	noteGUID = "@guid"
	noteText = "@text" // in a file: the rest of that file
)

func hash(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

// parseMark returns nil for anything but a mark of this version.
func parseMark(text string) mark {
	words := strings.Fields(text)
	if len(words) == 0 || words[0] != markVersion {
		return nil
	}
	m := mark{}
	for _, word := range words[1:] {
		name, value, _ := strings.Cut(word, "=")
		m[name] = value
	}
	return m
}

func (m mark) String() string {
	words := []string{markVersion}
	for _, name := range slices.Sorted(maps.Keys(m)) {
		words = append(words, name+"="+m[name])
	}
	return strings.Join(words, " ")
}

// slot stands for a field's name, which would make the site's search find every post for a word such as "content".
func slot(field string) string { return hash(field)[:6] }

// record leaves out empty fields, which edited expects of one that it does not know.
func (m mark) record(v values) {
	for name, value := range v {
		if m[slot(name)] = v.hash(name); value == "" && name != fieldSlug && name != fieldCategories {
			delete(m, slot(name))
		}
	}
}

// edited names the fields of now that have changed since the mark was made.
func (m mark) edited(now values) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if was, known := m[slot(name)]; known && was != now.hash(name) || !known && !now.isDefault(name) {
			names = append(names, name)
		}
	}
	return names
}

func metadata(b *blocks.Block) map[string]any {
	members := map[string]any{}
	for name, value := range b.Attr("metadata").All() {
		members[name] = value
	}
	return members
}

// stamp puts a mark into the first block, or into an empty one if there is none.
func stamp(content string, m mark) (string, error) {
	doc, err := blocks.Parse(content)
	if err != nil {
		return "", err
	}
	for b := range doc.All() {
		members := metadata(b)
		if members[markMember] = m.String(); b.SetAttr("metadata", members) == nil {
			return doc.String(), nil
		}
	}
	err = doc.Append(blocks.Custom("html", map[string]any{"metadata": map[string]string{markMember: m.String()}}))
	return doc.String(), err
}

// unstamp undoes stamp. It takes out every mark, since editors copy blocks, and returns the first.
func unstamp(content string) (_ string, first mark) {
	doc, err := blocks.Parse(content)
	if err != nil {
		return content, nil
	}
	for b := range doc.All() {
		found := b.Attr("metadata").Get(markMember)
		if !found.Exists() {
			continue
		}
		if first == nil {
			first = parseMark(found.String())
		}
		// A mark that damage keeps in place counts as content.
		members := metadata(b)
		switch delete(members, markMember); {
		case len(members) > 0:
			_ = b.SetAttr("metadata", members)
		case b.Name() == "core/html" && b.HTML() == "":
			_ = b.Remove()
		default:
			_ = b.SetAttr("metadata", nil)
		}
	}
	return doc.String(), first
}
