package hosts

import (
	"fmt"
	"io"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// opaque hides all that would tell a reader's length.
func opaque(s string) io.Reader { return io.MultiReader(strings.NewReader(s)) }

func (h host) count(t *testing.T, titlePrefix string) string {
	return h.PHP(t, fmt.Sprintf(`global $wpdb; echo $wpdb->get_var("SELECT COUNT(*) FROM $wpdb->posts WHERE post_title LIKE '%s%%'");`, titlePrefix))
}

func TestLiveBehindApacheBodiesArriveWholeOrNotAtAll(t *testing.T) {
	for _, stack := range []livewp.Stack{livewp.Apache, livewp.ModSecurity} {
		t.Run(string(stack), func(t *testing.T) {
			behind(t, stack).play(t, []step{
				{"unknown length", streamsArrive},
				{"wrong length", wrongSizeStoresNothing},
				{"names with punctuation", namesAreStoredAsWordPressWould},
			})
		})
	}
}

func streamsArrive(t *testing.T, h host) {
	post := expect.Must(rest.Send[posts.Post](t.Context(), h.admin, rest.Request{
		Method: "POST", Route: fmt.Sprint("/wp/v2/posts/", h.create(t, "Old", posts.StatusDraft).ID),
		Body: opaque(fmt.Sprintf(`{"title":"New","content":%q}`, text)),
	}))(t)
	expect.Equal(t, "title", post.Title.Raw, "New")
	h.wantUpload(t, "stream.txt", opaque(text))
}

// A file this large is sent as it is read, so the fault shows only when most of it has gone.
func wrongSizeStoresNothing(t *testing.T, h host) {
	long := "%PDF-1.7\n" + strings.Repeat(text, 25)
	for _, size := range []int{len(long) - 1, len(long) + 1} {
		_, err := h.admin.Media.Upload(t.Context(), media.File{Name: "a.pdf", Reader: opaque(long), Size: int64(size)}, media.Input{Title: new("Sized")})
		if err == nil || !strings.Contains(err.Error(), "its Size") {
			t.Errorf("Size %d of %d: got %v", size, len(long), err)
		}
	}
	expect.Must(h.admin.Media.Upload(t.Context(), media.File{Name: "a.pdf", Reader: opaque(long)}, media.Input{Title: new("Sized")}))(t)
	expect.Equal(t, "stored", h.count(t, "Sized"), "1")
}

func namesAreStoredAsWordPressWould(t *testing.T, h host) {
	for _, title := range []string{`Bob's "a;b=c"`, "Café & crème (1), 50% off!", "l'été = 2"} {
		item := expect.Must(h.admin.Media.Upload(t.Context(), media.File{Name: title + ".txt", Reader: strings.NewReader("A note.")}, media.Input{}))(t)
		expect.Equal(t, "name", path.Base(item.SourceURL), h.PHP(t, fmt.Sprintf(`echo sanitize_file_name(%q);`, title+".txt")))
		expect.Equal(t, "title", item.Title.Raw, title)
	}
}

func TestLiveBehindNginxWritesCrossReloadsOnce(t *testing.T) {
	site := livewp.Behind(t, livewp.Nginx)
	h := hostAt(t, site.Site)
	var (
		writers sync.WaitGroup
		done    atomic.Bool
		written atomic.Int64
	)
	for worker := range 4 {
		writers.Go(func() {
			for !done.Load() {
				var err error
				if worker%2 == 0 {
					_, err = h.admin.Posts.Create(t.Context(), posts.Input{Title: new("Reloaded")})
				} else {
					_, err = h.admin.Media.Upload(t.Context(), media.File{Name: "a.txt", Reader: opaque(text)}, media.Input{Title: new("Reloaded")})
				}
				if written.Add(1); err != nil {
					t.Error(err)
				}
			}
		})
	}
	func() {
		defer writers.Wait()
		defer done.Store(true)
		for range 8 {
			site.Reload(t)
		}
	}()
	t.Logf("%d writes", written.Load())
	expect.Equal(t, "stored", h.count(t, "Reloaded"), fmt.Sprint(written.Load()))
}
