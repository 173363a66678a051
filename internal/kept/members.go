package kept

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/wordpress/wordpress/internal/phpjson"
)

// A comparison notes the values that are lost or, if it is exact, all that are not sure to be the same.
type comparison struct {
	route string
	exact bool
	// verbatim reports a user whose markup WordPress stores as it is, so that another spelling is a change.
	verbatim bool
	item     map[string]json.RawMessage
	lost     map[string]string
}

// rebuilt are the resources that WordPress stores in another form than it takes them.
var rebuilt = []string{"templates", "template-parts", "widgets", "sidebars", "global-styles", "font-families", "plugins", "menu-items"}

// isJudged leaves out those resources, and what lies below an item, such as its autosaves.
func isJudged(route string) (core, judged bool) {
	below, core := strings.CutPrefix(strings.Trim(route, "/"), "wp/v2/")
	resource, _, _ := strings.Cut(below, "/")
	return core, !core || strings.Count(below, "/") <= 1 && !slices.Contains(rebuilt, resource)
}

// run reports false for an item whose ways are not known. Outside WordPress's own routes, only posts and terms are.
func (c *comparison) run(in Input, item []byte) bool {
	core, judged := isJudged(c.route)
	if !judged || in == nil {
		return false
	}
	if _, err := phpjson.Unmarshal(item, &c.item); err != nil || !core && (!c.has("link") || !c.has("type") && !c.has("taxonomy")) {
		return false
	}
	c.verbatim = bytes.Contains(c.item["_links"], []byte(`"wp:action-unfiltered-html"`))
	for name, sent := range in {
		c.member(name, sent, in)
	}
	return true
}

// stored returns a member of the item. It reports false for one with so many parts that reading it would pass the memory limit.
func (c *comparison) stored(name string) (value any, fits bool) {
	const maxParts = 200_000
	member := c.item[name]
	if slices.Contains(textMembers, name) && bytes.HasPrefix(member, []byte("{")) {
		var text struct{ Raw, Rendered *string }
		_, err := phpjson.Unmarshal(member, &text)
		return texts(text), err == nil
	}
	if !bytes.HasPrefix(member, []byte(`"`)) && bytes.Count(member, []byte(","))+bytes.Count(member, []byte("[")) > maxParts {
		return nil, false
	}
	return valueIn(member), true
}

// texts is a field that WordPress gives both as stored and as shown.
type texts struct{ Raw, Rendered *string }

func (c *comparison) has(name string) bool {
	_, present := c.item[name]
	return present
}

func (c *comparison) lose(path, format string, args ...any) {
	if c.lost == nil {
		c.lost = map[string]string{}
	}
	c.lost[path] = fmt.Sprintf(format, args...)
}

var (
	textMembers  = []string{"title", "content", "excerpt", "caption", "description", "alt_text", "name", "first_name", "last_name", "nickname"}
	plainMembers = []string{"featured_media", "author", "parent", "post", "menu_order", "sticky", "format", "template", "comment_status", "ping_status"}
	// implied is what a post has whose type lacks the member.
	implied = map[string]any{"format": "standard", "comment_status": "closed", "ping_status": "closed"}
)

