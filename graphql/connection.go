package graphql

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxPageSize is where WPGraphQL cuts a page, unless the site has changed that.
const maxPageSize = "100"

// Connection describes a list for [All] to walk.
type Connection struct {
	// Document is a query that gives the connection a first argument, and a variable as its after argument.
	// It selects pageInfo { hasNextPage endCursor }, and nodes or edges { node } with id or databaseId.
	// If several connections take a variable there, the one to walk calls it $after.
	Document string
	// Path leads from the reply's data to the connection, with dots: "posts" or "category.posts".
	Path string
	// Variables is nil, a map or a struct. The page size is 100 if its variable has no value or default.
	// A value for the cursor's variable starts the walk after that cursor.
	Variables any
}

// paging holds a connection's variables, among which the cursor changes from page to page.
type paging struct {
	variables map[string]json.RawMessage
	cursorVar string
}

func (c Connection) paging(operation string) (*paging, error) {
	if strings.TrimSpace(c.Path) == "" {
		return nil, errors.New(`the connection has no Path, such as "posts"`)
	}
	if mayWrite(c.Document, strings.TrimSpace(operation)) {
		return nil, errors.New("a mutation cannot be walked: it would run once for each page")
	}
	p := &paging{variables: map[string]json.RawMessage{}}
	encoded, err := encodeVariables(c.Variables)
	if err == nil && encoded != nil {
		err = json.Unmarshal(encoded, &p.variables)
	}
	if err != nil {
		return nil, err
	}
	document := slices.Collect(tokens(c.Document))
	arguments, err := pagedArguments(document)
	if err != nil {
		return nil, err
	}
	p.cursorVar = strings.TrimPrefix(arguments["after"], "$")
	return p, p.settleSize(arguments["first"], document)
}

// settleSize insists on a page size: without one WPGraphQL sends ten nodes and denies that there are more.
func (p *paging) settleSize(size string, document []string) error {
	if name, isVariable := strings.CutPrefix(size, "$"); isVariable {
		if size = string(unlessNull(p.variables[name])); size == "" {
			size = defaultOf(name, document)
			p.variables[name] = json.RawMessage(size)
		}
	}
	if n, err := strconv.Atoi(size); err != nil || n < 1 {
		return fmt.Errorf("the connection needs a first argument of 1 or more, not %q", size)
	}
	return nil
}

// defaultOf finds the default in a declaration such as "$first: Int! = 20".
func defaultOf(name string, document []string) string {
	for i := range document {
		for _, declaration := range [][]string{{"$", name, ":", "Int", "="}, {"$", name, ":", "Int", "!", "="}} {
			if end := i + len(declaration); end < len(document) && slices.Equal(document[i:end], declaration) {
				return document[end]
			}
		}
	}
	return maxPageSize
}

// pagedArguments returns the arguments of the field whose after argument is the cursor.
func pagedArguments(document []string) (map[string]string, error) {
	var found []map[string]string
	for i := 0; i < len(document); i++ {
		if document[i] != "(" {
			continue
		}
		arguments, size := readArguments(document[i+1:])
		if arguments["after"] == "$after" {
			return arguments, nil
		}
		if strings.HasPrefix(arguments["after"], "$") {
			found = append(found, arguments)
		}
		i += size
	}
	if len(found) != 1 {
		return nil, errors.New("the document must pass the cursor to one connection, as in posts(first: $first, after: $after)")
	}
	return found[0], nil
}

// readArguments maps each argument before the closing parenthesis to its variable, or its value's first token.
func readArguments(list []string) (arguments map[string]string, size int) {
	if size = slices.Index(list, ")"); size < 0 {
		size = len(list)
	}
	arguments = map[string]string{}
	depth := 0
	for i, token := range list[:size] {
		switch {
		case token == "{":
			depth++
		case token == "}":
			depth--
		case token == ":" && depth == 0 && i > 0 && i+1 < size:
			value := list[i+1]
			if value == "$" && i+2 < size {
				value += list[i+2]
			}
			arguments[list[i-1]] = value
		}
	}
	return arguments, size
}

func (p *paging) cursor() string {
	var cursor string
	_ = json.Unmarshal(p.variables[p.cursorVar], &cursor) // anything but text is for the site to refuse
	return cursor
}

func (p *paging) moveTo(cursor string) {
	p.variables[p.cursorVar], _ = json.Marshal(cursor) // a string always encodes
}
