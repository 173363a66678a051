package rediscache_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"

	"github.com/redis/go-redis/v9"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/cache/rediscache"
	"github.com/wordpress/wordpress/wptest"
)

// Redis is out of reach here, which costs only the caching.
func Example() {
	site := wptest.New()
	defer site.Close()
	hello := site.AddPost(wptest.Post{Title: "Hello"})

	rdb := redis.NewClient(&redis.Options{ // yours has an Addr instead
		Dialer: func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("unplugged") },
	})
	defer rdb.Close()
	store, err := rediscache.New(rdb, rediscache.Options{})
	if err != nil {
		log.Print(err)
		return
	}
	defer store.Close()

	client, _ := wordpress.Bootstrap(site.URL).
		WithHTTPClient(site.HTTPClient()).
		WithCache(cache.Options{Store: store, OnError: func(error) { fmt.Println("Redis failed") }}).
		Build()
	defer client.Close()

	post, err := client.Posts.Get(context.Background(), hello.ID)
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(post.Title.Text())
	// Output:
	// Redis failed
	// Hello
}
