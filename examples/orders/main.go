// Command orders keeps a folder of JSON files in step with a shop's orders, and prints what changed.
// WP_USER and WP_APP_PASSWORD are a consumer key and its secret, or a user and an application password.
//
//	WP_URL=https://shop.example WP_USER=ck_… WP_APP_PASSWORD=cs_… go run ./examples/orders ./orders
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/mirror"
	"github.com/wordpress/wordpress/retry"
	"github.com/wordpress/wordpress/woocommerce"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: orders FOLDER")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, wordpress.BootstrapFromEnv(), os.Args[1], os.Stdout)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, site *wordpress.Bootstrapper, folder string, out io.Writer) error {
	client, err := site.WithRetryPolicy(retry.Standard()).Build()
	if err != nil {
		return err
	}
	defer client.Close()
	shop := woocommerce.New(client)
	if err := shop.Verify(ctx); err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o700); err != nil { // orders hold names and addresses
		return err
	}
	checkpoint := filepath.Join(folder, "checkpoint")
	since, err := mirror.ReadFile(checkpoint)
	if err != nil {
		return err
	}
	next, err := mirror.Of(client, shop.Orders, woocommerce.OrderQuery{}).Sync(ctx, since, func(change mirror.Change[woocommerce.Order]) error {
		file := filepath.Join(folder, fmt.Sprint(change.ID, ".json"))
		if change.Kind == mirror.Removed {
			fmt.Fprintln(out, change.Kind, change.ID)
			if err := os.Remove(file); !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			return nil
		}
		order := change.Item
		fmt.Fprintln(out, change.Kind, change.ID, order.Status, order.Total, order.Currency)
		data, err := json.MarshalIndent(order, "", "\t")
		if err != nil {
			return err
		}
		return os.WriteFile(file, data, 0o600)
	})
	// The checkpoint covers what was written, even after an error.
	return errors.Join(err, mirror.WriteFile(checkpoint, next))
}
