package outbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"time"

	"github.com/riverqueue/river"

	"github.com/wordpress/wordpress/internal/claim"
	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/rest"
)

// Without the plugin, a post is made in two steps:
//
//  1. A draft with all of the input is created, under a slug of its own. If the reply is lost, that slug finds it.
//  2. The draft's id is stored, and one update gives it its slug, status and date. Other drafts are never published.
//
// A publish that is in doubt is not repeated, since the first could still land after later writes to the post.
// If it does not show in time, the draft is deleted, which leaves it nothing to land on, and the work starts over.

type draft struct {
	ID     int64       `json:"id"`
	Slug   string      `json:"slug"`
	Status rest.Status `json:"status"`
}

func draftIn(item []byte) (d draft) {
	_, _ = phpjson.Unmarshal(item, &d) // what is not an item has no id
	return d
}

func (p *progress) mark() string { return "wpgo-outbox-v1-" + p.Token }

func (a *attempt) createPost(ctx context.Context) (result, error) {
	if a.Sent == stepPublish && !a.Doomed {
		if res, landed, err := a.findPublished(ctx); landed || err != nil {
			return res, err
		}
	}
	if a.Sent == stepPublish {
		if err := a.destroyDraft(ctx); err != nil {
			return result{}, err
		}
	}
	if a.Draft.ID == 0 {
		if err := a.obtainDraft(ctx); err != nil {
			return result{}, err
		}
	}
	res, err := a.send(ctx, stepPublish, a.publishRequest())
	switch {
	case a.Sent != "" && isRefusal(err) && a.Strikes < mostStrikes: // the post is saved, and its meta is not
		a.Strikes++
		return result{}, lookAgain{error: err}
	case errors.Is(err, rest.ErrNotFound):
		a.Draft = draft{} // somebody has deleted it, so a retry makes another
	}
	return res, err
}

func (a *attempt) obtainDraft(ctx context.Context) error {
	if a.Drafted {
		rows, err := findDrafts(ctx, a.survey.client, a.req.Route, a.mark(), a.req.Query.Get("lang"))
		if err != nil {
			return err
		}
		if len(rows) > 0 {
			a.Draft = draft{rows[0].ID, rows[0].Slug, rows[0].Status}
			a.clearDoubt()
			return nil
		}
	}
	if a.Sent == stepDraft {
		if err := a.bePatient(); err != nil {
			return err
		}
		a.Strays = true
		a.clearDoubt()
	}
	res, err := a.send(ctx, stepDraft, a.draftRequest())
	if res.id == 0 {
		return cmp.Or(err, errors.New("the site gave the new draft no id"))
	}
	a.Draft = draftIn(res.raw) // what the site did not keep shows again when it is published
	return nil
}

// findPublished reports whether the draft has become the post. With neither that nor an error, it is time to give it up.
func (a *attempt) findPublished(ctx context.Context) (res result, landed bool, err error) {
	route := a.publishRequest().fullRoute()
	if res, err = a.req.read(ctx, a.survey.client, route); errors.Is(err, rest.ErrNotFound) {
		err = a.park("somebody has since deleted the post")
		a.Draft = draft{}
		a.clearDoubt()
	}
	if err != nil {
		return result{}, false, err
	}
	if draftIn(res.raw) == a.Draft {
		return result{}, false, a.bePatient()
	}
	if lost := a.req.input().Under(a.req.Query).Lost(route, res.raw); lost != nil {
		return res, true, &rest.NotKeptError{Route: a.req.Route, ID: res.id, Created: true, Fields: lost}
	}
	return res, true, nil
}

// destroyDraft goes on until the draft is gone, whatever becomes of it meanwhile, since a deletion can be late too.
func (a *attempt) destroyDraft(ctx context.Context) error {
	a.Doomed = true
	if err := a.save(ctx); err != nil {
		return err
	}
	var resp *rest.Response
	err := rest.Delete(ctx, a.survey.client, a.publishRequest().fullRoute(), oneTry, rest.Capture(&resp))
	if err != nil && !errors.Is(err, rest.ErrNotFound) {
		return err
	}
	var receipt struct{ Previous draft }
	wasPublished := err == nil && resp.Decode(&receipt) == nil && receipt.Previous.ID != 0 && receipt.Previous != a.Draft
	if err = nil; wasPublished {
		err = a.park(fmt.Sprintf("did so just as the outbox deleted its draft: post %d is gone, but may have been announced", a.Draft.ID))
	}
	a.Draft, a.Doomed = draft{}, false
	a.clearDoubt()
	return err
}

