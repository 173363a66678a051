// Import creates a draft for each row of a CSV file with the columns key, title and content, and no header.
// It can be interrupted and run again without duplicating a post.
//
//	WP_URL=https://example.com WP_USER=admin WP_APP_PASSWORD='abcd efgh' go run ./examples/import < posts.csv
package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/posts"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, wordpress.BootstrapFromEnv(), os.Stdin, os.Stdout)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, site *wordpress.Bootstrapper, in io.Reader, out io.Writer) error {
	items, err := readItems(in)
	if err != nil {
		return err
	}
	client, err := site.Build()
	if err != nil {
		return err
	}
	defer client.Close()

	report, err := client.Batch.Import(ctx, batch.Job{
		Route: client.Posts.Route(), Items: items, OnProgress: func(p batch.Progress) { show(out, p) },
	})
	fmt.Fprintf(out, "%d created, %d there already\n", report.Count(batch.Created), report.Count(batch.Existing))
	return err
}

func readItems(in io.Reader) ([]batch.Item, error) {
	text, err := io.ReadAll(in)
	if err != nil {
		return nil, err
	}
	file := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff")))) // spreadsheets save a byte order mark
	file.FieldsPerRecord = 3
	rows, err := file.ReadAll()
	var items []batch.Item
	for _, row := range rows {
		items = append(items, batch.Item{Key: row[0], Input: posts.Input{Title: &row[1], Content: &row[2], Status: posts.StatusDraft}})
	}
	return items, err
}

func show(out io.Writer, p batch.Progress) {
	fmt.Fprintf(out, "%d/%d %s: %s\n", p.Decided, p.Total, p.Item.Key, p.Item.Outcome)
	if p.Item.Rewritten {
		fmt.Fprintln(out, "  its slug is", p.Item.Slug)
	}
	if p.Item.Err != nil {
		fmt.Fprintln(out, " ", p.Item.Err)
	}
}
