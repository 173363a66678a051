// Command wpgo diagnoses a WordPress site's API, generates Go types from its schemas, and exports
// its collections as JSON Lines. Run "wpgo --help" for its usage.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/wordpress/wordpress/cmd/wpgo/internal/cli"
)

func main() {
	signal.Ignore(syscall.SIGPIPE) // so that a closed pipe is an error, and the progress bar is wiped
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends even a blocked write
	os.Exit(cli.Run(ctx, os.Args[1:]))
}
