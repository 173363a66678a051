package blocks

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// commentOnly are attributes of core blocks that leave no trace in the HTML.
var commentOnly = strings.Fields(`allowedBlocks layout lightbox linkDestination linkTo lock mediaLink metadata placeholder
	query queryId templateLock`)

var alignments = []string{"left", "center", "right", "wide", "full"}

// mirror repeats in the HTML an attribute that a core block keeps in its comment too. It returns what to store.
func (e *attrEdit) mirror(name string, to Value) (Value, error) {
	f, block, old := e.html, shortName(e.comment.name), e.comment.Attrs().Get(name)
	root := f.find(outermost)
	if root == nil {
		return to, errNoElement
	}
	if block == "image" && wrapsFigure(f) && name != "id" {
		return to, errNeedsEditor
	}
	switch block + " " + name {
	case "heading level":
		level := to.Int()
		if to.isString() || level < 1 || level > 6 {
			return to, fmt.Errorf("it takes a number from 1 to 6, not %s", to.src)
		}
		f.rename(root, "h"+to.raw())
		return unless(level == 2, to), nil
	case "list ordered":
		if to.Bool() {
			f.rename(root, "ol")
		} else {
			f.rename(root, "ul")
		}
		return unless(!to.Bool(), to), wantFlag(to)
	case "list start":
		f.setAttr(root, "start", optionalAttr("start", to.raw()))
		return to, wantWhole(to)
	case "audio id", "video id", "file id":
		return to, wantWhole(to)
	case "image id", "cover id", "media-text mediaId":
		to = unless(to.raw() == "0", to)
		if img := f.find(func(e *element) bool { return e.tag == "img" || withClass("wp-block-cover__image-background")(e) }); img != nil {
			if block == "media-text" && old.Exists() != to.Exists() {
				return to, errNeedsEditor
			}
			f.swapClasses(img, prefixed("wp-image-", old), prefixed("wp-image-", to))
		}
		return to, wantWhole(to)
	case "image sizeSlug":
		f.swapClasses(root, prefixed("size-", old), prefixed("size-", to))
		return to, wantClasses(to)
	case "audio align", "buttons align", "columns align", "cover align", "embed align", "file align", "gallery align",
		"group align", "image align", "table align", "video align":
		f.swapClasses(root, prefixed("align", old), prefixed("align", to))
		if to.Exists() && !slices.Contains(alignments, to.String()) {
			return to, fmt.Errorf("it takes one of %v, not %s", alignments, to.raw())
		}
		return to, nil
	case "cover url", "embed url", "file href":
		return e.mirrorURL(block, old, to)
	}
	if name == "className" && block != "html" && block != "shortcode" {
		f.swapClasses(root, strings.ReplaceAll(" "+old.String()+" ", " wp-block-"+block+" ", " "), to.String())
		return unless(to.String() == "", to), wantClasses(to)
	}
	return to, errNeedsEditor
}

// wrapsFigure recognizes an aligned image from before WordPress 6.0, whose classes follow other rules.
func wrapsFigure(f *fragment) bool { return f.find(childOf(outermost, tag("figure"))) != nil }

// predates recognizes a block in an old form, which the editor would reject if it gained the attribute.
func predates(f *fragment, block, name string) bool {
	switch block + " " + name {
	case "gallery caption", "gallery anchor":
		return f.find(withClass("blocks-gallery-item")) != nil
	case "table anchor":
		return f.find(tag("figure")) == nil
	case "audio anchor", "video anchor":
		return f.find(tag("figcaption")) != nil && f.find(withClass("wp-element-caption")) == nil
	}
	return false
}

var errNeedsEditor = errors.New("only the editor can write the HTML that goes with it; replace the block instead")

func (e *attrEdit) mirrorURL(block string, old, to Value) (Value, error) {
	if !to.isString() {
		return to, fmt.Errorf("it takes a URL, not %s", to.src)
	}
	url, err := requireURL(to.String())
	if err != nil {
		return to, err
	}
	f, found := e.html, false
	set := func(in selector, name string) {
		if el := f.find(in); el != nil {
			f.setAttr(el, name, exactAttr(name, url))
			found = true
		}
	}
	switch block {
	case "cover":
		set(figureMedia, "src")
	case "embed":
		if wrapper := f.find(withClass("wp-block-embed__wrapper")); wrapper != nil {
			f.setText(wrapper, embedded(url))
			found = true
		}
	case "file":
		if urlIn(fileLink, "href").read(f).String() == old.String() { // it may lead to the attachment's page instead
			set(fileLink, "href")
		}
		set(downloadLink, "href")
		set(tag("object"), "data")
		found = true
	}
	if !found {
		return to, errNeedsEditor
	}
	return valueOf(url), nil
}

// unless drops a default value, which the editor does not store.
func unless(isDefault bool, v Value) Value {
	if isDefault {
		return Value{}
	}
	return v
}

func prefixed(prefix string, v Value) string {
	if v.String() == "" {
		return ""
	}
	return prefix + v.String()
}

func wantWhole(v Value) error {
	if v.Exists() && v.raw() != strconv.FormatInt(v.Int(), 10) {
		return fmt.Errorf("it takes a whole number, not %s", v.raw())
	}
	return nil
}

func wantClasses(v Value) error {
	if v.Exists() && (!v.isString() || attr("", v.String()) != ` ="`+v.String()+`"`) {
		return fmt.Errorf("%s cannot be the name of a class", v.raw())
	}
	return nil
}
