package terms_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/terms"
	"github.com/wordpress/wordpress/wptest"
)

func newSite(t *testing.T) (*wptest.Server, *wordpress.WordpressClient) {
	t.Helper()
	site := wptest.NewServer(t, wptest.InProcess())
	client, err := wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).WithCache(cache.Options{}).
		WithAuth(auth.AppPassword(site.Admin.Username, site.Admin.AppPassword)).Build()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	return site, client
}

// getOrCreate returns the term's id, and fails unless it was created just when that is wanted.
func getOrCreate(t *testing.T, service *terms.Service[terms.Term], name string, in terms.Input, wantCreated bool, opts ...rest.Option) int64 {
	t.Helper()
	term, created, err := service.GetOrCreate(t.Context(), name, in, opts...)
	if err != nil || created != wantCreated {
		t.Fatalf("GetOrCreate(%q): created = %v, error = %v; want created = %v", name, created, err, wantCreated)
	}
	return term.ID
}

func finds(t *testing.T, service *terms.Service[terms.Term], name string, in terms.Input, want int64, opts ...rest.Option) {
	t.Helper()
	if got := getOrCreate(t, service, name, in, false, opts...); got != want {
		t.Errorf("GetOrCreate(%q) = term %d, want %d", name, got, want)
	}
}

func TestGetOrCreateFindsATermPastAPageOfNearMatchesWithoutWriting(t *testing.T) {
	site, client := newSite(t)
	for i := range 120 {
		site.AddTerm(wptest.Term{Name: fmt.Sprint("Go ", i)})
	}
	finds(t, client.Categories, "go", terms.Input{}, site.AddTerm(wptest.Term{Name: "Go"}).ID, rest.Anonymous())
}

func TestGetOrCreateIsNotMisledByTheCache(t *testing.T) {
	site, client := newSite(t)
	id := site.AddTerm(wptest.Term{Name: "Go"}).ID
	finds(t, client.Categories, "Go", terms.Input{}, id)
	elsewhere, err := client.Raw(t.Context(), wordpress.Request{
		Method: http.MethodDelete, Route: fmt.Sprint("/wp/v2/categories/", id), Query: map[string][]string{"force": {"true"}}, ReadOnly: true,
	})
	if err != nil || elsewhere.Err() != nil {
		t.Fatal(err, elsewhere)
	}
	getOrCreate(t, client.Categories, "Go", terms.Input{}, true)
}

func TestGetOrCreateYieldsToACallerThatCreatedFirst(t *testing.T) {
	site, client := newSite(t)
	var theirs wptest.Term
	categories := terms.NewCategories(rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		if req.Method == http.MethodPost {
			theirs = site.AddTerm(wptest.Term{Name: "Go"})
		}
		return client.Do(ctx, req)
	}))
	if got := getOrCreate(t, categories, "Go", terms.Input{}, false); got != theirs.ID {
		t.Errorf("got term %d, want %d", got, theirs.ID)
	}
}

func TestGetOrCreateAfterALostReplyFindsTheTerm(t *testing.T) {
	site, client := newSite(t)
	site.Inject(wptest.Fault{Method: http.MethodPost, DropReply: true})
	if _, _, err := client.Tags.GetOrCreate(t.Context(), "Go", terms.Input{}); !errors.Is(err, rest.ErrOutcomeUnknown) {
		t.Fatalf("error = %v, want an unknown outcome", err)
	}
	getOrCreate(t, client.Tags, "Go", terms.Input{}, false)
}

func TestGetOrCreateAdmitsItsCreateWhenAReadAfterItFails(t *testing.T) {
	for _, fault := range []wptest.Fault{{Route: "/wp/v2/tags", Skip: 1}, {Route: "/wp/v2/tags/*"}} {
		site, client := newSite(t)
		fault.Method, fault.Status = http.MethodGet, http.StatusTooManyRequests
		site.Inject(fault)
		_, _, err := client.Tags.GetOrCreate(t.Context(), "Go", terms.Input{})
		if !errors.Is(err, rest.ErrOutcomeUnknown) || !errors.Is(err, rest.ErrRateLimited) {
			t.Errorf("%s: error = %v, want the refusal and an unknown outcome", fault.Route, err)
		}
		getOrCreate(t, client.Tags, "Go", terms.Input{}, false)
	}
}

