package mirror

import (
	"crypto/sha256"
	"net/url"
	"slices"
	"strings"
)

func bind(site, route string, query url.Values, user string) binding {
	sum := func(text string) [8]byte {
		whole := sha256.Sum256([]byte(text))
		return [8]byte(whole[:])
	}
	return binding{
		site:  sum(strings.ToLower(strings.TrimRight(site, "/"))),
		query: sum(route + "?" + meaningOf(query).Encode()),
		user:  sum(user),
	}
}

// meaningOf spells alike the queries that select and shape items alike.
func meaningOf(query url.Values) url.Values {
	meaning := url.Values{}
	for name, values := range query {
		name = strings.TrimSuffix(name, "[]")
		for _, value := range values {
			if name == "search" {
				meaning.Add(name, value)
				continue
			}
			for part := range strings.SplitSeq(value, ",") {
				meaning.Add(name, strings.TrimSpace(part))
			}
		}
	}
	for _, name := range [...]string{"page", "per_page", "offset", "order", "orderby"} {
		delete(meaning, name)
	}
	if meaning.Get("context") == "view" {
		delete(meaning, "context")
	}
	for name, values := range meaning {
		meaning[name] = slices.Compact(slices.Sorted(slices.Values(values)))
	}
	return meaning
}
