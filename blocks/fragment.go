package blocks

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// innerMarker stands for an inner block. Being a delimiter, it cannot be in a block's own HTML.
const innerMarker = "<!-- wp:inner /-->"

// fragment is a block's own HTML, in which single elements are changed and every other byte stays.
// A change outdates the elements that were found before it.
type fragment struct {
	src string
}

func (b *Block) fragment() *fragment { return &fragment{b.htmlWith(innerMarker)} }

// element is where an element stands in a fragment.
type element struct {
	tag                              string
	attrs                            []html.Attribute
	parent                           *element
	start, innerStart, innerEnd, end int
}

func (e *element) attr(name string) (value string, ok bool) {
	for _, a := range e.attrs {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

func (e *element) classes() []string {
	class, _ := e.attr("class")
	return strings.Fields(class)
}

type selector func(*element) bool

func outermost(e *element) bool { return e.parent == nil }

func tag(names ...string) selector {
	return func(e *element) bool { return slices.Contains(names, e.tag) }
}

func withClass(name string) selector {
	return func(e *element) bool { return slices.Contains(e.classes(), name) }
}

func childOf(parent, child selector) selector {
	return func(e *element) bool { return child(e) && e.parent != nil && parent(e.parent) }
}

var voidTags = strings.Fields("area base br col embed hr img input link meta source track wbr")

func (f *fragment) elements() []*element {
	var all []*element
	var current *element
	open := map[string]int{}
	tokens := html.NewTokenizer(strings.NewReader(f.src))
	for end := 0; ; {
		kind := tokens.Next()
		start := end
		end += len(tokens.Raw())
		switch kind {
		case html.ErrorToken:
			for ; current != nil; current = current.parent {
				current.innerEnd, current.end = start, start
			}
			return all
		case html.StartTagToken, html.SelfClosingTagToken:
			token := tokens.Token()
			e := &element{token.Data, token.Attr, current, start, end, end, end}
			all = append(all, e)
			if kind == html.StartTagToken && !slices.Contains(voidTags, e.tag) {
				current = e
				open[e.tag]++
			}
		case html.EndTagToken:
			for name := tokens.Token().Data; open[name] > 0; {
				e := current
				e.innerEnd, e.end, current = start, start, e.parent
				open[e.tag]--
				if e.tag == name {
					e.end = end
					break
				}
			}
		}
	}
}

func (f *fragment) find(match selector) *element {
	if match != nil {
		for _, e := range f.elements() {
			if match(e) {
				return e
			}
		}
	}
	return nil
}

func (f *fragment) splice(start, end int, with string) { f.src = f.src[:start] + with + f.src[end:] }

// text returns the HTML inside e, up to its first inner block.
func (f *fragment) text(e *element) string {
	own, _, _ := strings.Cut(f.src[e.innerStart:e.innerEnd], innerMarker)
	return own
}

func (f *fragment) setText(e *element, markup string) {
	f.splice(e.innerStart, e.innerStart+len(f.text(e)), markup)
}

func (f *fragment) rename(e *element, name string) {
	if e.end > e.innerEnd {
		f.splice(e.innerEnd, e.end, "</"+name+">")
	}
	f.splice(e.start+1, e.start+1+len(e.tag), name)
}

var attrPattern = regexp.MustCompile(`\s*([^\s/>=]+)(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]*))?`)

// setAttr replaces e's attribute name by written, which is empty or begins with a space.
func (f *fragment) setAttr(e *element, name, written string) {
	from := e.start + 1 + len(e.tag)
	attrs, at := f.src[from:e.innerStart], from
	for _, m := range attrPattern.FindAllStringSubmatchIndex(attrs, -1) {
		if strings.EqualFold(attrs[m[2]:m[3]], name) {
			f.splice(from+m[0], from+m[1], written)
			return
		}
		at = from + m[1]
	}
	if name == "id" && isHeading(e) {
		at = from // where the editor puts it
	}
	f.splice(at, at, written)
}

// swapClasses takes the classes in old from e, and gives it those in with.
func (f *fragment) swapClasses(e *element, old, with string) {
	gone := strings.Fields(old + " " + with)
	classes := slices.DeleteFunc(e.classes(), func(c string) bool { return slices.Contains(gone, c) })
	f.setAttr(e, "class", exactAttr("class", strings.Join(append(classes, strings.Fields(with)...), " ")))
}
