package markdown

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"

	"github.com/wordpress/wordpress/blocks"
)

// Footnotes are links and a list. WordPress's own block keeps its text in meta, which needs version 6.3,
// a post type that supports it, and a second value beside the content.
//
// An id holds the note's label, and a hash of the notes that tells them from those of other posts on the same page.
// pendingHash stands for that until the notes are built.
const (
	pendingHash    = "-\uFDD2-"
	footnotesClass = "footnotes"
)

var (
	plainLabel       = regexp.MustCompile(`^[\w-]+$`)
	writtenReference = regexp.MustCompile(`<sup>(?:<a href="#fn-[0-9a-f]{6}-([\w-]+)" id="[\w-]+">\d+</a>|\[\d+\]\(#fn-[0-9a-f]{6}-([\w-]+)\))</sup>`)
	writtenBacklink  = regexp.MustCompile(`(?m)^\d+\. <a href="#fnref-[0-9a-f]{6}-([\w-]+)" id="[\w-]+">↑</a>`)
)

// labelFootnotes gives each note, and each reference to it, a label that can be part of an id.
func labelFootnotes(root ast.Node) {
	list, ok := root.LastChild().(*east.FootnoteList)
	if !ok {
		return
	}
	labels := map[int]string{}
	for n := range children(list) {
		note := n.(*east.Footnote)
		if labels[note.Index] = string(note.Ref); !plainLabel.Match(note.Ref) {
			labels[note.Index] = "note--" + strconv.Itoa(note.Index)
		}
		note.Ref = []byte(labels[note.Index])
	}
	_ = ast.Walk(root, func(n ast.Node, _ bool) (ast.WalkStatus, error) {
		if link, ok := n.(*east.FootnoteLink); ok {
			link.SetAttributeString("label", labels[link.Index])
		}
		return ast.WalkContinue, nil
	})
}

func footnoteReference(n *east.FootnoteLink) string {
	label, _ := n.AttributeString("label")
	var id string
	if n.RefIndex == 0 {
		id = fmt.Sprintf(` id="fnref%s%s"`, pendingHash, label)
	}
	return fmt.Sprintf(`<sup><a href="#fn%s%s"%s>%d</a></sup>`, pendingHash, label, id, n.Index)
}

func (r *reader) footnotes(list *east.FootnoteList) *blocks.Block {
	var items []*blocks.Block
	for note := range children(list) {
		items = append(items, r.item(note, fmt.Sprintf(`<a href="#fnref%[1]s" id="fn%[1]s">↑</a> `, pendingHash+string(note.(*east.Footnote).Ref))))
	}
	b := blocks.OrderedList(1, items...)
	if _, err := blocks.Serialize(b); err == nil {
		r.fail(list, b.SetAttr("className", footnotesClass))
	}
	return b
}

func nameFootnotes(content string) string {
	first := strings.Index(content, `<a href="#fnref`+pendingHash)
	if first < 0 {
		return content
	}
	words := strings.Join(strings.Fields(blocks.Markup(content[first:]).Text()), "")
	return strings.ReplaceAll(content, pendingHash, fmt.Sprintf("-%.3x-", sha256.Sum256([]byte(words))))
}

// withFootnotes rewrites a document whose last part is a list of notes, in the hope that it means the same.
func withFootnotes(parts []part) (string, bool) {
	last := parts[len(parts)-1]
	if len(parts) < 2 || !strings.Contains(last.content, `"className":"`+footnotesClass+`"`) {
		return "", false
	}
	notes := convert(last.content, false)
	if strings.HasPrefix(notes, "1. ") { // a note's later lines are indented by four, as they are after "01. "
		notes = strings.ReplaceAll(notes, "\n ", "\n  ")
	}
	notes = writtenBacklink.ReplaceAllString(notes, "[^$1]:")
	return writtenReference.ReplaceAllString(join(parts[:len(parts)-1])+"\n"+notes+"\n", "[^$1$2]"), true
}
