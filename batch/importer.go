package batch

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/wordpress/wordpress/internal/claim"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

const (
	defaultMaxFailures = 5
	// firstPause follows a failure, and doubles with each further one.
	firstPause = 500 * time.Millisecond
	// longestPause is the most that an import waits between requests. It stops for a site that asks for more.
	longestPause = 2 * time.Minute
)

type importer struct {
	service *Service
	job     Job
	opts    []rest.Option
	pause   time.Duration
	entries []*entry
	finder  *finder
	claims  *claim.Run

	decided   int
	moment    int     // grows with each write and wait, which outdate a look
	inVain    int     // rounds in a row that only waited
	surplus   []int64 // to delete
	abandoned []int64 // the same, but at once or not at all, since another run may come to publish them
	singly    bool    // the host or the route turns batches away
}

func newImporter(s *Service, job Job, opts []rest.Option) *importer {
	job.Route = cleanRoute(job.Route)
	job.MaxFailures = cmp.Or(max(job.MaxFailures, 0), defaultMaxFailures)
	patience := cmp.Or(max(job.Settle, 0), claim.DefaultPatience)
	pause := min(patience/4, firstPause)
	opts = slices.Concat(opts, []rest.Option{
		rest.Param("_fields", "id,slug,status,parent,title.raw,name"), rest.Param("_embed"), rest.Value(validationKey{}, false),
	})
	lookups := slices.Concat([]rest.Option{rest.Retry(&retry.Policy{MaxAttempts: job.MaxFailures, BaseDelay: pause, MaxRetryAfter: longestPause})}, opts)
	return &importer{service: s, job: job, opts: opts, pause: pause, claims: claim.NewRun(s.client, job.Route, patience, lookups), finder: &finder{
		client:  s.client,
		items:   rest.NewCollection[stored, url.Values, struct{}](s.client, job.Route),
		opts:    slices.Concat(lookups, []rest.Option{rest.Edit(), rest.NoCache()}),
		claimed: map[int64]bool{},
	}}
}

// prepare reads the items and reports all that are invalid.
func (im *importer) prepare() error {
	invalid := &service.Failures{Noun: "items", Total: len(im.job.Items)}
	bySlug := map[string][]*entry{}
	for i, item := range im.job.Items {
		e := &entry{index: i, Imported: Imported{Key: item.Key}}
		im.entries = append(im.entries, e)
		err := e.read(item)
		for _, other := range bySlug[e.wantedSlug] {
			if err == nil && e.mayBeSibling(other.parent) {
				err = fmt.Errorf("item %d has the same key, which as a slug is %q", other.index, e.wantedSlug)
			}
		}
		if err != nil {
			e.Outcome, e.Err = Refused, e.refusal(err)
			invalid.Add(fmt.Sprintf("item %d", i), e.Err)
			continue
		}
		bySlug[e.wantedSlug] = append(bySlug[e.wantedSlug], e)
	}
	if _, err := Create(im.job.Route, nil).encode(nil); err != nil {
		return fmt.Errorf("wordpress: cannot import into %q: %w", im.job.Route, err)
	}
	return invalid.Err()
}

func (im *importer) run(ctx context.Context) error {
	if len(im.entries) == 0 {
		return nil
	}
	base := new(rest.Request).With(im.opts...)
	route := im.service.describe(ctx, base, im.job.Route)
	for _, e := range im.entries {
		if route.hasDrafts(e.fields) {
			e.key = im.claims.Key(e.wantedSlug, e.fields)
			e.key.SpareEdits = !im.job.Overwrite
		}
	}
	if slices.ContainsFunc(im.entries, func(e *entry) bool { return e.key != nil }) {
		im.finder.opts = append(im.finder.opts, rest.Param("status", strings.Join(everyStatus(route), ",")))
	}
	defer im.tidy(ctx)
	if err := im.look(ctx, im.entries); err != nil {
		return err
	}
	queue := undecided(im.entries)
	return im.writeAll(ctx, queue, im.service.chunkSize(ctx, base, len(queue)))
}

// hasDrafts tells a post type from a taxonomy or the users. If the host blocks OPTIONS, the input has to.
func (d description) hasDrafts(input claim.Fields) bool {
	if len(d.Endpoints) == 0 {
		return input["status"] != nil || input["name"] == nil && input["username"] == nil
	}
	return slices.Contains(d.arg(http.MethodGet, "status").Items.Enum, any(string(rest.StatusDraft)))
}

// everyStatus adds to "any", which leaves out the trash and plugins' hidden statuses.
func everyStatus(route description) []string {
	statuses := []string{"any", "trash"}
	for _, value := range route.arg(http.MethodGet, "status").Items.Enum {
		status, ok := value.(string)
		if ok && !slices.Contains(statuses, status) && !slices.Contains(needlessStatuses, status) {
			statuses = append(statuses, status)
		}
	}
	return statuses
}

// needlessStatuses are WordPress's own: "any" covers them, or they are not content.
var needlessStatuses = []string{
	"publish", "future", "draft", "pending", "private", "auto-draft", "inherit",
	"request-pending", "request-confirmed", "request-failed", "request-completed",
}

// writeAll halves its requests after a failure, which suits a slow site and closes in on an item that breaks them.
func (im *importer) writeAll(ctx context.Context, queue []*entry, limit int) error {
	for size, fruitless := limit, 0; len(queue) > 0; {
		chunk := queue[:min(size, len(queue))]
		owed := stepsLeft(chunk)
		failure, err := im.round(ctx, chunk)
		if err != nil {
			return err
		}
		if stepsLeft(chunk) < owed {
			fruitless = 0
		}
		switch {
		case failure == nil:
			if stepsLeft(chunk) < owed {
				size = min(2*size, limit)
			}
		case ctx.Err() != nil || !isTransient(failure) && !mayBlameItem(failure):
			return failure
		case mayBlameItem(failure) && len(chunk) > 1:
			size = len(chunk) / 2
		case mayBlameItem(failure):
			if chunk[0].setbacks++; chunk[0].setbacks > 1 && chunk[0].Outcome == "" && stepsLeft(chunk) == owed {
				im.fail(chunk[0], failure)
				fruitless++
			}
		default:
			size = max(len(chunk)/2, 1)
			if stepsLeft(chunk) == owed {
				fruitless++
			}
		}

		again := undecided(chunk)
		if len(again) == 0 || len(im.abandoned) > 0 {
			im.deleteSurplus(ctx, im.opts)
		}
		queue = queue[len(chunk)-len(again):]
		copy(queue, again)
		if failure != nil && len(queue) > 0 {
			im.moment++
			if err := im.backOff(ctx, failure, fruitless); err != nil {
				return err
			}
		}
	}
	return nil
}

func undecided(entries []*entry) []*entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.Outcome != "" })
}

// stepsLeft falls whenever an entry gets its first claim, is found on the site or is decided.
func stepsLeft(entries []*entry) (steps int) {
	for _, e := range undecided(entries) {
		if steps++; e.ID == 0 {
			steps++
		}
		if !e.claimed {
			steps++
		}
	}
	return steps
}
