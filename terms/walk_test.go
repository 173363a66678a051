package terms_test

import (
	"fmt"
	"iter"
	"slices"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/terms"
	"github.com/wordpress/wordpress/wptest"
)

// wantWholeWalks expects three empty parents, each with a child in use, of which the site counts only the children.
func wantWholeWalks(t *testing.T, service *terms.Service[terms.Term]) {
	t.Helper()
	want := []string{"parent 0", "child 0", "parent 1", "child 1", "parent 2", "child 2"}
	for _, perPage := range []int{1, 2, 3, 4, 100} {
		q := terms.Query{HideEmpty: true, PerPage: perPage}
		for verb, walk := range map[string]iter.Seq2[*terms.Term, error]{
			"All": service.All(t.Context(), q), "parallel All": service.All(t.Context(), q, rest.Parallel(4)), "Scan": service.Scan(t.Context(), q),
		} {
			var got []string
			for term, err := range walk {
				if err != nil {
					t.Fatal(err)
				}
				got = append(got, term.Name)
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s by %d: got %q", verb, perPage, got)
			}
		}
	}
}

func TestWalksOutrunTheTotalUnderHideEmpty(t *testing.T) {
	site := wptest.NewServer(t)
	for i := range 3 {
		parent := site.AddTerm(wptest.Term{Name: fmt.Sprint("parent ", i)})
		child := site.AddTerm(wptest.Term{Name: fmt.Sprint("child ", i), Parent: parent.ID})
		site.AddPost(wptest.Post{Title: "In use", Terms: map[string][]int64{"category": {child.ID}}})
	}
	wantWholeWalks(t, fakesite.Build(t, wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient())).Categories)
}

func TestLiveWalksOutrunTheTotalUnderHideEmpty(t *testing.T) {
	site, _, nested := liveTaxonomies(t)
	site.PHP(t, `foreach ([0, 1, 2] as $i) {
		$parent = wp_insert_term("parent $i", 'nested')['term_id'];
		$child = wp_insert_term("child $i", 'nested', ['parent' => $parent])['term_id'];
		wp_add_object_terms(get_posts(['numberposts' => 1])[0]->ID, $child, 'nested');
	}`)
	wantWholeWalks(t, nested)
}

func TestParentOnAFlatTaxonomyIsAnError(t *testing.T) {
	site := wptest.NewServer(t, wptest.IgnoreParams("parent"))
	client := fakesite.Build(t, wordpress.Bootstrap(site.URL))
	_, err := client.Tags.List(t.Context(), terms.Query{Parent: new(int64(1))})
	fakesite.WantError(t, err, rest.ErrFilterIgnored, "parent")
	expect.Must(client.Categories.List(t.Context(), terms.Query{Parent: new(int64(1))}))(t)
}
