package posts

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const trashSuffix = "__trashed"

// maxSlugBytes leaves room, in WordPress's 200, for trashSuffix and a counter.
// WordPress cuts a longer slug, so different ones would name one post.
const maxSlugBytes = 185

var (
	// plainSlug is text that WordPress has no reason to respell.
	plainSlug = regexp.MustCompile(`^[a-z0-9_]+(-[a-z0-9_]+)*$`)
	// counter is what WordPress appends to a slug that is taken.
	counter = regexp.MustCompile(`-\d+$`)
	trashed = regexp.MustCompile(trashSuffix + `(-\d+)?$`)
)

func checkSlug(slug string) error {
	text := unescapeSlug(slug)
	size := len(text)
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			size += len("%00") - 1
		}
	}
	switch {
	case size > maxSlugBytes:
		return fmt.Errorf("the slug takes %d bytes once percent-encoded, and the limit is %d", size, maxSlugBytes)
	case !utf8.ValidString(text):
		return errors.New("the slug is not UTF-8")
	case only(text, isWordRune) == "" && size == len(text):
		return fmt.Errorf("the slug %q has no letters or digits", slug)
	case trashed.MatchString(slug):
		return fmt.Errorf("the slug %q is one that WordPress gives to trashed posts; leave out %s", slug, trashSuffix)
	}
	return nil
}

// withTrashedForms returns slug and the names that the first few trashed posts with that slug go by.
func withTrashedForms(slug string) []string {
	// WordPress drops the end of "Hello !" but not the middle of "Hello !__trashed".
	stem := strings.TrimRightFunc(slug, func(r rune) bool { return r != '_' && (unicode.IsPunct(r) || unicode.IsSpace(r)) })
	forms := []string{slug, stem + trashSuffix}
	for n := 2; n <= 5; n++ {
		forms = append(forms, fmt.Sprintf("%s%s-%d", stem, trashSuffix, n))
	}
	return forms
}

// spells reports whether stored, in or out of the trash, can be WordPress's spelling of asked.
func spells(stored, asked string) bool {
	stored = trashed.ReplaceAllString(stored, "")
	if plainSlug.MatchString(asked) || stored == "" { // text that WordPress reduces to nothing finds drafts without a slug
		return stored == asked
	}
	return strings.EqualFold(only(unescapeSlug(stored), isWordRune), only(unescapeSlug(asked), isWordRune))
}

// withoutCounter returns WordPress's spelling of asked, given the slug that it stored for a new post.
func withoutCounter(stored, asked string) string {
	if plainSlug.MatchString(asked) {
		return asked
	}
	if only(unescapeSlug(stored), isASCIIDigit) == only(unescapeSlug(asked), isASCIIDigit) {
		return stored
	}
	return counter.ReplaceAllString(stored, "")
}

// sameSlug ignores how a slug is escaped, and whether it is in the trash.
func sameSlug(a, b string) bool {
	return strings.EqualFold(unescapeSlug(trashed.ReplaceAllString(a, "")), unescapeSlug(trashed.ReplaceAllString(b, "")))
}

func unescapeSlug(slug string) string {
	if text, err := url.PathUnescape(slug); err == nil {
		return text
	}
	return slug
}

func only(text string, keep func(rune) bool) string {
	return strings.Map(func(r rune) rune {
		if keep(r) {
			return r
		}
		return -1
	}, text)
}

func isWordRune(r rune) bool   { return unicode.IsLetter(r) || unicode.IsDigit(r) }
func isASCIIDigit(r rune) bool { return '0' <= r && r <= '9' }
