// Command mirror keeps a folder of JSON files in step with a site's published posts.
//
//	go run ./examples/mirror -watch 1m https://example.com ./posts
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/mirror"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/retry"
)

func main() {
	interval := flag.Duration("watch", 0, "go on polling at this interval")
	flag.Parse()
	if flag.NArg() != 2 {
		log.Fatal("usage: mirror [-watch INTERVAL] SITE FOLDER")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, flag.Arg(0), flag.Arg(1), *interval)
	stop()
	if err != nil && !errors.Is(err, context.Canceled) {
		log.Fatal(err)
	}
}

func run(ctx context.Context, site, folder string, interval time.Duration) error {
	client, err := wordpress.Bootstrap(site).WithRetryPolicy(retry.Standard()).Build()
	if err != nil {
		return err
	}
	defer client.Close()
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	file := filepath.Join(folder, "checkpoint")
	since, err := mirror.ReadFile(file)
	if err != nil {
		return err
	}
	save := func(c mirror.Checkpoint) error { return mirror.WriteFile(file, c) }
	handle := func(change mirror.Change[posts.Post]) error { return apply(folder, change) }

	feed := mirror.Of(client, client.Posts, posts.Query{})
	if interval == 0 {
		next, err := feed.Sync(ctx, since, handle)
		return errors.Join(err, save(next))
	}
	_, err = feed.Watch(ctx, since, mirror.WatchOptions{
		Interval: interval,
		Save:     save,
		OnError:  func(err error) error { log.Print(err); return nil },
	}, handle)
	return err
}

// apply is safe to repeat, since a change can be delivered twice.
func apply(folder string, change mirror.Change[posts.Post]) error {
	fmt.Println(change.Kind, change.ID)
	name := filepath.Join(folder, fmt.Sprintf("%d.json", change.ID))
	if change.Kind == mirror.Removed {
		if err := os.Remove(name); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	data, err := json.MarshalIndent(change.Item, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o644)
}
