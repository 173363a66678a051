package graphql_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/graphql"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/rest"
)

type numbered struct{ N int }

// numberedOps returns operations that ask for their own position.
func numberedOps(kind string, count int) []graphql.Op {
	ops := make([]graphql.Op, count)
	for i := range ops {
		ops[i] = graphql.Op{Document: fmt.Sprintf("%s{n%d}", kind, i), Out: new(numbered)}
	}
	return ops
}

// chunk is the exchange for numberedOps from up to, but not including, end.
func chunk(kind string, from, end int) exchange {
	var sent, answers []string
	for i := from; i < end; i++ {
		sent = append(sent, fmt.Sprintf(`{"query":"%s{n%d}"}`, kind, i))
		answers = append(answers, fmt.Sprintf(`{"data":{"n":%d}}`, i))
	}
	if len(sent) == 1 {
		return replying(200, answers[0]).to("POST", "/graphql", sent[0])
	}
	return replying(200, "["+strings.Join(answers, ",")+"]").to("POST", "/graphql", "["+strings.Join(sent, ",")+"]")
}

func (e exchange) answeredBy(other exchange) exchange {
	e.Response = other.Response
	return e
}

func wantAllDone(t *testing.T, s *graphql.Service, ops []graphql.Op) {
	t.Helper()
	results, err := s.Batch(t.Context(), ops)
	expect.NoError(t, err)
	equal(t, len(results), len(ops))
	for i, result := range results {
		expect.NoError(t, result.Err)
		equal(t, ops[i].Out.(*numbered).N, i)
	}
}

// outcomes spells results as done, failed, unknown (?) or not sent (-).
func outcomes(results []graphql.Result) (text string) {
	for _, result := range results {
		switch {
		case result.Err == nil:
			text += "d"
		case errors.Is(result.Err, rest.ErrOutcomeUnknown):
			text += "?"
		case errors.Is(result.Err, graphql.ErrNotRun):
			text += "-"
		default:
			text += "f"
		}
	}
	return text
}

func TestBatchHasAResultForEachOperation(t *testing.T) {
	var first titleData
	results, err := scripted(t, recorded(t, "batch")).Batch(t.Context(),
		[]graphql.Op{{Document: titleQuery, Out: &first}, {Document: "{nope}"}, {Document: "{generalSettings{email}}"}}, graphql.Persisted())
	expect.NoError(t, err)
	equal(t, first.GeneralSettings.Title, "Test Site")
	equal(t, outcomes(results)[:2], "df")
	mentions(t, responseError(t, results[1].Err), `"nope"`)
	mentions(t, results.Err(), "operations failed; the first is operation 1", `"nope"`)
	expect.NoError(t, results[:1].Err())
	if results[0].Extensions["debug"] == nil || results[0].Response.Attempts != 1 {
		t.Errorf("first result = %+v", results[0])
	}
}

func TestBatchIsSplitAtTheDefaultLimit(t *testing.T) {
	s := scripted(t, chunk("query", 0, 10), chunk("query", 10, 20), chunk("query", 20, 21))
	wantAllDone(t, s, numberedOps("query", 21))
	wantAllDone(t, s, nil)
}

func TestBatchLearnsTheSitesLimit(t *testing.T) {
	const m = "mutation"
	site := serve(t, chunk(m, 0, 12).answeredBy(recorded(t, "batch-over-limit")), chunk(m, 0, 10), chunk(m, 10, 12), chunk(m, 0, 10), chunk(m, 10, 12))
	s := connect(t, site, graphql.Options{BatchSize: 50}).GraphQL
	wantAllDone(t, s, numberedOps(m, 12))
	wantAllDone(t, s, numberedOps(m, 12))
}

func TestBatchGoesSinglyWhereBatchingIsOff(t *testing.T) {
	const m = "mutation"
	s := scripted(t, chunk(m, 0, 2).answeredBy(recorded(t, "batch-disabled")), chunk(m, 0, 1), chunk(m, 1, 2), chunk(m, 0, 1), chunk(m, 1, 2))
	wantAllDone(t, s, numberedOps(m, 2))
	wantAllDone(t, s, numberedOps(m, 2))
}

