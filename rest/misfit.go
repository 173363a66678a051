package rest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/internal/phpjson"
)

// A short list has no paging link to repeat the query, so only its items can suggest that the query was lost.
// These signs are no proof: they lead to one more request, which is.

// startsTooSoon reports the whole list in answer to a query that skips its start.
func (l listing) startsTooSoon() bool {
	page, offset := l.req.Query.Get("page"), l.req.Query.Get("offset")
	return l.items == countIn(l.resp.Header, "X-Wp-Total") && (page != "" && page != "1" || offset != "" && offset != "0")
}

// memberFilters name the member of an item that a parameter asks about.
var memberFilters = map[string]string{
	"status": "status", "sticky": "sticky", "format": "format", "menu_order": "menu_order", "type": "type", "roles": "roles",
	"author": "author", "parent": "parent", "post": "post", "categories": "categories", "tags": "tags", "menus": "menus", "media_type": "mime_type",
	"exclude": "id", "author_exclude": "author", "parent_exclude": "parent", "categories_exclude": "categories", "tags_exclude": "tags",
	"after": "date_gmt", "before": "date_gmt", "modified_after": "modified_gmt", "modified_before": "modified_gmt", "search": "id",
}

// hasMisfit reports an item that does not seem to pass one of WordPress's own filters.
func (l listing) hasMisfit() bool {
	var items [][]byte
	for param := range l.req.Query {
		name := strings.TrimSuffix(param, "[]")
		member := memberFilters[strings.TrimSuffix(name, "[terms]")]
		if member == "" || !selects(name, l.req.Query[param]) {
			continue
		}
		if items == nil {
			payload, _ := l.resp.JSON() // it has just been read as a list
			items = slices.Collect(phpjson.Elements(payload))
		}
		asked := phpform.Names(l.req.Query, name)
		for _, item := range items {
			if name == "search" && l.holdsWhole(item) && !mentions(item, asked) || name != "search" && !fits(item, member, name, asked) {
				return true
			}
		}
	}
	return false
}

// holdsWhole is false of an item that was asked for in part, whether by the caller or for its type.
func (l listing) holdsWhole(item []byte) bool {
	for name := range phpjson.Members(item) {
		if name == "_links" || name == "content" {
			return !l.req.Query.Has("_fields")
		}
	}
	return false
}

func mentions(item []byte, words []string) bool {
	var value any
	_, _ = phpjson.Unmarshal(item, &value) // what cannot be read mentions nothing
	text := strings.ToLower(fmt.Sprint(value))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, strings.ToLower(word)) })
}

// fits is true of an item that lacks the member.
func fits(item []byte, member, filter string, asked []string) bool {
	for name, value := range phpjson.Members(item) {
		if name != member || len(asked) == 0 {
			continue
		}
		held := strings.FieldsFunc(string(value()), func(r rune) bool { return strings.ContainsRune("[]\"\\/, \n", r) })
		if strings.HasSuffix(member, "_gmt") {
			bound, _ := time.Parse(time.RFC3339, asked[0])
			return strings.Join(held, "") > bound.UTC().Format("2006-01-02T15:04:05") == strings.HasSuffix(filter, "after")
		}
		shared := slices.ContainsFunc(held, func(text string) bool {
			return slices.Contains(asked, text) || text == "approved" && asked[0] == "approve"
		})
		return shared != strings.Contains(filter, "exclude") || asked[0] == "any" || asked[0] == "all"
	}
	return true
}
