package blocks

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

type sourceKind uint8

const (
	textSource sourceKind = iota // an HTML attribute
	urlSource
	flagSource
	richSource // an element's content
	codeSource
)

// source says where in its HTML a core block keeps an attribute.
type source struct {
	kind sourceKind
	in   selector
	attr string
	// blank is an element that the editor writes only when it has content, and is given here without any.
	blank string
	// around is what a link that exists only while it has a URL is wrapped around.
	around selector
}

var (
	isHeading   = tag("h1", "h2", "h3", "h4", "h5", "h6")
	clickable   = tag("a", "button")
	figureLink  = childOf(tag("figure"), tag("a"))
	figureMedia = tag("img", "video")
	caption     = source{kind: richSource, in: tag("figcaption"), blank: `<figcaption class="wp-element-caption"></figcaption>`}
)

func downloadLink(e *element) bool {
	_, download := e.attr("download")
	return e.tag == "a" && download
}

func fileLink(e *element) bool { return e.tag == "a" && !downloadLink(e) }

func richIn(in selector) source              { return source{kind: richSource, in: in} }
func textIn(in selector, attr string) source { return source{kind: textSource, in: in, attr: attr} }
func urlIn(in selector, attr string) source  { return source{kind: urlSource, in: in, attr: attr} }
func flagIn(in selector, attr string) source { return source{kind: flagSource, in: in, attr: attr} }

// sources follows the "source" entries in the block.json of core blocks.
var sources = map[string]map[string]source{
	"accordion-heading": {"title": richIn(withClass("wp-block-accordion-heading__toggle-title"))},
	"audio": {
		"src": urlIn(tag("audio"), "src"), "caption": caption, "preload": textIn(tag("audio"), "preload"),
		"autoplay": flagIn(tag("audio"), "autoplay"), "loop": flagIn(tag("audio"), "loop"),
	},
	"button": {
		"url": urlIn(tag("a"), "href"), "text": richIn(clickable), "title": textIn(clickable, "title"),
		"linkTarget": textIn(tag("a"), "target"), "rel": textIn(tag("a"), "rel"),
	},
	"code":    {"content": {kind: codeSource, in: tag("code")}},
	"cover":   {"poster": urlIn(tag("video"), "poster")},
	"details": {"summary": richIn(tag("summary")), "name": textIn(outermost, "name")},
	"embed":   {"caption": caption},
	"file": {
		"fileName": richIn(fileLink), "textLinkHref": urlIn(fileLink, "href"), "textLinkTarget": textIn(fileLink, "target"),
		"downloadButtonText": richIn(downloadLink),
	},
	"gallery": {"caption": {
		kind: richSource, in: withClass("blocks-gallery-caption"),
		blank: `<figcaption class="blocks-gallery-caption wp-element-caption"></figcaption>`,
	}},
	"heading": {"content": richIn(isHeading)},
	"image": {
		"url": urlIn(tag("img"), "src"), "alt": textIn(tag("img"), "alt"), "title": textIn(tag("img"), "title"), "caption": caption,
		"href": {kind: urlSource, in: figureLink, attr: "href", around: tag("img")},
		"rel":  textIn(figureLink, "rel"), "linkClass": textIn(figureLink, "class"), "linkTarget": textIn(figureLink, "target"),
	},
	"list-item": {"content": richIn(tag("li"))},
	"media-text": {
		"mediaUrl": urlIn(figureMedia, "src"), "mediaAlt": textIn(tag("img"), "alt"),
		"href": {kind: urlSource, in: figureLink, attr: "href", around: tag("img")},
		"rel":  textIn(figureLink, "rel"), "linkClass": textIn(figureLink, "class"), "linkTarget": textIn(figureLink, "target"),
	},
	"paragraph":    {"content": richIn(tag("p"))},
	"preformatted": {"content": richIn(tag("pre"))},
	"pullquote":    {"value": richIn(tag("p")), "citation": citation},
	"quote":        {"citation": citation},
	"table":        {"caption": caption},
	"verse":        {"content": richIn(tag("pre"))},
	"video": {
		"src": urlIn(tag("video"), "src"), "poster": urlIn(tag("video"), "poster"), "caption": caption,
		"preload": textIn(tag("video"), "preload"), "autoplay": flagIn(tag("video"), "autoplay"),
		"controls": flagIn(tag("video"), "controls"), "loop": flagIn(tag("video"), "loop"),
		"muted": flagIn(tag("video"), "muted"), "playsInline": flagIn(tag("video"), "playsinline"),
	},
}

