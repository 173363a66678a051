package rest

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/sitepin"
)

// BySlug returns the item with the given slug, or [ErrNotFound]. It also finds the slug that WordPress
// made of a text when saving it, such as "cafe" for "Café". Where several items share
// a slug, as pages under different parents can, it returns the first; narrow it with [Param].
func (c *Collection[T, Q, I]) BySlug(ctx context.Context, slug string, opts ...Option) (*T, error) {
	missing := fmt.Errorf("wordpress: slug %q in %s: %w", slug, c.route, ErrNotFound)
	if slug = strings.TrimSpace(slug); slug == "" {
		return nil, missing // WordPress would ignore the filter
	}
	ctx = sitepin.Hold(ctx)
	base := (&Request{Route: c.route}).With(opts...)
	requireFields(base.Query, "slug")
	spellings := savedSpellings(slug)
	item, stored, err := c.withSlug(ctx, base, slug)
	if err != nil || item != nil && (spellings == nil || stored == comparableSlug(slug) || slices.Contains(spellings, stored)) {
		return item, err
	}
	// WordPress cleans a post's slug more when it saves than when it looks.
	var found []string
	for _, spelling := range spellings {
		other, _, err := c.withSlug(ctx, base, spelling)
		if err != nil {
			return nil, err
		}
		if other != nil {
			item, found = other, append(found, spelling)
		}
	}
	switch {
	case len(found) > 1:
		return nil, fmt.Errorf("wordpress: slug %q in %s: the site's language decides whether that is %q or %q, and both exist; ask for one of them: %w",
			slug, c.route, found[0], found[1], ErrConflict)
	case item == nil || found == nil && strings.Contains(slug, "/"): // "a/b" is not saved as "ab"
		return nil, missing
	}
	return item, nil
}

// withSlug returns the item that the site gives for a text, if any, and its slug in comparable form.
func (c *Collection[T, Q, I]) withSlug(ctx context.Context, base *Request, text string) (item *T, stored string, err error) {
	// WordPress splits a plain value at commas and spaces; some plugins take no list.
	name := "slug"
	if strings.ContainsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		name = "slug[]"
	}
	page := fetchPage[T](ctx, c.client, base.With(Param(name, text)), false)
	if page.err != nil && !ignores(page.err, "slug") {
		return nil, "", page.err
	}
	slugs := slugsIn(page.resp)
	slugs = slugs[:min(len(slugs), len(page.Items))]
	if i := slices.IndexFunc(slugs, func(slug string) bool { return comparableSlug(slug) == comparableSlug(text) }); i >= 0 {
		return &page.Items[i], comparableSlug(text), nil
	}
	// Otherwise all must be the one slug that WordPress made of the text. A single item may go without.
	switch {
	case page.err != nil || len(slugs) == 0:
		return nil, "", page.err
	case len(slugs) == 1 && slugs[0] == "" && !hasSlugMember(page.resp), couldBeSlugOf(slugs[0], text):
		return &page.Items[0], comparableSlug(slugs[0]), nil
	case page.Total > len(slugs):
		return nil, "", &ignoredFilter{route: c.route, name: "slug"}
	}
	return nil, "", nil
}

// hasSlugMember tells a draft's empty slug from a route that sends none.
func hasSlugMember(resp *Response) bool {
	payload, _ := resp.JSON() // it has just been read as a list
	items, _, _, _ := phpjson.UnmarshalList[struct{ Slug *string }](payload, false)
	return len(items) == 0 || items[0].Slug != nil
}

func comparableSlug(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		text = plain
	}
	return strings.ToLower(text)
}

// couldBeSlugOf allows for WordPress having sanitised the text: it lowers the case, drops
// punctuation, escapes non-ASCII and spells accented letters in ASCII, by rules that vary with the locale.
func couldBeSlugOf(stored, asked string) bool {
	stored, asked = comparableSlug(stored), comparableSlug(asked)
	if stored == "" {
		return false
	}
	if !strings.ContainsFunc(asked, func(r rune) bool { return r != '-' && r != '_' && !isASCIIAlphanumeric(r) }) {
		return false // already a slug: nothing to sanitise
	}
	// What survives any sanitising is the ASCII letters and digits, in order.
	for _, r := range asked {
		if isASCIIAlphanumeric(r) {
			_, after, found := strings.Cut(stored, string(r))
			if !found {
				return false
			}
			stored = after
		}
	}
	return true
}

func isASCIIAlphanumeric(r rune) bool { return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' }

// languageSpellings are WordPress's rules for no language in particular, German, Danish, Catalan, and Serbian and Bosnian.
var languageSpellings = [...]*strings.Replacer{
	strings.NewReplacer(),
	strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "ß", "ss"),
	strings.NewReplacer("ø", "oe", "å", "aa"),
	strings.NewReplacer("l·l", "ll"),
	strings.NewReplacer("đ", "dj"),
}

// savedLetters are the characters that WordPress respells other than by taking off an accent.
var savedLetters = map[rune]string{
	'ª': "a", 'º': "o", 'ß': "s", 'æ': "ae", 'ð': "d", 'ø': "o", 'þ': "th", 'đ': "d", 'ħ': "h", 'ı': "i", 'ĳ': "ij", 'ĸ': "k", 'ŀ': "l",
	'ł': "l", 'ŉ': "n", 'ŋ': "n", 'œ': "oe", 'ŧ': "t", 'ſ': "s", 'ǝ': "e", 'ɑ': "a", '€': "e", '£': "", '×': "x", '/': "-",
}

const (
	droppedOnSaving = "\u00ad¡¿«»‹›‘’“”‚‛„‟•©®°…™´ˊ\u0300\u0301\u0304\u030c\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\ufeff\ufffc"
	dashedOnSaving  = "\u00a0\u2011–—\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f"
)

// savedSpellings returns what WordPress may have turned a text into on saving, where looking for the text would not find that.
func savedSpellings(text string) (spellings []string) {
	text = comparableSlug(text)
	for _, language := range languageSpellings {
		var saved strings.Builder
		for _, r := range language.Replace(norm.NFC.String(text)) {
			respelled, listed := savedLetters[r]
			switch bare := []rune(norm.NFD.String(string(r)))[0]; {
			case listed:
				saved.WriteString(respelled)
			case strings.ContainsRune(dashedOnSaving, r):
				saved.WriteByte('-')
			case isASCIIAlphanumeric(bare):
				saved.WriteRune(bare)
			case !strings.ContainsRune(droppedOnSaving, r):
				saved.WriteRune(r)
			}
		}
		if spelling := tidySlug(saved.String()); saved.String() != text && spelling != "" && !slices.Contains(spellings, spelling) {
			spellings = append(spellings, spelling)
		}
	}
	return spellings
}

// tidySlug treats ASCII punctuation and spaces as WordPress does.
func tidySlug(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '.' || r == '-' || r <= unicode.MaxASCII && unicode.IsSpace(r):
			return ' '
		case r > unicode.MaxASCII || r == '_' || isASCIIAlphanumeric(r):
			return r
		}
		return -1
	}, text)
	return strings.Join(strings.Fields(text), "-")
}