func (c *comparison) member(name string, sent any, in Input) {
	stored, fits := c.stored(name)
	isSetting := strings.HasSuffix(c.route, "wp/v2/settings") // the site keeps the old value of one that it dislikes
	known := isSetting || slices.Contains(textMembers, name) || slices.Contains(plainMembers, name) || name == "meta" || name == "acf" || isIDList(sent)
	switch {
	case !fits:
		c.lose(name, "the site's value is too large to compare")
	case !c.has(name):
		// A plugin's field may be one that is only written, and a reply without a link is not a whole item.
		if c.exact || known && (isSetting || c.has("link")) && !isBlank(sent) && sent != implied[name] {
			c.lose(name, "the site has no such field there")
		}
	case name == "date_gmt" && in["date"] != nil: // date wins
	case name == "date", name == "date_gmt":
		c.date(name, sent)
	case name == "status":
		c.status(sent, stored)
	case slices.Contains(textMembers, name):
		c.text(name, sent, stored)
	case isSetting && name == "url":
		c.value(name, strings.TrimRight(fmt.Sprint(sent), "/"), stored)
	case isSetting && name == "language" && sent == "en_US" && stored == "": // the one language that needs no files
	case name == "template" && sent == "default":
		c.value(name, "", stored)
	case name == "password":
		if !reflect.DeepEqual(sent, stored) {
			c.lose(name, "it was not set")
		}
	case name == "slug" && !c.exact: // WordPress respells it, and numbers one that is taken
		if isBlank(stored) && !isBlank(sent) {
			c.lose(name, "it is empty")
		}
	case isIDList(sent) && (!c.exact || !c.isOrdered(name)), name == "roles":
		c.set(name, sent, stored)
	case known, c.exact:
		c.value(name, sent, stored)
	}
}

// isOrdered reports a list that the post's links show to be no taxonomy, such as a plugin's gallery.
func (c *comparison) isOrdered(name string) bool {
	const assign = `"wp:action-assign-`
	return bytes.Contains(c.item["_links"], []byte(assign)) && !bytes.Contains(c.item["_links"], []byte(assign+name+`"`))
}

const zoneless = "2006-01-02T15:04:05"

func (c *comparison) date(name string, sent any) {
	text, _ := sent.(string)
	at, err := time.Parse(time.RFC3339, text)
	stored, _ := c.stored("date_gmt")
	if err != nil {
		at, err = time.Parse(zoneless, text)
		stored, _ = c.stored(name)
	}
	if unreadable := err != nil || stored == nil; unreadable && c.exact || !unreadable && stored != at.UTC().Format(zoneless) {
		c.lose(name, "the site has %v", stored)
	}
}

func (c *comparison) status(sent, stored any) {
	// The date decides between these two. Comments and media have several words for one status.
	scheduled := sent == "publish" && stored == "future" || sent == "future" && stored == "publish"
	if c.exact && scheduled { // saving again publishes a post that has missed its schedule
		date, _ := c.stored("date_gmt")
		if at, err := time.Parse(zoneless, fmt.Sprint(date)); err == nil {
			scheduled = at.After(time.Now()) == (stored == "future")
		}
	}
	isPost := !strings.Contains(c.route, "wp/v2/comments") && stored != "inherit"
	if !reflect.DeepEqual(sent, stored) && !scheduled && sent != nil && (isPost || c.exact) {
		c.lose("status", "the site has %v", stored)
	}
}

func (c *comparison) text(name string, sent, stored any) {
	if parts, ok := sent.(map[string]any); ok {
		sent = parts["raw"]
	}
	text, isText := sent.(string)
	parts, hasParts := stored.(texts)
	if parts.Raw != nil {
		stored = *parts.Raw
	}
	storedText, storedIsText := stored.(string)
	switch {
	case hasParts && parts.Raw == nil: // as in a visitor's comment, or a cache's copy
		if c.exact || parts.Rendered != nil && !showsWords(*parts.Rendered, text) {
			c.lose(name, "the site shows other text")
		}
	case c.exact && isText && storedIsText && !c.verbatim && sameMarkup(text, storedText):
	default:
		c.value(name, sent, stored)
	}
}

// set compares lists whose order means nothing. WordPress and plugins add defaults to them.
func (c *comparison) set(name string, sent, stored any) {
	var missing []string
	has := scalarsIn(stored)
	for _, element := range scalarsIn(sent) {
		if element != "0" && !slices.Contains(has, element) {
			missing = append(missing, element)
		}
	}
	if missing != nil {
		c.lose(name, "%s did not stay", strings.Join(missing, ", "))
	} else if c.exact && slices.ContainsFunc(has, func(element string) bool { return !slices.Contains(scalarsIn(sent), element) }) {
		c.lose(name, "the site has more")
	}
}