func TestGetOrCreateRefusesBadNamesBeforeTheNetwork(t *testing.T) {
	site, client := newSite(t)
	for name, want := range map[string]string{"\t\n": "is empty", "Rust": "name of its own"} {
		if _, _, err := client.Tags.GetOrCreate(t.Context(), name, terms.Input{Name: new("Go")}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error = %v, want it to say %q", name, err, want)
		}
	}
	if n := len(site.Requests()); n != 0 {
		t.Errorf("%d requests were sent", n)
	}
}

// liveTaxonomies returns a flat taxonomy and one with levels, both empty and removed when the test ends.
func liveTaxonomies(t *testing.T) (site *livewp.Site, flat, nested *terms.Service[terms.Term]) {
	t.Helper()
	site = livewp.Main(t)
	site.Plugin(t, `add_action('init', function () {
		register_taxonomy('flat', 'post', ['show_in_rest' => true]);
		register_taxonomy('nested', 'post', ['show_in_rest' => true, 'hierarchical' => true]);
	});`)
	t.Cleanup(func() {
		site.PHP(t, `foreach (get_terms(['taxonomy' => ['flat', 'nested'], 'hide_empty' => false]) as $term) wp_delete_term($term->term_id, $term->taxonomy);`)
	})
	client := liveclient.Admin(t, site)
	return site, terms.Of[terms.Term](client, "/wp/v2/flat"), terms.Of[terms.Term](client, "/wp/v2/nested")
}

func wantTotal(t *testing.T, service *terms.Service[terms.Term], want int) {
	t.Helper()
	page, err := service.List(t.Context(), terms.Query{PerPage: 100})
	if err != nil {
		t.Fatal(err)
	}
	if page.Total != want {
		t.Errorf("%s has %d terms, want %d: %v", service.Route(), page.Total, want, page.Items)
	}
}

func TestLiveGetOrCreateKeepsOneTermForEachName(t *testing.T) {
	_, flat, nested := liveTaxonomies(t)
	spellings := map[string]string{
		"R&D": "r&amp;d", "Two words": " two \t words\n", `C:\dir`: `c:\DIR`, "École": "éCOLE", "Ecole": "ecole", "C++": "c++", "C#": "c#",
		`O'Neil "x"`: `o'neil "X"`, "1 < 2": "1 &lt; 2", "Q&notes": "q&amp;notes", `<b>Bold\</b>`: `<i>bold\</i>`, "0": "0",
	}
	for _, service := range []*terms.Service[terms.Term]{flat, nested} {
		for name, respelled := range spellings {
			finds(t, service, respelled, terms.Input{}, getOrCreate(t, service, name, terms.Input{}, true))
		}
		wantTotal(t, service, len(spellings))
	}
}

func TestLiveGetOrCreateTellsTermsApartByParent(t *testing.T) {
	_, _, nested := liveTaxonomies(t)
	underFood := terms.Input{Parent: new(getOrCreate(t, nested, "Food", terms.Input{}, true))}
	child := getOrCreate(t, nested, "Other", underFood, true)
	top := getOrCreate(t, nested, "Other", terms.Input{}, true)
	finds(t, nested, "Other", underFood, child)
	finds(t, nested, "Other", terms.Input{}, top)
	wantTotal(t, nested, 3)
}

func TestLiveSimultaneousGetOrCreatesAgreeOnOneTerm(t *testing.T) {
	site, flat, nested := liveTaxonomies(t)
	// The pause comes after WordPress has checked the name, and the slugs defeat its last check.
	site.Plugin(t, `add_filter('wp_insert_term_data', function ($data) { usleep(150000); return ['slug' => uniqid()] + $data; });`)
	for _, service := range []*terms.Service[terms.Term]{flat, nested} {
		var (
			callers sync.WaitGroup
			got     [4]*terms.Term
			errs    [4]error
		)
		for i := range got {
			callers.Go(func() { got[i], _, errs[i] = service.GetOrCreate(t.Context(), "Raced", terms.Input{}) })
		}
		callers.Wait()
		if err := errors.Join(errs[:]...); err != nil {
			t.Fatal(err)
		}
		for _, term := range got {
			if term.ID != got[0].ID {
				t.Errorf("one caller got term %d, another %d", got[0].ID, term.ID)
			}
		}
		wantTotal(t, service, 1)
	}
}