func TestBatchOutcomesAfterAFailure(t *testing.T) {
	const m, q = "mutation", "query"
	syntax, exception := recorded(t, "syntax-error"), replying(500, `{"errors":[{"message":"Internal server error"}]}`)
	for name, c := range map[string]struct {
		kind    string
		failure exchange
		then    []exchange
		want    string
	}{
		"syntax error":           {m, syntax, []exchange{chunk(m, 2, 3), chunk(m, 3, 4).answeredBy(syntax), chunk(m, 4, 6)}, "dddfdd"},
		"exception in queries":   {q, exception, []exchange{chunk(q, 2, 3).answeredBy(exception), chunk(q, 3, 4), chunk(q, 4, 6)}, "ddfddd"},
		"exception in mutations": {m, exception, nil, "dd??--"},
		"dropped mutations":      {m, exchange{}, nil, "dd??--"},
		"dropped queries":        {q, exchange{}, nil, "ddff--"},
		"too few answers":        {m, replying(200, `[{"data":{"n":2}}]`), nil, "dd??--"},
		"not answers":            {m, replying(200, `[{"data":{"n":2}},7]`), nil, "dd??--"},
		"one answer for all":     {m, replying(200, titleReply), nil, "dd??--"},
		"refused caller":         {m, recorded(t, "cookie-bad-nonce"), nil, "ddff--"},
	} {
		t.Run(name, func(t *testing.T) {
			site := serve(t, append([]exchange{chunk(c.kind, 0, 2), chunk(c.kind, 2, 4).answeredBy(c.failure)}, c.then...)...)
			results, err := connect(t, site, graphql.Options{BatchSize: 2}).GraphQL.Batch(t.Context(), numberedOps(c.kind, 6))
			equal(t, outcomes(results), c.want)
			equal(t, err != nil, c.then == nil)
		})
	}
}

func TestBatchInvalidatesOnlyWithAMutation(t *testing.T) {
	get := replying(200, titleReply).to("GET", "", "")
	s := scripted(t, get, chunk("query", 0, 2), chunk("mutation", 0, 2), get)
	for _, kind := range []string{"query", "mutation"} {
		wantTitle(t, s, titleQuery, graphql.ByGET())
		wantAllDone(t, s, numberedOps(kind, 2))
	}
	wantTitle(t, s, titleQuery, graphql.ByGET())
}

func TestBatchSendsNothingAfterAMistakeOrCancellation(t *testing.T) {
	s := scripted(t)
	results, err := s.Batch(t.Context(), []graphql.Op{{Document: createMutation}, {Document: titleQuery, ID: "title"}})
	mentions(t, err, "operation 1", "both")
	equal(t, outcomes(results), "--")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	results, err = s.Batch(ctx, numberedOps("mutation", 2))
	matches(t, err, context.Canceled, true)
	equal(t, outcomes(results), "--")
}

func TestBatchLimitInAnotherLanguage(t *testing.T) {
	const m = "mutation"
	refusal := func(message string) exchange { return replying(500, `{"errors":[{"message":"`+message+`"}]}`) }
	const probe = `{"query":"{__typename}"}`
	three := replying(200, "[]").to("POST", "/graphql", "["+probe+","+probe+","+probe+"]")
	one := replying(200, `{"data":{"__typename":"RootQuery"}}`).to("POST", "/graphql", probe)
	off, limited, broken := refusal("Pas de lots ici"), refusal("3 reçues, 2 au plus"), refusal("Panne")
	for name, c := range map[string]struct {
		failure exchange
		then    []exchange
		want    string
	}{
		"batching is off":         {off, []exchange{three.answeredBy(off), one, chunk(m, 0, 1), chunk(m, 1, 2), chunk(m, 2, 3)}, "ddd"},
		"a limit":                 {limited, []exchange{three.answeredBy(limited), one, chunk(m, 0, 2), chunk(m, 2, 3)}, "ddd"},
		"only the mutations fail": {broken, []exchange{three.answeredBy(chunk(m, 0, 3))}, "???"},
		"other words":             {broken, []exchange{three.answeredBy(off)}, "???"},
		"everything fails":        {broken, []exchange{three.answeredBy(broken), one.answeredBy(broken)}, "???"},
	} {
		t.Run(name, func(t *testing.T) {
			results, _ := scripted(t, append([]exchange{chunk(m, 0, 3).answeredBy(c.failure)}, c.then...)...).Batch(t.Context(), numberedOps(m, 3))
			equal(t, outcomes(results), c.want)
		})
	}
}
