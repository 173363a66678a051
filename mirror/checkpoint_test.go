package mirror_test

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/companion"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/mirror"
	"github.com/wordpress/wordpress/rest"
)

// Each was written from frozenSite by the first release with that format. Never write them again: users hold files like them.
const (
	savedV1 = "testdata/checkpoint-v1.txt"
	savedV2 = "testdata/checkpoint-v2.txt"
	savedV3 = "testdata/checkpoint-v3.txt" // with the companion plugin
)

// frozenSite gives every item whatever is asked, after the replacements in edits. It notes the requests for whole items.
func frozenSite(downloads *[]string, edits ...string) rest.Doer {
	return rest.DoerFunc(func(_ context.Context, req *rest.Request) (*rest.Response, error) {
		if req.Query.Get("per_page") == "0" {
			return &rest.Response{StatusCode: http.StatusBadRequest}, nil
		}
		if req.Route == postsRoute && !req.Query.Has("_fields") {
			*downloads = append(*downloads, cmp.Or(req.Query.Get("include"), "all"))
		}
		body := map[string]string{
			"/":                 `{"gmt_offset":5.5}`,
			"/wp/v2/users/me":   `{"id":7}`,
			"/wp/v2/taxonomies": `{"category":{"rest_base":"categories"}}`,
			postsRoute: `[{"id":1,"modified_gmt":"2026-01-02T03:04:05","status":"publish","title":{"rendered":"Caf\u00e9"},"_links":{}},
				{"id":300,"modified_gmt":"2027-01-01T00:00:00","status":"future"},
				{"id":5000000000,"modified_gmt":"2026-05-31T23:59:00","status":"inherit"}]`,
		}[req.Route]
		body = strings.NewReplacer(edits...).Replace(body)
		header := http.Header{"X-Wp-Total": {"3"}, "Date": {"Mon, 01 Jun 2026 00:00:00 GMT"}}
		resp := &rest.Response{StatusCode: http.StatusOK, Header: header, Body: []byte(body)}
		reply.NotesOf(resp).Site = "https://example.com"
		return resp, nil
	})
}

func frozenFollower(t *testing.T, saved string, downloads *[]string, edits ...string) *follower[json.RawMessage] {
	t.Helper()
	stored := string(expect.Must(os.ReadFile(saved))(t))
	expect.Equal(t, "ids", slices.Collect(expect.Must(mirror.ParseCheckpoint(stored))(t).IDs()), []int64{1, 300, 5000000000})
	feed := mirror.New[json.RawMessage](frozenSite(downloads, edits...), postsRoute, url.Values{"status": {"publish,future"}}, rest.Edit())
	return &follower[json.RawMessage]{feed: feed, stored: stored}
}

func TestAVersion1CheckpointLosesNoChangeAndRepeatsNone(t *testing.T) {
	t.Parallel()
	var downloads []string
	copied := frozenFollower(t, savedV1, &downloads)
	copied.expect(t)
	expect.Equal(t, "downloads", downloads, []string{"all"})
	expect.Equal(t, "version", copied.stored[:11], "wpmirror.3.")

	// Version 1 could not have told of this change, which leaves the date alone.
	edit := []string{`"_links":{}`, `"meta":{"colour":"red"}`}
	frozenFollower(t, savedV1, &downloads, edit...).expect(t, "changed 1")
	resaved := frozenFollower(t, savedV1, &downloads, edit...)
	resaved.stored = expect.Must(mirror.ReadFile(savedV1))(t).String()
	resaved.expect(t, "changed 1")
}

func TestAVersion2CheckpointStillWorks(t *testing.T) {
	t.Parallel()
	var downloads []string
	copied := frozenFollower(t, savedV2, &downloads)
	saved := expect.Must(mirror.ParseCheckpoint(copied.stored))(t).String()
	copied.expect(t)
	expect.Equal(t, "the first download, of the fresh upload", downloads[0], "5000000000")
	expect.Equal(t, "checkpoint", copied.stored, saved)
	copied.full = true
	copied.expect(t)
}

// withLog gives a site the companion plugin, whose log names the given ids after the cursor 1.5.a.
func withLog(site rest.Doer, ids ...int64) rest.Doer {
	return rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		resp, err := site.Do(ctx, req)
		if resp.Header != nil {
			resp.Header.Set("X-Wpgo-Companion", "1")
		}
		if req.Route == "/wpgo/v1/changes" {
			page := companion.Page{Cursor: "1.5.a"}
			if req.Query.Get("after") == page.Cursor {
				page.Cursor = "1.9.b"
				for _, id := range ids {
					page.Changes = append(page.Changes, companion.Change{ID: id})
				}
			}
			resp.Body, err = json.Marshal(page)
		}
		return resp, err
	})
}

func TestAVersion3CheckpointGoesOnFromItsCursor(t *testing.T) {
	t.Parallel()
	var downloads []string
	copied := frozenFollower(t, savedV3, &downloads)
	expect.Equal(t, "saved again", expect.Must(mirror.ParseCheckpoint(copied.stored))(t).String(), strings.TrimSpace(copied.stored))
	copied.feed = mirror.New[json.RawMessage](withLog(frozenSite(&downloads, "Caf", "Th"), 1), postsRoute, url.Values{"status": {"publish,future"}}, rest.Edit())
	copied.expect(t, "changed 1")
	expect.Equal(t, "the first download", downloads[0], "1")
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
	for _, saved := range []string{savedV1, savedV2, savedV3} {
		wantDamageRefused(t, strings.TrimSpace(string(expect.Must(os.ReadFile(saved))(t))))
	}
}

func wantDamageRefused(t *testing.T, text string) {
	t.Helper()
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
	if _, err := mirror.ParseCheckpoint("wpmirror.4." + text[11:]); err == nil || !strings.Contains(err.Error(), "upgrade") {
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

// FuzzParseCheckpoint gives every input a checksum, so that the parser reads on past that.
func FuzzParseCheckpoint(f *testing.F) {
	for version, saved := range []string{savedV1, savedV2, savedV3} {
		text := strings.TrimSpace(string(expect.Must(os.ReadFile(saved))(f)))
		data := expect.Must(base64.RawURLEncoding.DecodeString(text[len("wpmirror.1."):]))(f)
		f.Add(uint8(version+1), data[:len(data)-crc32.Size])
	}
	f.Fuzz(func(t *testing.T, version uint8, data []byte) {
		data = binary.BigEndian.AppendUint32(slices.Clip(data), crc32.ChecksumIEEE(data))
		c, err := mirror.ParseCheckpoint(fmt.Sprintf("wpmirror.%d.%s", version, base64.RawURLEncoding.EncodeToString(data)))
		if err != nil {
			return
		}
		if again, err := mirror.ParseCheckpoint(c.String()); err != nil || !again.Equal(c) || !slices.IsSorted(slices.Collect(c.IDs())) {
			t.Errorf("%s does not survive being saved: %v", c, err)
		}
	})
}
