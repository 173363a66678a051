package plugin_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/rest"
)

const (
	key    = "Idempotency-Key"
	create = "POST /wp/v2/posts"
	fatal  = "500 internal_server_error"
	lost   = "500 wpgo_outcome_unknown"
)

func TestLiveKeys(t *testing.T) {
	b := newBench(t, livewp.Main(t))
	t.Run("eight at once make one item", b.eightMakeOne)
	t.Run("a repeat gets the first reply", b.repeatGetsFirstReply)
	t.Run("another request is refused", b.otherRequestIsRefused)
	t.Run("keys belong to a user", b.keysBelongToAUser)
	t.Run("no secret is stored", b.noSecretIsStored)
	t.Run("a post is finished after a fatal error", b.postIsFinished)
	t.Run("nothing else runs again after a fatal error", b.nothingElseRunsAgain)
	t.Run("a batch goes on after a fatal error", b.batchGoesOn)
}

func (b bench) eightMakeOne(t *testing.T) {
	answers := together(func(int) answer {
		return b.send(t, create, object{"title": "once-eight"}, key, "eight", "X-Pause-At", "wp_insert_post_data")
	})
	expect.Equal(t, "outcomes", tally(answers), map[string]int{"201": 8})
	for _, a := range answers {
		expect.Equal(t, "id", a.Item.ID, answers[0].Item.ID)
	}
	expect.Equal(t, "posts", b.count(t, "once-eight"), "1")
	expect.Equal(t, "guid", answers[0].Item.GUID.Raw, fmt.Sprint(b.URL, "/?p=", answers[0].Item.ID))
}

func (b bench) repeatGetsFirstReply(t *testing.T) {
	post := b.newPost(t, "once-repeat")
	for i, write := range []struct {
		line string
		body any
		want string
	}{
		{create + "?_embed=1", object{"title": `once-é \ 😀`, "password": "open sesame", "meta": object{"glaze": "blue"}}, "201"},
		{"PUT " + post + "?_fields=id,title", object{"title": "once-renamed"}, "200"},
		{"POST /wp/v2/tags", object{"name": "once-tag"}, "201"},
		{"POST /wp/v2/tags", object{"name": "once-tag"}, "400 term_exists"},
		{"DELETE " + post + "?force=true", nil, "200"},
	} {
		first := b.send(t, write.line, write.body, key, fmt.Sprint("repeat-", i))
		again := b.send(t, write.line, write.body, key, fmt.Sprintf(`"repeat-%d"`, i))
		expect.Equal(t, write.line, [2]string{first.outcome(), again.outcome()}, [2]string{write.want, write.want})
		expect.Equal(t, "body", string(again.Body), string(first.Body))
		expect.Equal(t, "Location", again.Header.Get("Location"), first.Header.Get("Location"))
		expect.Equal(t, "replayed", [2]string{first.Header.Get("Idempotent-Replayed"), again.Header.Get("Idempotent-Replayed")}, [2]string{"false", "true"})
	}
}

func (b bench) otherRequestIsRefused(t *testing.T) {
	body := object{"title": "once-used"}
	expect.Equal(t, "invalid", b.send(t, create, object{"status": "nonsense"}, key, "used").outcome(), "400 rest_invalid_param")
	expect.Equal(t, "a request that never began leaves the key free", b.send(t, create, body, key, "used").outcome(), "201")
	for line, body := range map[string]object{create: {"title": "once-used too"}, "POST /wp/v2/pages": body, create + "?status=publish": body} {
		expect.Equal(t, line, b.send(t, line, body, key, "used").outcome(), "409 wpgo_key_reused")
	}
	expect.Equal(t, "posts", b.count(t, "once-used"), "1")

	upload := func(content string) string {
		file := rest.File{Field: "file", Name: "once-file.txt", Stream: rest.Stream{Reader: strings.NewReader(content)}}
		return b.send(t, "POST /wp/v2/media", rest.Multipart{Files: []rest.File{file}}, key, "file").outcome()
	}
	expect.Equal(t, "uploads", []string{upload("one"), upload("one"), upload("two")}, []string{"201", "201", "409 wpgo_key_reused"})
}

func (b bench) keysBelongToAUser(t *testing.T) {
	for _, user := range []bench{b, {b.Site, liveclient.As(t, b.Site, b.Editor)}} {
		expect.Equal(t, "create", user.send(t, create, object{"title": "once-shared"}, key, "shared").outcome(), "201")
	}
	visitor := bench{b.Site, liveclient.As(t, b.Site, livewp.Account{})}
	expect.Equal(t, "a visitor", visitor.send(t, create, object{"title": "once-shared"}, key, "shared").outcome(), "401 rest_cannot_create")
	expect.Equal(t, "posts", b.count(t, "once-shared"), "2")
}

func (b bench) noSecretIsStored(t *testing.T) {
	const route = "/wp/v2/users/me/application-passwords"
	var made struct{ UUID, Password string }
	expect.NoError(t, b.send(t, "POST "+route, object{"name": "once"}, key, "secret").Decode(&made))
	again := b.send(t, "POST "+route, object{"name": "once"}, key, "secret")
	expect.NoError(t, b.send(t, "DELETE "+route+"/"+made.UUID, nil).Err())
	expect.Equal(t, "repeat", again.outcome(), lost)

	// The repeat shows all that was stored, decrypted.
	stored := b.sql(t, `SELECT GROUP_CONCAT(HEX(FROM_BASE64(reply))) FROM $keys`)
	if !strings.Contains(string(again.Body), made.UUID) || strings.Contains(string(again.Body), made.Password) || strings.Contains(stored, fmt.Sprintf("%X", made.UUID)) {
		t.Errorf("want the reply kept encrypted and without its password; got %s", again.Body)
	}
}

