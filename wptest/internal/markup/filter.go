package markup

import (
	"regexp"
	"slices"
	"strings"
)

var (
	inlineTags = strings.Fields("a abbr acronym b blockquote cite code del em i q s strike strong")
	postTags   = append(strings.Fields(`address area article aside audio bdo big br button caption col colgroup data dd
		details dfn dialog div dl dt fieldset figcaption figure font footer h1 h2 h3 h4 h5 h6 header hgroup hr img ins
		kbd label legend li main map mark menu meter nav object ol p pre progress rb rp rt rtc ruby samp search section
		small span sub summary sup table tbody td textarea tfoot th thead time title tr track tt u ul var video wbr`), inlineTags...)

	tagName   = regexp.MustCompile(`^</?(\w*)`)
	urlScheme = regexp.MustCompile(`(?i)^(?:https?|ftps?|mailto|tel|sms):`)
)

// FilterInline removes all but a few inline tags, as WordPress does to descriptions and to the
// titles and comments of users who may not write any HTML they like.
func FilterInline(s string) string { return filter(s, inlineTags) }

// FilterPost removes the tags that such users may not put in a post, such as script and iframe.
func FilterPost(s string) string { return filter(s, postTags) }

// filter keeps comments and the allowed tags, with all their attributes, and escapes the text between.
func filter(s string, allowed []string) string {
	return mapMarkup(s, func(text string) string { return angles.Replace(ampersands(text)) }, func(tag string) string {
		if strings.HasPrefix(tag, "<!--") {
			return tag
		}
		if slices.Contains(allowed, strings.ToLower(tagName.FindStringSubmatch(tag)[1])) {
			return ampersands(tag)
		}
		return ""
	})
}

// mapMarkup rewrites the text and the tags of s, each in its own way.
func mapMarkup(s string, ofText, ofTag func(string) string) string {
	var b strings.Builder
	tags := tag.FindAllString(s, -1)
	for i, text := range tag.Split(s, -1) {
		b.WriteString(ofText(text))
		if i < len(tags) {
			b.WriteString(ofTag(tags[i]))
		}
	}
	return b.String()
}

// URL is a person's address as it is stored: with a scheme, and empty if the scheme is not a safe one.
func URL(s string) string {
	s = ampersands(strings.ReplaceAll(strings.TrimSpace(s), " ", "%20"))
	switch {
	case s == "", urlScheme.MatchString(s), strings.ContainsAny(s[:1], "/#?"):
		return s
	case strings.Contains(s, ":"):
		return ""
	}
	return "http://" + s
}
