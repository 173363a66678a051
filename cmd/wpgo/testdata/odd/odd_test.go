package wp

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/wordpress/wordpress"
)

// answering returns services whose every call gets reply, and the latest request.
func answering(t *testing.T, reply string) (*Services, *string) {
	var latest string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		address, _, _ := strings.Cut(r.RequestURI, "?_fresh=")
		latest = strings.TrimSpace(r.Method + " " + strings.TrimPrefix(address, "/wp-json/acme/v1") + " " + string(body))
		io.WriteString(w, reply)
	}))
	t.Cleanup(server.Close)
	return connect(t, wordpress.Bootstrap(server.URL)), &latest
}

func TestNoMemberIsLost(t *testing.T) {
	const item = `{"id":7,"type":"a","func":true,"2nd":2,"größe":1.5,"名前":"b","price":3,"_price":"c","Price":"d","extra":"e","links":"f",
		"$":"g","-":"h","":"i","a,b":"j","two words":"k","mood":"new","ids":[4],"either":false,"maybe":5,"made":"2027-01-31T18:30:00",
		"made_gmt":"2027-01-31T13:00:00","counts":{"l":6},"rows":[{"n":8}],"service":{"on":true},"input":{"on":true},"_links":{},"later":[9]}`
	site, _ := answering(t, item)
	thing := must(site.AcmeV1Things.Get(t.Context(), 7))(t)
	equal(t, "fields", []any{thing.Price, thing.X2nd, thing.X名前, thing.MadeGMT.Unix()}, []any{3.0, int64(2), "b", int64(1801400400)})

	var got, want map[string]any
	check(t, json.Unmarshal(must(json.Marshal(thing))(t), &got))
	check(t, json.Unmarshal([]byte(item), &want))
	for name, value := range got["_extra"].(map[string]any) {
		got[name] = value
	}
	delete(got, "_extra")
	equal(t, "members", got, want)
}

func TestALoneValueReadsAsAList(t *testing.T) {
	for value, want := range map[string]OneOrMany[int64]{`4`: {4}, `"4"`: {4}, `["4",5]`: {4, 5}, `""`: nil, `false`: nil} {
		site, _ := answering(t, `{"ids":`+value+`}`)
		equal(t, value, must(site.AcmeV1Things.Get(t.Context(), 7))(t).IDs, want)
	}
}

func TestOnlyWhatIsSetIsSent(t *testing.T) {
	site, sent := answering(t, `{"id":7}`)
	must(site.AcmeV1Things.Create(t.Context(), AcmeV1ThingInput{}))(t)
	equal(t, "nothing", *sent, "POST /things {}")
	must(site.AcmeV1Things.Update(t.Context(), 7, AcmeV1ThingInput{
		Func: new(false), IDs: []int64{}, Mood: new(AcmeV1ThingMoodBlank), Extra: map[string]any{"price": nil},
	}))(t)
	equal(t, "zeros", *sent, `PUT /things/7 {"func":false,"ids":[],"mood":"","price":null}`)

	site, sent = answering(t, `[]`)
	must(site.AcmeV1Things.List(t.Context(), AcmeV1ThingQuery{}))(t)
	equal(t, "no filter", *sent, "GET /things")
	must(site.AcmeV1Things.List(t.Context(), AcmeV1ThingQuery{Min: new(int64(0)), On: new(false)}))(t)
	equal(t, "zero filters", *sent, "GET /things?min=0&on=false")
}

func TestPathParametersStayText(t *testing.T) {
	site, sent := answering(t, "")
	must(site.AcmeV1.GetFilesByPath(t.Context(), "a b/c?d"))(t)
	equal(t, "several segments", *sent, "GET /files/a%20b/c%3Fd")
	must(site.AcmeV1.PostByTypeByRestVByCtxJSON(t.Context(), "a", "#", "07", AcmeV1PostByTypeByRestVByCtxJSONInput{Note: new("n")}))(t)
	equal(t, "part of a segment", *sent, `POST /a/%23/v07.json {"note":"n"}`)
	if _, err := site.AcmeV1.GetFilesByPath(t.Context(), "../things"); err == nil {
		t.Errorf("sent %s", *sent)
	}

	site, _ = answering(t, `[{"text":"a"}]`)
	equal(t, "a nested list", must(site.AcmeV1.GetThingsByIDNotes(t.Context(), 7, AcmeV1GetThingsByIDNotesQuery{}))(t)[0].Text, "a")
}
