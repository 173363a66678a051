package cli

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wordpress/wordpress/cmd/wpgo/internal/export"
	"github.com/wordpress/wordpress/cmd/wpgo/internal/publish"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

const maxParallel = 32

type exportFlags struct {
	job                   export.Job
	query, params, fields []string
	filters               []string // the names in query and in the route
	edit, embed           bool
	quiet                 bool
	parallel              int
	markdownDir           string
	force                 bool
}

func exportCommand(conn *connection) *cobra.Command {
	var f exportFlags
	cmd := &cobra.Command{
		Use:   "export ROUTE",
		Short: "Print a collection as JSON Lines, or only its changes, or write posts as Markdown",
		Long: `Export prints each item of a collection as one line of JSON, by ascending id. An item that exists
throughout the run is printed exactly once, whatever else changes on the site meanwhile.

ROUTE is a route such as /wc/v3/orders. A name alone, such as posts, is taken from /wp/v2.

With --checkpoint each line is a change: {"kind":"added"|"changed"|"removed","id":7,"item":{...}}.
The file is replaced once all the output is written. A run that fails leaves it alone, so the next
run prints the same changes again.

With --markdown each post becomes a file that 'wpgo publish' reads back. A file that was edited
since is reported and left alone.`,
		Example: `  wpgo export posts > posts.jsonl
  wpgo export posts --edit -q status=any --fields id,title,content
  wpgo export /wp/v2/events --checkpoint events.checkpoint >> changes.jsonl
  wpgo export posts -q status=any --markdown articles`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			job, err := f.resolve(args[0])
			if err != nil {
				return err
			}
			s, err := conn.open(retry.Standard())
			if err != nil {
				return err
			}
			defer s.Close()
			if f.edit && s.user == "" {
				return errors.New("--edit needs credentials: set WP_USER and WP_APP_PASSWORD")
			}
			if f.markdownDir != "" && s.user == "" {
				return errors.New("--markdown needs credentials, to read raw content: set WP_USER and WP_APP_PASSWORD")
			}
			if err := export.CheckFilters(cmd.Context(), s, job.Route, f.filters); errors.Is(err, export.ErrUndeclared) {
				say(fmt.Sprintf("%v, so a misspelt one would go unnoticed", err))
			} else if err != nil {
				return failed(err)
			}
			if f.markdownDir != "" {
				files := publish.Job{Dir: f.markdownDir, Force: f.force, Out: os.Stdout, Progress: job.Progress, Say: say, Verify: s.verify}
				return failed(files.Export(cmd.Context(), s.WordpressClient, job.Route, job.Query, rest.Parallel(f.parallel)))
			}
			job.Verify = s.verify
			count, err := job.Run(cmd.Context(), s, os.Stdout)
			if err != nil && count > 0 {
				return failed(fmt.Errorf("%w\nthe output is incomplete", err))
			}
			if err == nil && job.Progress != nil {
				say(fmt.Sprintf("lines written: %d", count))
			}
			return failed(err)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.query, "query", "q", nil, "a filter as `name=value`, without URL escapes; may be repeated")
	flags.StringArrayVar(&f.params, "param", nil, "like --query, for a `name=value` that a plugin reads but the route does not declare")
	flags.StringSliceVar(&f.fields, "fields", nil, "keep only these `names`, besides id")
	flags.BoolVar(&f.edit, "edit", false, "add raw content and private fields; needs credentials")
	flags.BoolVar(&f.embed, "embed", false, "include linked items, such as authors and terms")
	flags.IntVar(&f.parallel, "parallel", 1, "how many requests to have in flight")
	flags.BoolVar(&f.quiet, "quiet", false, "show no progress bar")
	flags.StringVar(&f.job.Checkpoint, "checkpoint", "", "print only the changes since the run that wrote this `file`")
	flags.BoolVar(&f.job.Full, "full", false, "with --checkpoint, compare whole items, to find text that changed without an edit")
	flags.BoolVar(&f.job.Inexact, "inexact", false, "keep the query's order and page, or read a route without numeric ids")
	flags.StringVar(&f.markdownDir, "markdown", "", "write each post as a Markdown file in this `folder`")
	flags.BoolVar(&f.force, "force", false, "with --markdown, overwrite files that were edited")
	cmd.MarkFlagsMutuallyExclusive("checkpoint", "inexact")
	for _, other := range []string{"checkpoint", "inexact", "fields", "embed"} {
		cmd.MarkFlagsMutuallyExclusive("markdown", other)
	}
	return cmd
}

func (f *exportFlags) resolve(typedRoute string) (export.Job, error) {
	job := f.job
	if job.Checkpoint == "-" {
		return job, errors.New("--checkpoint needs the name of a file")
	}
	if job.Full && job.Checkpoint == "" {
		return job, errors.New("--full needs --checkpoint")
	}
	if f.force && f.markdownDir == "" {
		return job, errors.New("--force needs --markdown")
	}
	if f.parallel < 1 || f.parallel > maxParallel {
		return job, fmt.Errorf("--parallel must be from 1 to %d", maxParallel)
	}
	path, rawQuery, _ := strings.Cut(typedRoute, "?")
	var err error
	if job.Route, err = parseRoute(path); err != nil {
		return job, err
	}
	if strings.Count(job.Route, "/") == 1 {
		job.Route = "/wp/v2" + job.Route
	}
	if job.Query, err = url.ParseQuery(strings.TrimSpace(rawQuery)); err != nil {
		return job, fmt.Errorf("cannot read the query in the route: %w", err)
	}
	if err := addPairs(job.Query, f.query, "--query"); err != nil {
		return job, err
	}
	f.filters = slices.Sorted(maps.Keys(job.Query))
	if err := addPairs(job.Query, f.params, "--param"); err != nil {
		return job, err
	}
	for _, name := range []string{"page", "offset", "order", "orderby"} {
		if job.Query.Has(name) && !job.Inexact {
			return job, fmt.Errorf("export reads the whole collection by id, so the query cannot have %s; --inexact allows it", name)
		}
	}
	if f.markdownDir != "" && (job.Query.Has("_fields") || job.Query.Has("context")) {
		return job, errors.New("--markdown reads whole posts, so the query cannot have _fields or context")
	}
	job.Options = []rest.Option{rest.Parallel(f.parallel), rest.Fields(f.fields...)}
	if f.edit {
		job.Options = append(job.Options, rest.Edit())
	}
	if f.embed {
		job.Options = append(job.Options, rest.Embed())
	}
	job.Progress = progressTerminal(f.quiet)
	return job, nil
}

func addPairs(query url.Values, pairs []string, flag string) error {
	for _, pair := range pairs {
		name, value, found := strings.Cut(pair, "=")
		if name = strings.TrimSpace(name); !found || name == "" {
			return fmt.Errorf("each %s must be of the form name=value", flag) // not quoted, since it may hold a key
		}
		query.Add(name, value)
	}
	return nil
}

// parseRoute reads a route as people type it. It does not quote an address, which may hold a password.
func parseRoute(typed string) (string, error) {
	route := strings.TrimPrefix(strings.Trim(strings.TrimSpace(typed), "/"), "wp-json/")
	first, _, _ := strings.Cut(route, "/")
	switch {
	case route == "":
		return "", errors.New("the route is empty; give one such as /wp/v2/posts")
	case strings.Contains(first, ":") || strings.Contains(route, "/wp-json/"):
		return "", errors.New("give a route such as /wp/v2/posts, and the site's address in WP_URL or --url")
	}
	return "/" + route, nil
}
