package plugin_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
)

const (
	tagHeader = "X-Wpgo-Tag"
	changed   = "412 wpgo_post_changed"
)

func TestLiveConditions(t *testing.T) {
	b := newBench(t, livewp.Main(t))
	t.Run("one of eight wins", b.oneOfEightWins)
	t.Run("one of eight batches wins", b.oneOfEightBatchesWins)
	t.Run("the tag follows what an editor can change", b.tagFollowsEdits)
	t.Run("plain writes wait their turn", b.plainWritesWait)
}

func (b bench) oneOfEightWins(t *testing.T) {
	post := b.newPost(t, "once-contested")
	tag := b.send(t, "GET "+post, nil).Header.Get(tagHeader)
	for round := range 2 { // the second uses the tag that came with the winner's reply
		answers := together(func(i int) answer {
			return b.send(t, "PUT "+post, object{"content": fmt.Sprint(round, i)}, "If-Match", tag, "X-Pause-At", "pre_post_update")
		})
		expect.Equal(t, "outcomes", tally(answers), map[string]int{"200": 1, changed: 7})
		for _, a := range answers {
			if a.Err() == nil {
				tag = a.Header.Get(tagHeader)
			}
		}
	}
	expect.Equal(t, "without its lock", b.send(t, "PUT "+post, object{"content": "x"}, "If-Match", tag, "X-Reconnect-At", "rest_pre_insert_post").outcome(), "500 wp_die")
	expect.Equal(t, "a list with a weak tag", b.send(t, "PUT "+post, object{"content": "x"}, "If-Match", `"other", W/`+tag).outcome(), "200")
}

func (b bench) oneOfEightBatchesWins(t *testing.T) {
	post := b.newPost(t, "once-batched")
	tag := b.send(t, "GET "+post, nil).Header.Get(tagHeader)
	statuses := slices.Concat(together(func(i int) []int {
		item := object{"method": "PUT", "path": post, "body": object{"content": fmt.Sprint(i)}, "headers": object{"If-Match": tag}}
		return statusesOf(t, b.send(t, "POST /batch/v1", object{"requests": []object{item}}, "X-Pause-At", "pre_post_update"))
	})...)
	slices.Sort(statuses)
	expect.Equal(t, "statuses", statuses, []int{200, 412, 412, 412, 412, 412, 412, 412})
}

func (b bench) tagFollowsEdits(t *testing.T) {
	post := b.newPost(t, "once-tagged")
	id := strings.TrimPrefix(post, "/wp/v2/posts/")
	for code, want := range map[string]string{
		`update_post_meta($id, 'glaze', 'green');`:    changed,
		`wp_set_post_tags($id, 'once-added');`:        changed,
		`stick_post($id);`:                            changed,
		`update_post_meta($id, '_edit_lock', '1:1');`: "200",
	} {
		tag := b.send(t, "GET "+post, nil).Header.Get(tagHeader)
		b.PHP(t, "$id = "+id+";"+code)
		expect.Equal(t, code, b.send(t, "PUT "+post, object{"content": "x"}, "If-Match", tag).outcome(), want)
	}
}

func (b bench) plainWritesWait(t *testing.T) {
	post := b.newPost(t, "once-plain")
	fields := []string{"content", "excerpt", "slug", "password"}
	together(func(i int) answer {
		return b.send(t, "PUT "+post, object{fields[i%4]: "kept-" + fields[i%4]}, "X-Pause-At", "pre_post_update")
	})
	stored := string(b.send(t, "GET "+post+"?context=edit", nil).Body)
	for _, field := range fields {
		if !strings.Contains(stored, "kept-"+field) {
			t.Errorf("the update of %s was lost", field)
		}
	}
}
