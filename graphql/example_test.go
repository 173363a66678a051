package graphql_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/graphql"
)

// exampleClient talks to a site that always gives this reply.
func exampleClient(reply string) (client *wordpress.WordpressClient, stop func()) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, reply)
	}))
	client, err := wordpress.Bootstrap(site.URL).Build()
	if err != nil {
		log.Fatal(err)
	}
	return client, func() { client.Close(); site.Close() }
}

func ExampleService_Query() {
	client, stop := exampleClient(`{"data": {"generalSettings": {"title": "Field Notes"}, "post": null},
		"errors": [{"message": "The ID input is invalid.", "path": ["post"]}]}`)
	defer stop()

	var out struct {
		GeneralSettings struct{ Title string }
		Post            *struct{ Title string }
	}
	err := client.GraphQL.Query(context.Background(),
		`query($id: ID!) { generalSettings { title } post(id: $id) { title } }`, map[string]any{"id": "x"}, &out)
	if e, ok := errors.AsType[*graphql.Error](err); ok && e.Partial {
		fmt.Println(e.Errors[0])
	} else if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(out.GeneralSettings.Title)
	// Output:
	// post: The ID input is invalid.
	// Field Notes
}

func ExampleAll() {
	client, stop := exampleClient(`{"data": {"posts": {"pageInfo": {"hasNextPage": false, "endCursor": "b"},
		"nodes": [{"id": "a", "title": "Spring"}, {"id": "b", "title": "Summer"}]}}}`)
	defer stop()

	type Post struct{ ID, Title string }
	posts := graphql.Connection{Path: "posts", Document: `query($first: Int, $after: String) {
		posts(first: $first, after: $after) { pageInfo { hasNextPage endCursor } nodes { id title } }
	}`}
	for post, err := range graphql.All[Post](context.Background(), client.GraphQL, posts) {
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(post.Title)
	}
	// Output:
	// Spring
	// Summer
}
