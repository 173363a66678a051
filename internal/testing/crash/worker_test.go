//go:build unix

package crash

import (
	"context"
	"io"
	"log"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/outbox"
)

// A worker's requests say who sent them, and under which site name.
const workerHeader, siteHeader = "X-Crash-Worker", "X-Crash-Site"

// siteNames all stand for one WordPress. There are two, so that two workers have work.
var siteNames = []string{"a", "b"}

func TestMain(m *testing.M) {
	if source := os.Getenv("CRASH_WORKER_OF"); source != "" {
		log.Fatal(work(source))
	}
	os.Exit(m.Run())
}

// work is the whole program of a worker. It ends when the test's process does.
func work(source string) error {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	box, err := outbox.Open(ctx, source)
	if err != nil {
		return err
	}
	clients := map[string]*wordpress.WordpressClient{}
	for _, name := range siteNames {
		clients[name], err = wordpress.Bootstrap(os.Getenv("WP_URL")).WithAuth(auth.AppPassword(os.Getenv("WP_USER"), os.Getenv("WP_APP_PASSWORD"))).
			WithHeader(workerHeader, strconv.Itoa(os.Getpid())).WithHeader(siteHeader, name).Build()
		if err != nil {
			return err
		}
	}
	return box.Run(ctx, func(_ context.Context, site string) (*wordpress.WordpressClient, error) { return clients[site], nil })
}

func startWorker(env []string, logTo *os.File) (*exec.Cmd, error) {
	worker := exec.Command(os.Args[0])
	worker.Env, worker.Stderr = append(os.Environ(), env...), logTo
	if _, err := worker.StdinPipe(); err != nil {
		return nil, err
	}
	return worker, worker.Start()
}
