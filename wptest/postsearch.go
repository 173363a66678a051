package wptest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

const maxSearchWords = 9

var (
	searchWord  = regexp.MustCompile(`"[^"]*"?|[^\s,"+]+`)
	skippedWord = regexp.MustCompile(`(?i)^(?:[a-z0-]?|about|an|are|as|at|be|by|com|for|from|how|in|is|it|of|on|or|that|the|this|to|was|what|when|where|who|will|with|www)$`)
)

// searchWords splits a search into words and quoted phrases, without single letters and common
// English words. If that leaves none or too many, the search is one phrase.
func searchWords(search string) []string {
	var words []string
	for _, word := range searchWord.FindAllString(search, -1) {
		if word = strings.Trim(word, `"'`); !skippedWord.MatchString(word) {
			words = append(words, fold(word))
		}
	}
	if len(words) == 0 || len(words) > maxSearchWords {
		return []string{fold(search)}
	}
	return words
}

// postSearch requires every word of the search, and the absence of those after a minus sign.
func (c *call) postSearch() filter[*post] {
	search, matches := strings.TrimSpace(c.str("search")), strings.Contains
	if search == "" {
		return nil
	}
	if c.has("search_semantics") {
		matches = func(text, word string) bool { return text == word }
	}
	var f filter[*post]
	for _, word := range searchWords(search) {
		word, unwanted := strings.CutPrefix(word, "-")
		f.add(func(p *post) bool {
			texts := c.searchedColumns(map[string]string{"post_title": p.Title, "post_content": p.Content, "post_excerpt": p.Excerpt})
			if p.file != nil {
				texts = append(texts, p.file.path)
			}
			return slices.ContainsFunc(texts, func(text string) bool { return matches(fold(text), word) }) != unwanted
		})
	}
	if c.user == nil {
		f.add(func(p *post) bool { return p.Password == "" })
	}
	return f
}

// sortByRelevance puts the best matches first, and the newest first among equals.
func (c *call) sortByRelevance(posts []*post) {
	search := strings.TrimSpace(c.str("search"))
	phrase, words, several := fold(search), searchWords(search), len(searchWord.FindAllString(search, 2)) > 1
	rank := by(func(p *post) int {
		inTitle := 0
		for _, word := range words {
			if strings.Contains(fold(p.Title), word) {
				inTitle++
			}
		}
		return slices.Index([]bool{
			several && strings.Contains(fold(p.Title), phrase),
			inTitle == len(words),
			inTitle > 0,
			several && strings.Contains(fold(p.Excerpt), phrase),
			several && strings.Contains(fold(p.Content), phrase),
			true,
		}, true)
	})
	slices.SortFunc(posts, func(a, b *post) int { return cmp.Or(rank(a, b), b.Date.Compare(a.Date), cmp.Compare(b.ID, a.ID)) })
}