func (b bench) postIsFinished(t *testing.T) {
	tag := b.send(t, "POST /wp/v2/tags", object{"name": "once-finished"}).Item.ID
	for _, hook := range []string{"wp_insert_post_data", "set_object_terms", "save_post", "rest_insert_post", "rest_after_insert_post"} {
		body := object{"title": "once-fatal-" + hook + "!", "tags": []int64{tag}, "meta": object{"glaze": "blue"}}
		expect.Equal(t, hook, b.send(t, create, body, key, hook, "X-Die-At", hook).outcome(), fatal)
		done := b.send(t, create, body, key, hook)
		expect.Equal(t, hook+": status, meta, tags, guid and posts",
			[]any{done.outcome(), done.Item.Meta.Glaze, done.Item.Tags, done.Item.GUID.Raw, b.count(t, "once-fatal-"+hook+"!")},
			[]any{"201", "blue", []int64{tag}, fmt.Sprint(b.URL, "/?p=", done.Item.ID), "1"})
	}

	body := object{"title": "once-reconnected"}
	expect.Equal(t, "without its lock", b.send(t, create, body, key, "lock", "X-Reconnect-At", "rest_pre_insert_post").outcome(), "500 wp_die")
	expect.Equal(t, "and again", []string{b.send(t, create, body, key, "lock").outcome(), b.count(t, "once-reconnected")}, []string{"201", "1"})

	post := b.newPost(t, "once-update")
	body = object{"title": "once-updated", "meta": object{"glaze": "red"}}
	condition := b.send(t, "GET "+post, nil).Header.Get(tagHeader)
	expect.Equal(t, "update", b.send(t, "PUT "+post, body, key, "update", "If-Match", condition, "X-Die-At", "save_post").outcome(), fatal)
	expect.Equal(t, "its meta", b.send(t, "PUT "+post, body, key, "update", "If-Match", condition).Item.Meta.Glaze, "red")
}

func (b bench) nothingElseRunsAgain(t *testing.T) {
	tag := object{"name": "once-crashed"}
	expect.Equal(t, "term", b.send(t, "POST /wp/v2/tags", tag, key, "term", "X-Die-At", "created_term").outcome(), fatal)
	expect.Equal(t, "term again", b.send(t, "POST /wp/v2/tags", tag, key, "term").outcome(), lost)

	post := b.newPost(t, "once-overtaken")
	expect.Equal(t, "update", b.send(t, "PUT "+post, object{"title": "once-mine"}, key, "overtaken", "X-Die-At", "save_post").outcome(), fatal)
	b.send(t, "PUT "+post, object{"title": "once-theirs"})
	expect.Equal(t, "update after another's edit", b.send(t, "PUT "+post, object{"title": "once-mine"}, key, "overtaken").outcome(), lost)
	expect.Equal(t, "their edit", b.count(t, "once-theirs"), "1")

	body := object{"title": "once-deleted"}
	expect.Equal(t, "create", b.send(t, create, body, key, "deleted", "X-Die-At", "set_object_terms").outcome(), fatal)
	b.PHP(t, `wp_delete_post(get_posts(['title' => 'once-deleted', 'post_status' => 'draft'])[0]->ID, true);`)
	expect.Equal(t, "create after the half-made post was deleted", b.send(t, create, body, key, "deleted").outcome(), lost)
}

// statusesOf gives each item's status in the reply to a batch.
func statusesOf(t *testing.T, a answer) (statuses []int) {
	t.Helper()
	var reply struct{ Responses []struct{ Status int } }
	if err := json.Unmarshal(a.Body, &reply); err != nil {
		t.Error(err)
	}
	for _, item := range reply.Responses {
		statuses = append(statuses, item.Status)
	}
	return statuses
}

func (b bench) batchGoesOn(t *testing.T) {
	for name, outer := range map[string]string{"items": "", "whole": "batch"} {
		var items []object
		for i := range 3 {
			items = append(items, object{"path": "/wp/v2/posts", "body": object{"title": fmt.Sprint("once-", name, i)}})
			if outer == "" {
				items[i]["headers"] = object{key: fmt.Sprint("item-", i)}
			}
		}
		expect.Equal(t, name, b.send(t, "POST /batch/v1", object{"requests": items}, key, outer, "X-Die-At", "save_post 2").outcome(), fatal)
		expect.Equal(t, name+": posts after the crash", b.count(t, "once-"+name), "2")
		for _, a := range together(func(int) answer { return b.send(t, "POST /batch/v1", object{"requests": items}, key, outer) }) {
			expect.Equal(t, name+": statuses", statusesOf(t, a), []int{201, 201, 201})
		}
		expect.Equal(t, name+": posts", b.count(t, "once-"+name), "3")
	}
	invalid := object{"validation": "require-all-validate", "requests": []object{{"path": "/wp/v2/posts", "body": object{"status": "nonsense"}}}}
	for range 2 {
		expect.Equal(t, "a batch that fails validation", statusesOf(t, b.send(t, "POST /batch/v1", invalid, key, "invalid")), []int{400})
	}
	other := object{"requests": []object{{"path": "/wp/v2/pages"}}}
	expect.Equal(t, "another batch", b.send(t, "POST /batch/v1", other, key, "batch").outcome(), "409 wpgo_key_reused")
}
