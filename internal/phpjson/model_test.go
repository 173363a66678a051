package phpjson_test

import (
	"encoding/json"
	"flag"
	"os"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	// Parsed later, so the command line can still ask for another seed.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

type post struct {
	ID            int64                      `json:"id"`
	Date          stamp                      `json:"date"`
	DateGMT       stamp                      `json:"date_gmt"`
	GUID          rendered                   `json:"guid"`
	Modified      stamp                      `json:"modified"`
	ModifiedGMT   stamp                      `json:"modified_gmt"`
	Slug          string                     `json:"slug"`
	Status        string                     `json:"status"`
	Type          string                     `json:"type"`
	Link          string                     `json:"link"`
	Password      string                     `json:"password"`
	Title         rendered                   `json:"title"`
	Content       rendered                   `json:"content"`
	Excerpt       rendered                   `json:"excerpt"`
	Author        int64                      `json:"author"`
	FeaturedMedia int64                      `json:"featured_media"`
	CommentStatus string                     `json:"comment_status"`
	PingStatus    string                     `json:"ping_status"`
	Sticky        bool                       `json:"sticky"`
	Template      string                     `json:"template"`
	Format        string                     `json:"format"`
	Meta          map[string]any             `json:"meta"`
	Categories    []int64                    `json:"categories"`
	Tags          []int64                    `json:"tags"`
	ClassList     []string                   `json:"class_list"`
	Links         json.RawMessage            `json:"_links"`
	Embedded      json.RawMessage            `json:"_embedded"`
	Extra         map[string]json.RawMessage `json:"_extra,omitzero"`
}

type rendered struct {
	Raw       string `json:"raw"`
	Rendered  string `json:"rendered"`
	Protected bool   `json:"protected"`
}

// A stamp is a date with its own method, whose error quotes the value.
type stamp struct{ At time.Time }

func (s *stamp) UnmarshalJSON(data []byte) (err error) {
	s.At, err = time.Parse(`"2006-01-02T15:04:05"`, string(data))
	return err
}

func readPage(tb testing.TB, name string) []byte {
	tb.Helper()
	page, err := os.ReadFile("../../testdata/payloads/" + name)
	if err != nil {
		tb.Fatal(err)
	}
	return page
}
