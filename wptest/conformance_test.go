package wptest_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/wptest"
)

var record = flag.Bool("record", false, "rewrite the conformance scripts with a real site's replies")

var (
	kolkata = time.FixedZone("Asia/Kolkata", 5*3600+1800)
	roles   = map[string]string{"admin": "administrator", "editor": "editor", "author": "author", "contributor": "contributor", "subscriber": "subscriber"}
)

func TestConformance(t *testing.T) {
	eachScript(t, func(t *testing.T, path string, plainPermalinks bool) {
		t.Parallel()
		opts := []wptest.Option{wptest.WithTimezone(kolkata), wptest.IgnoreParams("unheard_of")}
		if plainPermalinks {
			opts = append(opts, wptest.PlainPermalinks())
		}
		site := wptest.NewServer(t, opts...)
		registerFixture(site)
		users := map[string]wptest.User{}
		for name, role := range roles {
			users[name] = site.AddUser(wptest.User{Username: "cf-" + name, Role: role})
		}
		newSubject(t, site.URL, users, func(string) bool { return true }).play(t, path, false)
	})
}

func TestLiveConformance(t *testing.T) {
	site := livewp.Main(t)
	site.Plugin(t, fixtureFile(t, "plugin.php"))
	if *record {
		site.PHP(t, `global $wpdb;
			foreach ([$wpdb->posts, $wpdb->terms, $wpdb->users, $wpdb->comments] as $i => $table) {
				$wpdb->query("ALTER TABLE $table AUTO_INCREMENT = " . ($i + 1) * 100000);
			}`)
	}
	restoreAfter(t, site)
	names, err := json.Marshal(roles)
	if err != nil {
		t.Fatal(err)
	}
	var users map[string]wptest.User
	if err := json.Unmarshal([]byte(site.PHP(t, `foreach (json_decode('`+string(names)+`') as $name => $role) {
			$id = wp_insert_user(['user_login' => "cf-$name", 'user_pass' => "$name-secret", 'user_email' => "cf-$name@example.test", 'role' => $role]);
			$made = WP_Application_Passwords::create_new_application_password($id, ['name' => 'conformance']);
			$users[$name] = ['ID' => $id, 'Username' => "cf-$name", 'Password' => "$name-secret", 'AppPassword' => $made[0]];
		}
		echo json_encode($users);`)), &users); err != nil {
		t.Fatal(err)
	}
	eachScript(t, func(t *testing.T, path string, plainPermalinks bool) {
		if plainPermalinks {
			newSubject(t, livewp.Variant(t, livewp.PlainPermalinks).URL, nil, site.AtLeast).play(t, path, *record)
			return
		}
		restoreAfter(t, site)
		newSubject(t, site.URL, users, site.AtLeast).play(t, path, *record)
	})
}

func eachScript(t *testing.T, run func(t *testing.T, path string, plainPermalinks bool)) {
	paths, err := filepath.Glob("testdata/conformance/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no scripts: %v", err)
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".txt")
		t.Run(name, func(t *testing.T) { run(t, path, name == "plain-permalinks") })
	}
}

func newSubject(t *testing.T, url string, users map[string]wptest.User, atLeast func(string) bool) subject {
	admin := users["admin"]
	s := subject{
		client:  &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
		atLeast: atLeast,
		callers: map[string][2]string{
			"wrongPassword": {admin.Username, "not the password"},
			"loginPassword": {admin.Username, admin.Password},
			"unknownUser":   {"cf-nobody", admin.AppPassword},
			"byEmail":       {"cf-admin@example.test", " " + admin.AppPassword},
		},
		vars: map[string]string{
			"site": url, "month": time.Now().In(kolkata).Format("2006/01"), "png": string(tinyPNG(t)),
			"thousandVariables": strings.Repeat("_=1&", 1000),
			"fullBatch":         strings.Repeat(`{"path":"/wp/v2/tags"},`, 25),
		},
	}
	for name, u := range users {
		s.callers[name], s.vars[name] = [2]string{u.Username, u.AppPassword}, strconv.FormatInt(u.ID, 10)
	}
	return s
}

func tinyPNG(t *testing.T) []byte {
	var data bytes.Buffer
	if err := png.Encode(&data, image.NewGray(image.Rect(0, 0, 4, 3))); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func fixtureFile(t *testing.T, name string) string {
	source, err := os.ReadFile(filepath.Join("testdata", "conformance", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}

// restoreAfter has the test end by removing what it added to the site and putting the settings back.
func restoreAfter(t *testing.T, site *livewp.Site) {
	before := site.PHP(t, `echo base64_encode(serialize(conformance_snapshot()));`)
	t.Cleanup(func() { site.PHP(t, fmt.Sprintf(`conformance_restore(unserialize(base64_decode('%s')));`, before)) })
}

// registerFixture does what testdata/conformance/plugin.php does on a real site.
func registerFixture(site *wptest.Server) {
	site.RegisterPostType(wptest.PostType{Name: "book", Namespace: "library/v1", RESTBase: "books"})
	site.RegisterPostType(wptest.PostType{Name: "chapter", Hierarchical: true})
	site.RegisterTaxonomy(wptest.Taxonomy{Name: "genre", RESTBase: "genres", Hierarchical: true, PostTypes: []string{"book"}})
	site.RegisterField("book", "acf", []any{})
	site.RegisterMeta("book", wptest.Meta{Key: "pages", Type: "integer"})
	site.RegisterMeta("book", wptest.Meta{Key: "language", Default: "en"})
	site.RegisterMeta("book", wptest.Meta{Key: "in_print", Type: "boolean"})
	site.RegisterMeta("book", wptest.Meta{Key: "prizes", Multiple: true})
	for _, kind := range []string{"genre", "user", "comment"} {
		site.RegisterMeta(kind, wptest.Meta{Key: "rank", Type: "integer"})
	}

	input := json.RawMessage(`{"type":"object","required":["n"],"properties":{"n":{"type":"integer","minimum":1},"tags":{"type":"array","items":{"type":"string"}}}}`)
	echo := func(_ context.Context, input json.RawMessage) (any, error) { return input, nil }
	returning := func(result any, err error) func(context.Context, json.RawMessage) (any, error) {
		return func(context.Context, json.RawMessage) (any, error) { return result, err }
	}
	for _, a := range []wptest.Ability{
		{Name: "cf/read", ReadOnly: true, InputSchema: input, Run: echo},
		{Name: "cf/write", Capability: "edit_posts", InputSchema: input, Run: echo},
		{Name: "cf/erase", Destructive: true, Idempotent: true, InputSchema: input, Run: echo},
		{Name: "cf/nothing", Run: returning(nil, nil)},
		{Name: "cf/refuse", Run: returning(nil, &wptest.Error{Status: http.StatusConflict, Code: "cf_busy", Message: "Busy"})},
		{Name: "cf/fail", Run: returning(nil, &wptest.Error{Code: "cf_failed", Message: "Failed"})},
		{Name: "cf/throw", Run: returning(nil, errors.New("thrown"))},
		{Name: "cf/lie", OutputSchema: json.RawMessage(`{"type":"integer"}`), Run: returning("text", nil)},
	} {
		a.Category, a.Description = "cf", "For tests"
		site.RegisterAbility(a)
	}
}
