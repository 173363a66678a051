package outbox_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/outbox"
	"github.com/wordpress/wordpress/terms"
	"github.com/wordpress/wordpress/wptest"
)

// The sample was saved on the first of January 2000, with a write at each point of its way. It must always open and run.
func TestFormatVersion1Runs(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		expect.NoError(t, r.Close())
		expect.NoError(t, os.WriteFile(r.path, expect.Must(os.ReadFile("testdata/format-v1.db"))(t), 0o600))
		r.open()
		r.site.AddPost(wptest.Post{ID: 1, Title: "Old"})
		r.site.AddPost(wptest.Post{ID: 2, Title: "Discarded", Status: "draft", Slug: "wpgo-outbox-v1-tlq4dxoziopzk4gc26xqbzwqtg"})
		r.site.AddPost(wptest.Post{ID: 3, Title: "Publishing"}) // its late request has landed
		time.Sleep(61 * 24 * time.Hour)

		var tag1 terms.Term
		expect.NoError(t, r.get("done").Decode(&tag1))
		expect.Equal(t, "reply", tag1.Name, "Done")
		r.add("done", tag("Done")) // its digest is still the same
		expect.Equal(t, "code", r.get("refused").Code, "rest_cannot_edit")
		if paused := expect.Must(r.Paused(t.Context()))(t); !strings.Contains(paused["revoked"], "401") {
			t.Errorf("paused: %v", paused)
		}

		r.run()
		expect.Equal(t, "post", r.await("publishing", outbox.Done).ID, 3)
		r.await("keyed", outbox.Parked, "forgotten its key")
		r.await("parked", outbox.Parked)
		r.await("new", outbox.Done)
		expect.Equal(t, "behind a refusal", r.get("behind").State, outbox.Pending)
		expect.NoError(t, r.Retry(t.Context(), blog, "refused"))
		r.await("behind", outbox.Done)
		expect.Equal(t, "titles", []string{r.title(1), r.title(2)}, []string{"Behind", ""})
		expect.Equal(t, "writes", len(r.writes()), 4) // a tag, two updates and the discarded draft
	})
}
