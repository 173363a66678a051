package main

import (
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/livewp"
)

func wantTour(t *testing.T) {
	t.Helper()
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	for _, step := range []string{"The newest 3 of", "from the cache true", "Created draft", `"A tour, revised"`, "Deleted it."} {
		if !strings.Contains(out.String(), step) {
			t.Errorf("the tour lacks %q:\n%s", step, &out)
		}
	}
}

func TestTourInMemory(t *testing.T) {
	t.Setenv("WP_URL", "")
	wantTour(t)
}

func TestLiveTourLeavesNothingBehind(t *testing.T) {
	site := livewp.Main(t)
	t.Setenv("WP_URL", site.URL)
	t.Setenv("WP_USER", site.Admin.Login)
	t.Setenv("WP_APP_PASSWORD", site.Admin.AppPassword)
	const countRows = `global $wpdb; echo $wpdb->get_var("SELECT COUNT(*) FROM $wpdb->posts");`
	before := site.PHP(t, countRows)
	wantTour(t)
	if after := site.PHP(t, countRows); after != before {
		t.Errorf("the site had %s rows of posts and now has %s", before, after)
	}
}
