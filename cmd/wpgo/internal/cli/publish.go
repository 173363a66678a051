package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/wordpress/wordpress/cmd/wpgo/internal/publish"
	"github.com/wordpress/wordpress/retry"
)

func publishCommand(conn *connection) *cobra.Command {
	job := publish.Job{Out: os.Stdout, Say: say}
	var quiet bool
	cmd := &cobra.Command{
		Use:   "publish DIR",
		Short: "Publish the Markdown files under a folder",
		Long: `Publish makes a post of each Markdown file under a folder, or updates the one that it made before.
Local images are uploaded once, and links between files become permalinks. A post that was edited on
the site is reported and left alone. The command keeps no files, and is safe to run again after any failure.

A file may begin with front matter, all of it optional:

  ---
  title: Opening hours     # default: a first "# Heading", or the file's name
  slug: opening-hours      # default: the file's name
  status: publish          # a new post's default: draft
  type: post
  date: 2026-03-01 09:30   # on the site's clock, unless it has an offset
  categories: [News > Local]
  tags: [shop, hours]
  featured_image: img/door.jpg
  ---`,
		Example: `  wpgo publish --dry-run articles
  wpgo publish articles`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			job.Dir, job.Progress = args[0], progressTerminal(quiet)
			if info, err := os.Stat(job.Dir); err != nil || !info.IsDir() {
				return fmt.Errorf("%q is not a folder", job.Dir)
			}
			s, err := conn.open(retry.Standard())
			if err != nil {
				return err
			}
			defer s.Close()
			if s.user == "" {
				return errors.New("publish needs credentials: set WP_USER and WP_APP_PASSWORD")
			}
			job.Verify = s.verify
			return failed(job.Publish(cmd.Context(), s.WordpressClient))
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&job.DryRun, "dry-run", false, "say what would change, and change nothing")
	flags.BoolVar(&job.Force, "force", false, "overwrite posts that were edited on the site")
	flags.BoolVar(&job.Move, "move", false, "where a file has a new slug, name or parent, move its post")
	flags.BoolVar(&job.Copy, "copy", false, "where a file resembles a post with another address, make a second post")
	cmd.MarkFlagsMutuallyExclusive("move", "copy")
	flags.BoolVar(&quiet, "quiet", false, "show no progress bar")
	return cmd
}

// progressTerminal is nil where a bar is not wanted.
func progressTerminal(quiet bool) io.Writer {
	if quiet || !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil
	}
	return os.Stderr
}
