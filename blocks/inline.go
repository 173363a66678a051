package blocks

import (
	"cmp"
	"errors"
	"strings"

	"golang.org/x/net/html"
)

// Inline is formatted text, such as a paragraph's. The zero value is empty.
type Inline struct {
	html string
	err  error
}

// Text is what a builder takes as text: a string, which is shown as it is, or an [Inline].
type Text interface {
	string | Inline
}

func inline[T Text](text T) Inline {
	if s, ok := any(text).(string); ok {
		return Plain(s)
	}
	return any(text).(Inline)
}

// Plain is text without formatting. A line break stays one.
func Plain(text string) Inline { return Inline{html: escapeText(text)} }

// Markup is HTML that you trust, and is written as it is. Never give it a visitor's text.
// A block's delimiter in it is an error.
func Markup(html string) Inline { return Inline{html: html} }

// Join puts pieces of text one after another.
func Join(pieces ...Inline) Inline {
	var out strings.Builder
	var err error
	for _, piece := range pieces {
		out.WriteString(piece.html)
		err = cmp.Or(err, piece.err)
	}
	return Inline{out.String(), err}
}

func wrap(name, attrs string, text Inline) Inline {
	return Inline{"<" + name + attrs + ">" + text.html + "</" + name + ">", text.err}
}

// Bold is strong text.
func Bold[T Text](text T) Inline { return wrap("strong", "", inline(text)) }

// Italic is emphasized text.
func Italic[T Text](text T) Inline { return wrap("em", "", inline(text)) }

// Strikethrough is text that is struck out.
func Strikethrough[T Text](text T) Inline { return wrap("s", "", inline(text)) }

// InlineCode is code within a line. For a block of code, see [Code].
func InlineCode[T Text](text T) Inline { return wrap("code", "", inline(text)) }

// Link is text that leads to url. A URL that would run a script is an error.
func Link[T Text](url string, text T) Inline {
	url, err := cleanURL(url)
	return wrap("a", exactAttr("href", url), inline(text).label()).orError(err)
}

// label makes t the text of a link.
func (t Inline) label() Inline {
	if (&fragment{t.html}).find(tag("a")) != nil {
		return t.orError(errors.New("a link cannot hold another link"))
	}
	return Inline{urlMender.Replace(t.html), t.err}
}

func (t Inline) orError(err error) Inline { return Inline{t.html, cmp.Or(t.err, err)} }

// HTML returns the text with its formatting.
func (t Inline) HTML() string { return t.html }

// Text returns the text without its formatting.
func (t Inline) Text() string {
	var out strings.Builder
	for tokens := html.NewTokenizer(strings.NewReader(t.html)); tokens.Next() != html.ErrorToken; {
		switch token := tokens.Token(); {
		case token.Type == html.TextToken:
			out.WriteString(token.Data)
		case token.Data == "br" && token.Type != html.CommentToken:
			out.WriteByte('\n')
		}
	}
	return out.String()
}

// MarshalText implements encoding.TextMarshaler, for a block that keeps HTML among its attributes.
func (t Inline) MarshalText() ([]byte, error) { return []byte(t.html), t.err }
