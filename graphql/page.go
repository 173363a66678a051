package graphql

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/rest"
)

// A page is one reply's part of a connection.
type page struct {
	nodes []node
	info  pageInfo
}

type pageInfo struct {
	HasNextPage     *bool  `json:"hasNextPage"`
	HasPreviousPage *bool  `json:"hasPreviousPage"`
	EndCursor       string `json:"endCursor"`
}

type node struct {
	id   string
	path string // for warnings
	json json.RawMessage
}

// readPage refuses a selection that could not be walked even when this page is the only one,
// so that the mistake shows before the list has grown.
func readPage(data json.RawMessage, path string) (*page, error) {
	for name := range strings.SplitSeq(path, ".") {
		if data = member(data, name); data == nil {
			return nil, fmt.Errorf("the reply has nothing at %q; check the connection's Path", path)
		}
		if unlessNull(data) == nil {
			return nil, fmt.Errorf("%s is null, so missing or private: %w", name, rest.ErrNotFound)
		}
	}
	p := new(page)
	info := member(data, "pageInfo")
	if _, err := phpjson.Unmarshal(info, &p.info); err != nil || p.info.HasNextPage == nil || member(info, "endCursor") == nil {
		return nil, fmt.Errorf("%s must select pageInfo { hasNextPage endCursor }", path)
	}
	list := "nodes"
	if member(data, list) == nil {
		list = "edges"
	}
	var entries []json.RawMessage
	if _, err := phpjson.Unmarshal(member(data, list), &entries); err != nil {
		return nil, fmt.Errorf("%s must select nodes or edges", path)
	}
	for i, entry := range entries {
		n := node{path: fmt.Sprintf("data.%s.%s.%d", path, list, i), json: entry}
		if list == "edges" && unlessNull(entry) != nil {
			if n.path, n.json = n.path+".node", member(entry, "node"); n.json == nil {
				return nil, fmt.Errorf("the edges of %s must select node", path)
			}
		}
		if unlessNull(n.json) == nil {
			continue // private, or failed with an error that is reported
		}
		if n.id = cmp.Or(idIn(n.json, "id"), idIn(n.json, "databaseId")); n.id == "" {
			return nil, fmt.Errorf("every node of %s must select id or databaseId, by which repeats are recognised", path)
		}
		p.nodes = append(p.nodes, n)
	}
	return p, nil
}

func idIn(object json.RawMessage, name string) string {
	return string(unlessNull(member(object, name)))
}

// member returns nil if object has no such member.
func member(object json.RawMessage, name string) json.RawMessage {
	for found, value := range phpjson.Members(object) {
		if found == name {
			return value()
		}
	}
	return nil
}
