package media_test

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/wptest"
)

func textFile(name, content string) media.File {
	return media.File{Name: name, Reader: strings.NewReader(content)}
}

// wantUpsertByContent returns the id of the item that it made.
func wantUpsertByContent(t *testing.T, library *media.Service) int64 {
	t.Helper()
	in := media.Input{Title: new("Menu"), AltText: new(`a\b`), Caption: new("Fish & chips")}
	first := expect.Must(library.Upsert(t.Context(), media.File{Name: "menu.txt", Reader: io.MultiReader(strings.NewReader("soup"))}, in))(t)
	again := expect.Must(library.Upsert(t.Context(), textFile("renamed.txt", "soup"), in))(t)
	in.Title = new("Lunch")
	changed := expect.Must(library.Upsert(t.Context(), textFile("menu.txt", "soup"), in))(t)
	expect.Equal(t, "created, unchanged", []bool{first.Created, first.Unchanged, again.Created, again.Unchanged, changed.Created, changed.Unchanged},
		[]bool{true, false, false, true, false, false})
	expect.Equal(t, "item", []any{again.Item.ID, changed.Item.ID, changed.Item.Title.Raw}, []any{first.Item.ID, first.Item.ID, "Lunch"})
	expect.Equal(t, "the slug of version 1", changed.Item.Slug, "wpgo-file-v1-9014fac8184d7ba9e1dcd80b8c1e1aa2")
	var stored bytes.Buffer
	expect.Must(library.Download(t.Context(), first.Item.ID, &stored))(t)
	expect.Equal(t, "content", stored.String(), "soup")
	return first.Item.ID
}

func TestUpsertKnowsAFileByItsContent(t *testing.T) {
	library, site := simulated(t)
	wantUpsertByContent(t, library)
	writes := 0
	for _, r := range site.Requests() {
		if r.Method == http.MethodPost || r.Method == http.MethodPut {
			writes++
		}
	}
	expect.Equal(t, "writes", writes, 2)
	expect.Equal(t, "other content is created", expect.Must(library.Upsert(t.Context(), textFile("menu.txt", "stew"), media.Input{}))(t).Created, true)
	if _, err := library.Upsert(t.Context(), textFile("menu.txt", "soup"), media.Input{Slug: new("menu")}); err == nil {
		t.Error("a slug was accepted")
	}
}

func wantOneItemFromFourCallers(t *testing.T, library *media.Service) int64 {
	t.Helper()
	var (
		callers sync.WaitGroup
		ids     [4]int64
	)
	for i := range ids {
		callers.Go(func() {
			if result, err := library.Upsert(t.Context(), textFile("raced.txt", "race"), media.Input{Title: new("Raced")}); err != nil {
				t.Error(err)
			} else {
				ids[i] = result.Item.ID
			}
		})
	}
	callers.Wait()
	expect.Equal(t, "ids", ids, [4]int64{ids[0], ids[0], ids[0], ids[0]})
	expect.Equal(t, "items", expect.Must(library.List(t.Context(), media.Query{Search: "Raced"}))(t).Total, 1)
	return ids[0]
}

func TestSimultaneousUpsertsKeepOneItem(t *testing.T) {
	library, site := simulated(t)
	site.Inject(wptest.Fault{Method: http.MethodPost, Delay: 20 * time.Millisecond, Times: wptest.Always})
	wantOneItemFromFourCallers(t, library)
}

func TestLiveUpsertKnowsAFileByItsContent(t *testing.T) {
	library := liveclient.Admin(t, livewp.Main(t)).Media
	for _, id := range []int64{wantUpsertByContent(t, library), wantOneItemFromFourCallers(t, library)} {
		expect.NoError(t, library.Delete(t.Context(), id))
	}
}