var citation = source{kind: richSource, in: tag("cite"), blank: "<cite></cite>"}

// anchored are the core blocks that have an anchor in every supported editor.
var anchored = strings.Fields(`audio button buttons code column columns cover details file gallery group heading image list
	media-text paragraph preformatted pullquote quote separator spacer table verse video`)

func (b *Block) source(name string) (source, bool) {
	if name == "anchor" && slices.Contains(anchored, shortName(b.name)) {
		return textIn(outermost, "id"), true
	}
	s, ok := sources[shortName(b.name)][name]
	return s, ok
}

func (s source) read(f *fragment) Value {
	e := f.find(s.in)
	if e == nil {
		return Value{}
	}
	text, ok := e.attr(s.attr)
	switch {
	case s.kind >= richSource:
		v := valueOf(f.text(e))
		v.rich = true
		return v
	case !ok:
		return Value{}
	case s.kind == flagSource:
		return valueOf(true)
	}
	return valueOf(joinerRemover.Replace(text))
}

var errNoElement = errors.New("the block's HTML lacks the element that holds it")

func (s source) write(f *fragment, to Value) error {
	written, err := s.spell(to)
	if err != nil {
		return err
	}
	e := f.find(s.in)
	switch {
	case e == nil && written == "":
	case e == nil:
		return s.create(f, written)
	case written == "" && s.blank != "":
		f.splice(e.start, e.end, "")
	case written == "" && s.around != nil:
		f.splice(e.start, e.end, f.text(e))
	case written == "" && (s.attr == "src" || s.kind == richSource && clickable(e)):
		return errors.New("it cannot be empty; remove the block instead")
	case s.kind >= richSource:
		if e.tag == "a" {
			err = Markup(written).label().err
		}
		f.setText(e, written)
	case !to.Exists() || s.read(f).raw() != to.raw():
		f.setAttr(e, s.attr, written)
	}
	return err
}

// spell returns the HTML for a value: an element's content, or an attribute with its name.
func (s source) spell(to Value) (string, error) {
	if s.kind == flagSource {
		if to.Bool() {
			return " " + s.attr, nil
		}
		return "", wantFlag(to)
	}
	switch {
	case to.Exists() && !to.isString():
		return "", fmt.Errorf("it takes text, not %s", to.raw())
	case s.kind == codeSource && !to.rich:
		return escapeCode(to.String()), nil
	case s.kind >= richSource:
		return to.Inline().html, nil
	case s.kind == urlSource:
		url, err := cleanURL(to.String())
		return exactAttr(s.attr, url), err
	case s.attr == "alt":
		return attr("alt", to.String()), nil
	}
	return optionalAttr(s.attr, to.String()), nil
}

func wantFlag(v Value) error {
	if v.Exists() && !v.Bool() && v.raw() != "false" {
		return fmt.Errorf("it takes true or false, not %s", v.raw())
	}
	return nil
}

func (s source) create(f *fragment, written string) error {
	if e := f.find(s.around); e != nil {
		f.splice(e.start, e.end, "<a"+written+">"+f.src[e.start:e.end]+"</a>")
		return nil
	}
	holder := f.find(tag("figure"))
	if strings.HasPrefix(s.blank, "<cite") {
		holder = f.find(tag("blockquote"))
	}
	if s.blank == "" || holder == nil {
		return errNoElement
	}
	if holder.tag == "figure" && !outermost(holder) {
		return errNeedsEditor
	}
	f.splice(holder.innerEnd, holder.innerEnd, strings.Replace(s.blank, "></", ">"+written+"</", 1))
	return nil
}
