package concurrency_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/concurrency"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

func Example() {
	site := wptest.New()
	defer site.Close()
	site.Inject(wptest.Fault{Status: http.StatusBadGateway, Times: wptest.Always})
	client, _ := wordpress.Bootstrap(site.URL).
		WithHTTPClient(site.HTTPClient()).
		WithMaxConcurrentRequests(6).
		WithCircuitBreaker(concurrency.BreakerOptions{Failures: 2, Cooldown: time.Minute}).
		Build()
	defer client.Close()

	for range 3 {
		_, err := client.Posts.Get(context.Background(), 1)
		fmt.Println("held back:", errors.Is(err, rest.ErrCircuitOpen))
	}
	// Output:
	// held back: false
	// held back: false
	// held back: true
}
