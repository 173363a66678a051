package rest_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/rest"
)

func respond(status int, body string) *rest.Response {
	return &rest.Response{StatusCode: status, Body: []byte(body), Header: http.Header{"Content-Type": {"application/json"}}}
}

func TestErrorsMatchTheirSentinelsAndNoOthers(t *testing.T) {
	sentinels := []error{rest.ErrNotFound, rest.ErrNoRoute, rest.ErrUnauthorized, rest.ErrForbidden, rest.ErrRateLimited,
		rest.ErrConflict, rest.ErrTooLarge, rest.ErrNotWordPress, rest.ErrOutcomeUnknown}
	refusal := func(status int, code string) string { return fakesite.Refusal(status, code).Body }
	page := fakesite.Page(0).Body
	for resp, want := range map[*rest.Response][]error{
		respond(404, refusal(404, "rest_post_invalid_id")): {rest.ErrNotFound},
		respond(200, refusal(404, "rest_post_invalid_id")): {rest.ErrNotFound},
		respond(404, refusal(404, "rest_no_route")):        {rest.ErrNoRoute},
		respond(404, page):                                 {rest.ErrNotWordPress},
		respond(404, `{"error":"no such bucket"}`):         nil,
		respond(404, `{"code":404,"message":"Not Found"}`): nil,
		respond(404, `{"code":"NOT_FOUND"}`):               nil,
		respond(200, page):                                 {rest.ErrNotWordPress},
		respond(401, refusal(401, "rest_not_logged_in")):   {rest.ErrUnauthorized},
		respond(409, refusal(409, "comment_duplicate")):    {rest.ErrConflict},
		respond(413, page):                                 {rest.ErrTooLarge, rest.ErrNotWordPress},
		respond(429, "slow down"):                          {rest.ErrRateLimited, rest.ErrNotWordPress},
		respond(200, `{"success":false,"statusCode":403,"code":"jwt_auth_no_auth_header","message":"No.","data":[]}`): {rest.ErrForbidden},
	} {
		for _, err := range []error{resp.Err(), resp.Decode(new(any))} {
			fakesite.WantError(t, err, nil, "status")
			for _, sentinel := range sentinels {
				if errors.Is(err, sentinel) != slices.Contains(want, sentinel) {
					t.Errorf("%v: matching %q is %v", err, sentinel, errors.Is(err, sentinel))
				}
			}
		}
	}
}

func TestDataThatLooksLikeAnErrorIsData(t *testing.T) {
	for _, body := range []string{
		`{"id":1,"code":"SAVE10","message":"A coupon","data":{"status":404}}`,
		`{"code":"jwt_auth_valid_token","data":{"status":200}}`,
		`{"success":true,"statusCode":200,"code":"ok","message":"Fine","data":[]}`,
	} {
		expect.Equal(t, body, respond(200, body).Err(), nil)
	}
}

func TestErrorDataIsTyped(t *testing.T) {
	refusalOf := func(body string) *rest.Error {
		refusal, _ := errors.AsType[*rest.Error](respond(400, body).Err())
		return refusal
	}
	expect.Equal(t, "term id", refusalOf(`{"code":"term_exists","data":{"status":400,"term_id":"12"}}`).Data.TermID, 12)
	expect.Equal(t, "missing", refusalOf(`{"code":"rest_missing_callback_param","data":{"params":["name"]}}`).Data.Params, map[string]string{"name": ""})
	expect.Equal(t, "numeric code", refusalOf(`{"code":7,"message":"x","data":"text"}`).Code, "7")

	invalid := refusalOf(`{"code":"rest_invalid_param","message":"<b>Bad</b>\nvalue","additional_errors":[{"code":"more"}],
		"data":{"own":5,"params":{"status":"Forbidden."},"details":{"status":{"code":"rest_forbidden_status","data":{"status":401}}}}}`)
	var own struct{ Own int }
	expect.Equal(t, "details", []any{invalid.Data.Details["status"].Data.Status, invalid.Additional[0].Code, invalid.Data.Decode(&own), own.Own}, []any{401, "more", nil, 5})
	fakesite.WantError(t, invalid, nil, "rest_invalid_param: Bad value [status: Forbidden.]")
}

