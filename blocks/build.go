package blocks

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Paragraph builds a paragraph.
func Paragraph[T Text](text T) *Block { return Custom("paragraph", nil, wrap("p", "", inline(text))) }

// Heading builds a heading of a level from 1 to 6.
func Heading[T Text](level int, text T) *Block {
	if level < 1 || level > 6 {
		return failed("heading", fmt.Errorf("level %d is not from 1 to 6", level))
	}
	var attrs members
	if level != 2 {
		attrs = members{{"level", level}}
	}
	return Custom("heading", attrs, wrap("h"+strconv.Itoa(level), ` class="wp-block-heading"`, inline(text)))
}

// List builds a list with bullets, from the results of [ListItem].
func List(items ...*Block) *Block {
	return containerOf("list-item", "list", nil, `<ul class="wp-block-list">`, items, "</ul>")
}

// OrderedList builds a list whose numbers begin at start, from the results of [ListItem].
func OrderedList(start int, items ...*Block) *Block {
	attrs, first := members{{"ordered", true}}, ""
	if start != 1 {
		attrs, first = append(attrs, member{"start", start}), attr("start", strconv.Itoa(start))
	}
	return containerOf("list-item", "list", attrs, "<ol"+first+` class="wp-block-list">`, items, "</ol>")
}

// ListItem builds an item of a list, with any lists that are nested in it.
func ListItem[T Text](text T, lists ...*Block) *Block {
	if err := onlyOf("list", lists); err != nil {
		return failed("list-item", err)
	}
	return container("list-item", nil, Join(Markup("<li>"), inline(text)), lists, Markup("</li>"))
}

// Quote builds a quotation.
func Quote(inner ...*Block) *Block { return QuoteFrom("", inner...) }

// QuoteFrom builds a quotation that names its source.
func QuoteFrom[T Text](citation T, inner ...*Block) *Block {
	return container("quote", nil, Markup(`<blockquote class="wp-block-quote">`), inner,
		Join(optional("cite", "", inline(citation)), Markup("</blockquote>")))
}

var languageName = regexp.MustCompile(`^[\pL\pN_+#.-]+$`)

// Code builds a block of code. A language, if given, becomes a class such as "language-go", which highlighters read.
func Code(language, code string) *Block {
	var class string
	if language = strings.TrimSpace(language); language != "" {
		if !languageName.MatchString(language) {
			return failed("code", fmt.Errorf("%q is not the name of a language", language))
		}
		class = "language-" + language
	}
	return Custom("code", members{{"className", class}},
		wrap("pre", attr("class", strings.TrimSpace("wp-block-code "+class)), wrap("code", "", Markup(escapeCode(code)))))
}

// Buttons builds a row of buttons, from the results of [Button].
func Buttons(buttons ...*Block) *Block {
	return containerOf("button", "buttons", nil, `<div class="wp-block-buttons">`, buttons, "</div>")
}

// Button builds a button for [Buttons].
func Button[T Text](url string, text T) *Block {
	url, err := cleanURL(url)
	label := inline(text).label().orError(err)
	if label.html == "" {
		return failed("button", errors.New("it has no text"))
	}
	return Custom("button", nil, wrap("div", ` class="wp-block-button"`,
		wrap("a", ` class="wp-block-button__link wp-element-button"`+exactAttr("href", url), label)))
}

// Columns builds columns of equal width, from the results of [Column].
func Columns(columns ...*Block) *Block {
	return containerOf("column", "columns", nil, `<div class="wp-block-columns">`, columns, "</div>")
}

// Column builds a column for [Columns].
func Column(inner ...*Block) *Block {
	return container("column", nil, Markup(`<div class="wp-block-column">`), inner, Markup("</div>"))
}

// Group builds a group.
func Group(inner ...*Block) *Block {
	return container("group", nil, Markup(`<div class="wp-block-group">`), inner, Markup("</div>"))
}

// Details builds content that is hidden behind its summary. The editor knows it from WordPress 6.3.
func Details[T Text](summary T, inner ...*Block) *Block {
	if inline(summary).html == "" {
		return failed("details", errors.New("it has no summary"))
	}
	return container("details", nil, Join(Markup(`<details class="wp-block-details">`), wrap("summary", "", inline(summary))),
		inner, Markup("</details>"))
}

// Separator builds a horizontal line.
func Separator() *Block {
	return Custom("separator", nil, Markup(`<hr class="wp-block-separator has-alpha-channel-opacity"/>`))
}

// More builds the end of the part of a post that archives show.
func More() *Block { return Custom("more", nil, Markup("<!--more-->")) }

// HTML builds a block of HTML that you trust, as [Markup] does.
func HTML(html string) *Block { return Custom("html", nil, Markup(strings.TrimSpace(html))) }

// SyncedPattern builds a block that shows the synced pattern with the id.
func SyncedPattern(id int64) *Block {
	if id <= 0 {
		return failed("synced pattern", fmt.Errorf("%d is not an id", id))
	}
	return Custom("block", members{{"ref", id}})
}

func optional(name, attrs string, text Inline) Inline {
	if text.html == "" {
		return text
	}
	return wrap(name, attrs, text)
}

func containerOf(only, name string, attrs members, before string, inner []*Block, after string) *Block {
	if err := onlyOf(only, inner); err != nil {
		return failed(name, err)
	}
	return container(name, attrs, Markup(before), inner, Markup(after))
}

func onlyOf(name string, inner []*Block) error {
	for _, b := range inner {
		if b != nil && b.err == nil && !b.is(name) {
			return fmt.Errorf("it holds only %s blocks, not %q", name, b.Name())
		}
	}
	return nil
}
