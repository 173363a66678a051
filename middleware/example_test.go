package middleware_test

import (
	"context"
	"fmt"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/middleware"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

func ExampleMiddleware() {
	inFrench := func(next rest.Doer) rest.Doer {
		return rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
			return next.Do(ctx, req.With(rest.Header("Accept-Language", "fr")))
		})
	}
	site := wptest.New()
	defer site.Close()
	client, _ := wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).WithMiddleware(inFrench).Build()
	defer client.Close()

	_, _ = client.Categories.Get(context.Background(), 1)
	fmt.Println(site.Requests()[0].Header.Get("Accept-Language"))
	// Output: fr
}

func ExampleHooks() {
	hooks := middleware.Hooks{
		AfterCall: func(_ context.Context, call middleware.Call, result middleware.CallResult) {
			fmt.Println(call.Method, call.Template, result.StatusCode, result.Code, result.Attempts)
		},
	}
	site := wptest.New()
	defer site.Close()
	client, _ := wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).WithHooks(hooks).Build()
	defer client.Close()

	_, _ = client.Posts.Get(context.Background(), 42)
	// Output: GET /wp/v2/posts/{id} 404 rest_post_invalid_id 1
}
