package wptest_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

func Example() {
	site := wptest.New() // in a test, wptest.NewServer(t)
	defer site.Close()
	site.AddPost(wptest.Post{Title: "Hello"})

	client, err := wordpress.Bootstrap(site.URL).
		WithHTTPClient(site.HTTPClient()).
		WithAuth(auth.AppPassword(site.Admin.Username, site.Admin.AppPassword)).
		Build()
	if err != nil {
		log.Panic(err)
	}
	defer client.Close()

	post, err := client.Posts.Create(context.Background(), posts.Input{Title: new("Hello"), Status: posts.StatusPublish})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(post.Slug, len(site.Posts("post")))
	// Output: hello-2 2
}

func ExampleServer_Inject() {
	site := wptest.New()
	defer site.Close()
	site.Inject(wptest.Fault{Method: "POST", Route: "/wp/v2/posts", DropReply: true})

	client, err := wordpress.Bootstrap(site.URL).
		WithHTTPClient(site.HTTPClient()).
		WithAuth(auth.AppPassword(site.Editor.Username, site.Editor.AppPassword)).
		Build()
	if err != nil {
		log.Panic(err)
	}
	defer client.Close()

	_, err = client.Posts.Create(context.Background(), posts.Input{Title: new("Hello")})
	fmt.Println("outcome unknown:", errors.Is(err, rest.ErrOutcomeUnknown))
	fmt.Println("saved anyway:", site.Posts("post")[0].Title)
	// Output:
	// outcome unknown: true
	// saved anyway: Hello
}

func ExampleServer_Handle() {
	site := wptest.New()
	defer site.Close()
	site.Handle("GET /wc/v3/orders/{id}", func(w http.ResponseWriter, r *http.Request) {
		if _, ok := wptest.Caller(r.Context()); !ok {
			(&wptest.Error{Status: http.StatusUnauthorized, Code: "woocommerce_rest_cannot_view"}).ServeHTTP(w, r)
			return
		}
		fmt.Fprintf(w, `{"number":%q}`, r.PathValue("id"))
	})

	resp, err := site.HTTPClient().Get(site.URL + "/wp-json/wc/v3/orders/7")
	if err != nil {
		log.Panic(err)
	}
	defer resp.Body.Close()
	for _, r := range site.Requests() {
		fmt.Println(r.Method, r.Route, r.Status)
	}
	// Output: GET /wc/v3/orders/7 401
}
