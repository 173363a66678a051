package dedup_test

import (
	"context"
	"fmt"
	"log"
	"sync"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/wptest"
)

func Example() {
	site := wptest.New()
	defer site.Close()
	id := site.AddPost(wptest.Post{Title: "Hello"}).ID
	site.Inject(wptest.Fault{Delay: time.Second}) // a slow site, so that the calls overlap
	client, _ := wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).WithRequestDeduplication().Build()
	defer client.Close()

	var callers sync.WaitGroup
	for range 10 {
		callers.Go(func() {
			if _, err := client.Posts.Get(context.Background(), id); err != nil {
				log.Print(err)
			}
		})
	}
	callers.Wait()
	fmt.Println("requests:", len(site.Requests()))
	// Output: requests: 1
}