func TestDecodeSkipsNoiseAndWarnsOnce(t *testing.T) {
	for _, body := range []string{"\ufeff" + `{"id":"7"}`, "<br />\n<b>Warning</b>: x {\"id\":1} in y<br />\n" + `{"id":7}`, `{"id":7}<!-- {"id":1} -->`} {
		resp := respond(200, body)
		var item thing
		err := errors.Join(resp.Decode(&item), resp.Decode(&item))
		expect.Equal(t, body, []any{item.ID, err, len(resp.Warnings)}, []any{int64(7), nil, 1})
	}
}

func TestRenderedText(t *testing.T) {
	for markup, want := range map[string]string{
		"Salt &#038; Pepper&#8217;s &lt;b&gt;":                     "Salt & Pepper’s <b>",
		"<p>One\n two</p>\n\n<p>th<em>r</em>ee<br>four</p>\n":      "One two\nthree\nfour",
		"<style>p{}</style>a<script>x<y</script><!-- c -->b":       "ab",
		"<pre>a\n  b</pre><table><tr><td>c</td><td>d</td></table>": "a\n  b\nc d",
	} {
		expect.Equal(t, markup, rest.Rendered{Rendered: markup}.Text(), want)
	}
}

func TestDates(t *testing.T) {
	var dates struct {
		GMT   rest.Time
		Local rest.LocalTime
	}
	for text, want := range map[string]string{
		`"2024-03-05T10:30:00"`:       `{"GMT":"2024-03-05T10:30:00","Local":"2024-03-05T10:30:00"}`,
		`"2024-03-05T10:30:00+01:00"`: `{"GMT":"2024-03-05T09:30:00","Local":"2024-03-05T10:30:00"}`,
		`"-0001-11-30T00:00:00"`:      `{"GMT":null,"Local":null}`,
		`"0000-00-00T00:00:00"`:       `{"GMT":null,"Local":null}`,
		`false`:                       `{"GMT":null,"Local":null}`,
	} {
		resp := respond(200, `{"GMT":`+text+`,"Local":`+text+`}`)
		err := resp.Decode(&dates)
		encoded, _ := json.Marshal(dates)
		expect.Equal(t, text, []any{string(encoded), err, len(resp.Warnings)}, []any{want, nil, 0})
		dates.GMT, dates.Local = rest.Time{}, rest.LocalTime{}
	}
	noon := rest.NewLocalTime(time.Date(2024, 3, 5, 12, 0, 0, 0, time.FixedZone("", -3600)))
	expect.Equal(t, "instant", noon.In(time.FixedZone("", 7200)).UTC().Hour(), 10)
}

func TestEmbeddedFlattensAndSkipsErrors(t *testing.T) {
	embedded := json.RawMessage(`{"wp:term":[[{"id":1}],[],[{"id":2}],{"code":"rest_forbidden","message":"","data":{}}],"author":[{"id":"x","slug":"a"}]}`)
	got, err := rest.Embedded[thing](embedded, "wp:term")
	expect.Equal(t, "terms", []any{got, err}, []any{[]thing{{ID: 1}, {ID: 2}}, nil})
	got, err = rest.Embedded[thing](embedded, "author")
	expect.Equal(t, "author", got, []thing{{Slug: "a"}})
	fakesite.WantError(t, err, nil, "_embedded.author", "id")
}

func TestMeta(t *testing.T) {
	meta := rest.Meta{"price": []byte(`"12.5"`), "tags": []byte(`{"a":1}`)}
	var price float64
	expect.Equal(t, "price", []any{meta.Get("price", &price), price}, []any{nil, 12.5})
	fakesite.WantError(t, meta.Get("absent", &price), rest.ErrNotFound, "absent")
	var all struct{ Price, Tags float64 }
	fakesite.WantError(t, meta.Decode(&all), nil, "tags")
	expect.Equal(t, "the readable field", all.Price, 12.5)
}
