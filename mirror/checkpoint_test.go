package mirror_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/mirror"
	"github.com/wordpress/wordpress/rest"
)

// savedV1 was written by the first release from frozenSite. Never write it again: users hold files like it.
const savedV1 = "testdata/checkpoint-v1.txt"

func frozenSite(sent *[]string) rest.Doer {
	return rest.DoerFunc(func(_ context.Context, req *rest.Request) (*rest.Response, error) {
		*sent = append(*sent, req.Query.Get("modified_after")+req.Query.Get("include"))
		body := map[string]string{
			"/":               `{"gmt_offset":5.5}`,
			"/wp/v2/users/me": `{"id":7}`,
			postsRoute: `[{"id":1,"modified_gmt":"2026-01-02T03:04:05","status":"publish","title":{"rendered":"Caf\u00e9"},"_links":{}},
				{"id":300,"modified_gmt":"2027-01-01T00:00:00","status":"future"},
				{"id":5000000000,"modified_gmt":"2026-05-31T23:59:00","status":"inherit"}]`,
		}[req.Route]
		header := http.Header{"X-Wp-Total": {"3"}, "Date": {"Mon, 01 Jun 2026 00:00:00 GMT"}}
		resp := &rest.Response{StatusCode: http.StatusOK, Header: header, Body: []byte(body)}
		reply.NotesOf(resp).Site = "https://example.com"
		return resp, nil
	})
}

func TestTheFirstReleasesCheckpointStillWorks(t *testing.T) {
	t.Parallel()
	var sent []string
	feed := mirror.New[json.RawMessage](frozenSite(&sent), postsRoute, url.Values{"status": {"publish,future"}}, rest.Edit())
	saved := expect.Must(mirror.ReadFile(savedV1))(t)
	if ids := slices.Collect(saved.IDs()); !slices.Equal(ids, []int64{1, 300, 5000000000}) {
		t.Fatalf("ids %v", ids)
	}
	copied := &follower[json.RawMessage]{feed: feed, stored: saved.String()}
	copied.expect(t)
	sent = slices.DeleteFunc(sent, func(s string) bool { return s == "" })
	if want := []string{"300", "2026-05-31T23:59:00Z", "5000000000"}; !slices.Equal(sent, want) {
		t.Errorf("asked about %q, want the scheduled item, the watermark and the fresh upload: %q", sent, want)
	}
	copied.full = true
	copied.expect(t)
}

func TestACheckpointOpensAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	saved := expect.Must(mirror.ReadFile(savedV1))(t)
	text := saved.String()
	for _, variant := range []string{text, text + "\n", text + "\r\n", "\ufeff" + text, "  " + text[:40] + "\n" + text[40:], `"` + text + "\"\n"} {
		if got, err := mirror.ParseCheckpoint(variant); err != nil || !got.Equal(saved) {
			t.Errorf("%q: error %v", variant, err)
		}
	}
	for _, c := range []mirror.Checkpoint{saved, {}} {
		type state struct{ Posts mirror.Checkpoint }
		data := expect.Must(json.Marshal(state{c}))(t)
		back := state{saved}
		if err := json.Unmarshal(data, &back); err != nil || !back.Posts.Equal(c) || string(data) != fmt.Sprintf(`{"Posts":%q}`, c) {
			t.Errorf("%s: error %v", data, err)
		}
	}
}

func TestADamagedCheckpointIsRefused(t *testing.T) {
	t.Parallel()
	text := expect.Must(mirror.ReadFile(savedV1))(t).String()
	damaged := []string{text + "A", text + "\n" + text, "{}", "2026-01-01"}
	for i := 1; i < len(text); i++ {
		other := "A"
		if text[i] == 'A' {
			other = "B"
		}
		damaged = append(damaged, text[:i], text[:i]+other+text[i+1:])
	}
	for _, bad := range damaged {
		if c, err := mirror.ParseCheckpoint(bad); !errors.Is(err, mirror.ErrBadCheckpoint) || !c.IsZero() {
			t.Errorf("%q: error %v", bad, err)
		}
	}
	if _, err := mirror.ParseCheckpoint(strings.Replace(text, ".1.", ".2.", 1)); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("a later format: error %v", err)
	}
}

func TestCheckpointFiles(t *testing.T) {
	t.Parallel()
	saved, dir := expect.Must(mirror.ReadFile(savedV1))(t), t.TempDir()
	name := filepath.Join(dir, "posts.checkpoint")
	if c, err := mirror.ReadFile(name); err != nil || !c.IsZero() {
		t.Errorf("a missing file: error %v", err)
	}
	if err := os.WriteFile(name, []byte("notes"), 0o640); err != nil {
		t.Fatal(err)
	}
	mode := expect.Must(os.Stat(name))(t).Mode()
	if _, err := mirror.ReadFile(name); !errors.Is(err, mirror.ErrBadCheckpoint) || !strings.Contains(err.Error(), name) {
		t.Errorf("another kind of file: error %v", err)
	}
	if err := mirror.WriteFile(name, saved); err != nil || !expect.Must(mirror.ReadFile(name))(t).Equal(saved) {
		t.Errorf("the checkpoint did not come back: error %v", err)
	}
	if files, got := expect.Must(os.ReadDir(dir))(t), expect.Must(os.Stat(name))(t).Mode(); len(files) != 1 || got != mode {
		t.Errorf("files %v, mode %v", files, got)
	}
	if _, err := mirror.ReadFile(dir); err == nil {
		t.Error("read a directory")
	}
	if err := mirror.WriteFile(dir, saved); err == nil {
		t.Error("replaced a directory")
	}
}
