package posts_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"os"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

type venue struct {
	City  string `json:"city"`
	Seats int    `json:"seats"`
}

type eventFields struct {
	Subtitle string  `json:"subtitle"`
	Price    float64 `json:"price"`
	Featured bool    `json:"featured"`
	Day      string  `json:"day"`
	Starts   string  `json:"starts"`
	Photo    int64   `json:"photo,omitzero"`
	Related  []int64 `json:"related"`
	Venue    venue   `json:"venue"`
}

type event struct {
	posts.Post
	ACF eventFields `json:"acf"`
}

var concert = eventFields{
	Subtitle: "R&D café", Price: 12.5, Featured: true, Day: "20270131", Starts: "2027-01-31 18:30:00",
	Photo: 151, Related: []int64{6}, Venue: venue{City: "Pune", Seats: 40},
}

// replaying answers as ACF 6.8.1 did, strictly, once the request has proved to be the recorded one.
func replaying(t *testing.T, name string) rest.Doer {
	var recording struct {
		Request  struct{ Path, Body string }
		Response struct {
			Status int
			Body   string
		}
	}
	expect.NoError(t, json.Unmarshal(expect.Must(os.ReadFile("testdata/acf/"+name+".json"))(t), &recording))
	return rest.DoerFunc(func(_ context.Context, req *rest.Request) (*rest.Response, error) {
		recorded := expect.Must(url.Parse(recording.Request.Path))(t)
		expect.Equal(t, "path", "/wp-json"+req.Route, recorded.Path)
		query := recorded.Query()
		if req.IsWrite() {
			query.Set("_fields", query.Get("_fields")+",link") // to compare what was stored
		}
		expect.Equal(t, "query", req.Query, query)
		if recording.Request.Body != "" {
			var got, want any
			expect.NoError(t, json.Unmarshal(expect.Must(json.Marshal(req.Body))(t), &got))
			expect.NoError(t, json.Unmarshal([]byte(recording.Request.Body), &want))
			expect.Equal(t, "body", got, want)
		}
		return expect.Strictly(&rest.Response{StatusCode: recording.Response.Status, Body: []byte(recording.Response.Body)}), nil
	})
}

var onlyACF = rest.Fields("id", "acf")

func TestEmptyACFFieldsReadAsZero(t *testing.T) {
	for name, c := range map[string]struct {
		route string
		id    int64
	}{"blank": {"/wp/v2/posts", 9}, "unset": {"/wp/v2/posts", 4}, "no-fields": {"/wp/v2/pages", 2}} {
		got := expect.Must(posts.Of[event](replaying(t, name), c.route).Get(t.Context(), c.id, onlyACF))(t)
		expect.Equal(t, name+": id", got.ID, c.id)
		expect.Equal(t, name, got.ACF, eventFields{})
	}
}

func TestACFIsWrittenAndReadThroughAStruct(t *testing.T) {
	got := expect.Must(posts.Of[event](replaying(t, "write"), "/wp/v2/posts").Update(t.Context(), 5, posts.Input{ACF: concert}, onlyACF))(t)
	expect.Equal(t, "fields", got.ACF, concert)
}

func TestFormattedACFIsReadByKey(t *testing.T) {
	post := expect.Must(posts.New(replaying(t, "set-standard")).Get(t.Context(), 5, onlyACF, posts.FormattedACF()))(t)
	var price float64
	expect.NoError(t, post.ACF.Get("price", &price))
	expect.Equal(t, "price", price, 12.5)
	var photo struct{ Filename string }
	expect.NoError(t, post.ACF.Get("photo", &photo))
	expect.Equal(t, "photo", photo.Filename, "dot.png")
	wantError(t, post.ACF.Get("absent", &price), rest.ErrNotFound)
}

func TestACFBlanksAreRefusedUnlessSentAsNull(t *testing.T) {
	post := expect.Must(posts.New(replaying(t, "unset")).Get(t.Context(), 4, onlyACF))(t)
	_, err := posts.New(replaying(t, "write-back-unset")).Update(t.Context(), 7, posts.Input{ACF: post.ACF}, onlyACF)
	if refusal, ok := errors.AsType[*rest.Error](err); !ok || refusal.StatusCode != http.StatusBadRequest || refusal.Data.Params["acf"] == "" {
		t.Errorf("error = %v, want a refusal of acf", err)
	}
	post.ACF["rows"] = json.RawMessage(`[{"big":9007199254740993,"links":[]}]`)
	expect.Equal(t, "values", string(expect.Must(json.Marshal(posts.BlanksAsNull(post.ACF)))(t)),
		`{"day":null,"featured":false,"photo":null,"price":null,"related":null,"rows":[{"big":9007199254740993,"links":null}],`+
			`"starts":null,"subtitle":null,"venue":{"city":null,"seats":null}}`)
}
