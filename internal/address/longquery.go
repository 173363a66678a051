package address

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/rest"
)

const (
	// WordPress repeats a query twice in its Link header, spelling out each index of a list. nginx has 4 KiB
	// for all headers and its cache's key, and answers 502 past that. longQuery is what fits, in Link's spelling.
	longQuery = 800
	// longParam is the size from which a parameter is worth moving.
	longParam = 100
	// longAddress is the request line that nginx and Apache allow. nginx ends an HTTP/2 connection, and so other callers' requests, over more.
	longAddress = 8000
)

// withQueryInBody returns a read as a POST that carries its long parameters as JSON, or nil if it can go as it is.
// WordPress's own routes read those as they read the query. A plugin's may not, and would then ignore a filter.
func withQueryInBody(req *rest.Request) *rest.Request {
	if req.Method != http.MethodGet || req.Body != nil || len(req.Query) == 0 || !strings.HasPrefix(req.Route, "/wp/v2/") {
		return nil
	}
	sizes, total := map[string]int{}, 0
	for name, values := range req.Query {
		for _, value := range values {
			size := len(url.QueryEscape(value)) + (strings.Count(value, ",")+1)*(len(name)+len("&%5B00%5D="))
			if total += size; !strings.HasPrefix(name, "_") { // WordPress reads those from the URL alone
				sizes[phpform.VariableName(name)] += size
			}
		}
	}
	if total <= longQuery || fitsOnePage(req.Query, total-sizes["include"]) {
		return nil
	}
	post, moved := req.Clone(), url.Values{}
	for name, values := range req.Query {
		if sizes[phpform.VariableName(name)] >= longParam {
			moved[name] = values
			delete(post.Query, name)
		}
	}
	members, ok := phpform.Nested(moved)
	if !ok || len(moved) == 0 {
		return nil
	}
	body, _ := json.Marshal(members) // text always encodes
	post.Body = rest.Bytes{Data: body}
	post.Header.Set("Content-Type", "application/json")
	post.Query.Set(pipeline.MethodParam, http.MethodGet)
	post.Header.Set("X-Http-Method-Override", http.MethodGet) // or a server that drops the query would make it a create
	return post
}

// fitsOnePage reports a lookup by ids whose reply has no other page to link to. It stays a GET, which a CDN can keep.
func fitsOnePage(query url.Values, otherParams int) bool {
	perPage, _ := strconv.Atoi(query.Get("per_page"))
	page := query.Get("page")
	return otherParams <= longQuery && len(phpform.Names(query, "include")) <= perPage && (page == "" || page == "1") && !query.Has("offset")
}
