package batch

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/internal/kept"
	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

type batchBody struct {
	Validation string   `json:"validation,omitempty"`
	Requests   []wireOp `json:"requests"`
}

type batchReply struct {
	Failed    string            `json:"failed"`
	Responses []json.RawMessage `json:"responses"`
}

// send makes one request and sets the result of each operation in it. An error stops the run.
func (r *run) send(ctx context.Context, chunk []pendingOp) error {
	resp, err := r.service.client.Do(ctx, r.request(chunk))
	var answer batchReply
	if err == nil {
		err = resp.Decode(&answer)
	}
	if err == nil && len(answer.Responses) != len(chunk) {
		err = fmt.Errorf("wordpress: POST %s: got %d replies to %d operations", batchRoute, len(answer.Responses), len(chunk))
	}
	if err != nil {
		failed := Result{Outcome: NotRun, Err: fmt.Errorf("%w; the operation was %w", err, ErrNotRun)}
		if mayHaveRun(resp, err) {
			err = reply.Doubt(err)
			failed = Result{Outcome: Unknown, Err: err}
		}
		for _, op := range chunk {
			*op.result = failed
		}
		return err
	}

	invalid := answer.Failed == "validation"
	for i, op := range chunk {
		*op.result = op.read(resp, answer.Responses[i], invalid)
	}
	if invalid {
		culprit := slices.IndexFunc(chunk, func(op pendingOp) bool { return op.result.Outcome != NotRun })
		return fmt.Errorf("wordpress: the batch failed validation: %w", chunk[max(culprit, 0)].result.Err)
	}
	return nil
}

func (r *run) request(chunk []pendingOp) *rest.Request {
	var body batchBody
	if r.validateAll {
		body.Validation = "require-all-validate"
	}
	once := &reply.Once{NeedsKey: true}
	for _, op := range chunk {
		body.Requests = append(body.Requests, op.wireOp)
		once.HoldsKeys = once.HoldsKeys || op.Headers.Get(keyHeader) != ""
	}
	// These would reshape the list of replies; the operations have them instead.
	req := r.base.With(rest.Param("_fields"), rest.Param("_embed"), rest.Param("_envelope"), rest.Value(reply.OnceKey{}, once))
	// The plugin gives each operation a key of its own, made from the request's.
	if key, given := req.Value(reply.KeyKey{}).(string); given && r.sent > 0 {
		req = req.With(rest.IdempotencyKey(key + "\x00" + strconv.Itoa(r.sent)))
	}
	req.Method, req.Route, req.Body = http.MethodPost, batchRoute, body
	return req
}

// mayHaveRun is true unless the failure shows that WordPress did not begin the batch.
func mayHaveRun(resp *rest.Response, err error) bool {
	if errors.Is(err, rest.ErrOutcomeUnknown) {
		return true
	}
	if resp == nil {
		// The client marks its own doubtful failures, but the error of a Doer around it can come after the reply.
		_, fromClient := errors.AsType[*rest.CallError](err)
		return !fromClient && !slices.ContainsFunc(beforeSending, func(early error) bool { return errors.Is(err, early) })
	}
	// A plugin can end PHP between two operations, with any status it likes.
	reading := pipeline.Classify(resp, reply.Whole)
	if reading.Effect != reply.TurnedAway {
		return true
	} else if reading.Kind == reply.Refusal {
		return reading.Fault.Code == "wp_die" && resp.StatusCode != http.StatusServiceUnavailable
	}
	return resp.StatusCode < http.StatusBadRequest || bytes.HasPrefix(reading.Payload.JSON, []byte(`{"success":false`)) // wp_send_json_error
}

var beforeSending = []error{rest.ErrUnauthorized, rest.ErrSiteChanged, rest.ErrCircuitOpen, rest.ErrClosed, rest.ErrNoCompanion}

// loginFailure recognises credentials that the site ignores, which it shows only in the items of a 207.
func loginFailure(results Results) error {
	var failure error
	for _, result := range results {
		if result.Outcome != Refused {
			return nil
		}
		if failure == nil && errors.Is(result.Err, rest.ErrUnauthorized) {
			failure = result.Err
		}
	}
	return failure
}

// read turns the operation's entry in the batch's reply into its result.
func (w wireOp) read(batch *rest.Response, entry json.RawMessage, heldBack bool) Result {
	var envelope struct {
		Status  int               `json:"status"`
		Headers map[string]string `json:"headers"`
		Body    json.RawMessage   `json:"body"`
	}
	if _, err := phpjson.PartBudget(len(entry), len(batch.Body)).Unmarshal(entry, &envelope); err != nil || envelope.Status == 0 {
		if heldBack {
			return Result{Outcome: NotRun, Err: fmt.Errorf("wordpress: %s %s: %w: another operation failed validation", w.Method, w.route, ErrNotRun)}
		}
		return Result{Outcome: Unknown, Err: reply.Doubt(fmt.Errorf("wordpress: %s %s: the batch has no readable reply to it", w.Method, w.route))}
	}
	resp := &rest.Response{
		StatusCode: envelope.Status, Header: http.Header{"Content-Type": {"application/json"}}, Body: envelope.Body,
		URL: batch.URL, Attempts: batch.Attempts, Duration: batch.Duration,
	}
	notes := reply.NotesOf(resp)
	*notes = *reply.NotesOf(batch)
	notes.Method, notes.Route, notes.Write = w.Method, w.route, true
	for name, value := range envelope.Headers {
		resp.Header.Set(name, value)
	}
	if err := resp.Err(); err != nil {
		return refusal(resp, err)
	}

	item := envelope.Body
	result := Result{Outcome: Done, Response: resp, item: func() []byte { return item }}
	if w.deletes {
		var confirmation struct {
			Deleted  *bool           `json:"deleted"`
			Previous json.RawMessage `json:"previous"`
		}
		_, _ = phpjson.Unmarshal(envelope.Body, &confirmation) // plugins confirm in other shapes
		if confirmation.Deleted != nil && !*confirmation.Deleted {
			return refusal(resp, fmt.Errorf("wordpress: DELETE %s: the site says that it did not delete the item", w.route))
		}
		if confirmation.Previous != nil {
			item = confirmation.Previous
		}
	}
	var stated bool
	result.ID, stated = reply.IDOf(item) // a widget's is text
	creates := kept.IsCreate(w.Method, w.route)
	numbered := stated || w.input != nil && strings.HasPrefix(w.route, "/wp/v2/") && w.input.Fields(w.route) != nil
	if own, err := strconv.ParseInt(path.Base(w.route), 10, 64); stated && err == nil && result.ID != own || numbered && creates && result.ID <= 0 {
		return refusal(resp, reply.Doubt(fmt.Errorf("wordpress: %s %s: the reply is about item %d, which is not the one written", w.Method, w.route, result.ID)))
	}
	if lost := w.input.Lost(w.route, item); lost != nil {
		result.Outcome, result.Err = Partial, &rest.NotKeptError{Route: w.route, ID: result.ID, Created: creates, Fields: lost}
	}
	return result
}

func refusal(resp *rest.Response, err error) Result {
	outcome := Refused
	if pipeline.Classify(resp, reply.Whole).Effect == reply.Partial {
		outcome = Partial
	} else if errors.Is(err, rest.ErrOutcomeUnknown) {
		outcome = Unknown
	}
	return Result{Outcome: outcome, Err: err, Response: resp}
}