// draftRequest leaves the status out: a post is a draft by default, and if that is stated WordPress numbers a slug that a stray has.
func (a *attempt) draftRequest() *request {
	req, fields := a.req, claim.FieldsOf(a.req.body)
	req.Query = maps.Clone(req.Query)
	for _, name := range []string{"status", "slug", "date", "date_gmt", "_fields"} {
		delete(fields, name)
		delete(req.Query, name)
	}
	// A draft with a date has it as its time of modification, until somebody saves it.
	fields["date_gmt"] = json.RawMessage(asJSON(time.Now().UTC().AddDate(0, 0, -1).Format("2006-01-02T15:04:05")))
	fields["slug"] = json.RawMessage(asJSON(a.mark()))
	req.body = []byte(asJSON(fields))
	return &req
}

// publishRequest carries all of the input, since a draft whose reply was lost may lack its terms and meta.
func (a *attempt) publishRequest() *request {
	req, fields := a.req, claim.FieldsOf(a.req.body)
	has := func(name string) bool { return req.input()[name] != nil || req.Query.Has(name) }
	if !has("slug") {
		fields["slug"] = json.RawMessage(`""`) // WordPress makes it from the title
	}
	if !has("date") && !has("date_gmt") {
		fields["date"] = json.RawMessage("null") // as if it never had one
	}
	req.Kind, req.Method, req.ID, req.body = kindUpdate, http.MethodPut, a.Draft.ID, []byte(asJSON(fields))
	return &req
}

func findDrafts(ctx context.Context, client rest.Doer, route, mark, language string) ([]claim.Row, error) {
	query := url.Values{"slug": {mark}, "status": {"draft"}, "orderby": {"id"}, "order": {"asc"}, "per_page": {"100"}}
	if language != "" {
		query.Set("lang", language)
	}
	page, err := rest.NewCollection[claim.Row, url.Values, struct{}](client, route).List(ctx, query, oneTry, rest.NoCache(), rest.Fields(claim.RowFields...))
	if err != nil {
		return nil, err
	}
	var rows []claim.Row
	for _, row := range page.Items {
		if row.Slug == mark && row.Status == rest.StatusDraft { // a site may ignore a filter
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// tidyJob deletes the drafts that a write has left, and those that its late requests make within the hour.
type tidyJob struct {
	Site     string `json:"site"`
	Route    string `json:"route"`
	Mark     string `json:"mark"`
	Language string `json:"language,omitzero"`
	Post     int64  `json:"post,omitzero"`
}

func (tidyJob) Kind() string { return "wordpress_outbox_tidy" }

func (o *Outbox) tidyLater(ctx context.Context, tx transaction, site string, w *queued, post int64) error {
	_, err := o.insert.InsertTx(ctx, tx.tx, tidyJob{site, w.req.Route, w.mark(), w.req.Query.Get("lang"), post}, nil)
	return err
}

func (r *runner) tidy(ctx context.Context, job *river.Job[tidyJob]) error {
	age := time.Since(job.CreatedAt)
	if err := r.deleteStrays(ctx, job.Args); age > time.Hour && err == nil || age > 7*24*time.Hour {
		return nil
	}
	return river.JobSnooze(min(max(age/2, 2*time.Second), time.Hour))
}

func (r *runner) deleteStrays(ctx context.Context, job tidyJob) error {
	if err := r.db.reader().row(ctx, `SELECT name FROM outbox_sites WHERE name = $1 AND paused = '' AND quiet_until <= $2`,
		job.Site, time.Now().UnixMilli()).Scan(new(string)); err != nil {
		return err
	}
	site, _, err := r.surveyor(job.Site).get(ctx, false)
	if err != nil {
		return err
	}
	rows, err := findDrafts(ctx, site.client, job.Route, job.Mark, job.Language)
	for _, row := range rows {
		if row.ID != job.Post && row.Modified == row.Date { // one that an editor has saved stays
			err = errors.Join(err, rest.Delete(ctx, site.client, fmt.Sprintf("%s/%d", job.Route, row.ID), oneTry))
		}
	}
	return err
}
