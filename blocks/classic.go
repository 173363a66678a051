package blocks

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

var (
	// blockTags end a paragraph.
	blockTags = strings.Fields(`address area article aside blockquote caption col colgroup dd details div dl dt fieldset
		figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li map menu nav ol p pre section style
		summary table tbody td tfoot th thead tr ul`)
	// verbatimTags keep their line breaks.
	verbatimTags = strings.Fields("audio math object pre script select style svg textarea video")

	lineBreaks = regexp.MustCompile(`\s*[\r\n]\s*`)
)

// AutoParagraphs writes out the paragraphs and line breaks that WordPress adds to classic content when it shows it,
// as its wpautop does.
func AutoParagraphs(classic string) string {
	var w paragraphWriter
	var verbatim string
	tokens := html.NewTokenizer(strings.NewReader(classic))
	for {
		kind := tokens.Next()
		raw := string(tokens.Raw())
		name, _ := tokens.TagName()
		tag := string(name)
		isBlock := slices.Contains(blockTags, tag)
		switch {
		case kind == html.ErrorToken:
			w.add(raw)
			w.flush()
			return w.out.String()
		case verbatim != "" && (kind != html.EndTagToken || tag != verbatim):
			w.add(raw)
			continue
		case kind == html.TextToken:
			w.text(raw)
		case isBlock:
			w.blockTag(kind, tag, raw)
		default:
			w.add(raw)
			w.afterBreak = tag == "br"
		}
		verbatim = ""
		if kind == html.StartTagToken && slices.Contains(verbatimTags, tag) {
			verbatim = tag
		}
	}
}

// paragraphWriter collects the run of text between two block-level tags, and then decides whether it needs <p>.
type paragraphWriter struct {
	out, run   strings.Builder
	open       []string // block-level elements
	pending    string   // white space with a line break, whose meaning depends on what follows
	split      bool     // the run has had a blank line
	afterBreak bool
}

func (w *paragraphWriter) text(raw string) {
	done := 0
	for _, m := range lineBreaks.FindAllStringIndex(raw, -1) {
		w.add(raw[done:m[0]])
		w.pending, done = raw[m[0]:m[1]], m[1]
	}
	w.add(raw[done:])
}

func (w *paragraphWriter) add(content string) {
	if content == "" {
		return
	}
	switch lines := strings.Count(cleaner.Replace(w.pending), "\n"); {
	case isBlank(w.run.String()):
		w.out.WriteString(w.run.String() + w.pending)
		w.run.Reset()
	case lines > 1:
		w.run.WriteString("</p>" + w.pending + "<p>")
		w.split = true
	case lines == 1 && !w.afterBreak:
		w.run.WriteString("<br />" + w.pending)
	default:
		w.run.WriteString(w.pending)
	}
	w.run.WriteString(content)
	w.pending, w.afterBreak = "", false
}

func (w *paragraphWriter) flush() {
	run, within := w.run.String(), ""
	if len(w.open) > 0 {
		within = w.open[len(w.open)-1]
	}
	if !isBlank(run) && within != "p" && (within == "" || within == "blockquote" || w.split) {
		run = "<p>" + run + "</p>"
	}
	w.out.WriteString(run + w.pending)
	w.run.Reset()
	w.pending, w.split = "", false
}

func (w *paragraphWriter) blockTag(kind html.TokenType, tag, raw string) {
	w.flush()
	w.out.WriteString(raw)
	switch {
	case kind == html.StartTagToken && !slices.Contains(voidTags, tag):
		w.open = append(w.open, tag)
	case kind == html.EndTagToken:
		// An end tag also closes what was left open inside it, such as <li>.
		for len(w.open) > 0 {
			closed := w.open[len(w.open)-1]
			if w.open = w.open[:len(w.open)-1]; closed == tag {
				break
			}
		}
	}
}
