package terms_test

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/terms"
	"github.com/wordpress/wordpress/wptest"
)

func wantUpsertToWriteOnlyChanges(t *testing.T, service *terms.Service[terms.Term]) {
	t.Helper()
	for slug, name := range map[string]string{"research": "R&D", "Café Menu": "Café", "東京": "Tokyo"} {
		in := terms.Input{Name: &name, Description: new("Tom & Jerry")}
		first := expect.Must(service.Upsert(t.Context(), slug, in))(t)
		var last *rest.Response
		again := expect.Must(service.Upsert(t.Context(), slug, in, rest.Capture(&last), rest.Fields("id")))(t)
		in.Name = new(name + " too")
		changed := expect.Must(service.Upsert(t.Context(), slug, in))(t)
		expect.Equal(t, slug+": created, unchanged", []bool{first.Created, first.Unchanged, again.Created, again.Unchanged, changed.Created, changed.Unchanged},
			[]bool{true, false, false, true, false, false})
		expect.Equal(t, slug, []any{again.Term.ID, changed.Term.ID, changed.Term.Slug, changed.Term.Name}, []any{first.Term.ID, first.Term.ID, first.Term.Slug, first.Term.Name + " too"})
	}
}

func TestUpsertWritesOnlyChanges(t *testing.T) {
	site, client := newSite(t)
	wantUpsertToWriteOnlyChanges(t, client.Tags)
	writes := 0
	for _, r := range site.Requests() {
		if r.Method == http.MethodPost || r.Method == http.MethodPut {
			writes++
		}
	}
	expect.Equal(t, "writes for three terms", writes, 6)
}

func TestAnAuthorCanRepeatTheUpsertOfATag(t *testing.T) {
	site, _ := newSite(t)
	ann := site.AddUser(wptest.User{Username: "ann", Role: "author"})
	client := expect.Must(wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).WithAuth(auth.AppPassword(ann.Username, ann.AppPassword)).Build())(t)
	defer client.Close()
	in := terms.Input{Name: new("R&D")}
	first := expect.Must(client.Tags.Upsert(t.Context(), "research", in))(t)
	again := expect.Must(client.Tags.Upsert(t.Context(), "research", in))(t)
	expect.Equal(t, "repeat", []any{again.Term.ID, again.Unchanged}, []any{first.Term.ID, true})
	if _, err := client.Tags.Upsert(t.Context(), "research", terms.Input{Name: new("Lab")}); !errors.Is(err, rest.ErrForbidden) {
		t.Errorf("error of a change = %v", err)
	}
}

func TestUpsertYieldsToACallerThatCreatedFirst(t *testing.T) {
	for _, name := range []string{"Go", "Golang"} {
		site, client := newSite(t)
		var theirs wptest.Term
		service := terms.NewCategories(rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
			if req.Method == http.MethodPost {
				theirs = site.AddTerm(wptest.Term{Taxonomy: "category", Name: name, Slug: "go"})
			}
			return client.Do(ctx, req)
		}))
		got := expect.Must(service.Upsert(t.Context(), "go", terms.Input{Name: new("Go")}))(t)
		expect.Equal(t, name, []any{got.Term.ID, got.Term.Name, got.Created, len(site.Terms("category"))}, []any{theirs.ID, "Go", false, 2})
	}
}

func TestUpsertRefusesBadSlugsBeforeTheNetwork(t *testing.T) {
	site, client := newSite(t)
	for _, slug := range []string{" ", "other"} {
		if _, err := client.Tags.Upsert(t.Context(), slug, terms.Input{Slug: new("go")}); err == nil {
			t.Errorf("%q was accepted", slug)
		}
	}
	expect.Equal(t, "requests", len(site.Requests()), 0)
}

func TestANewTermComesWithWhatWasNotKept(t *testing.T) {
	_, client := newSite(t)
	check := func(term *terms.Term, created bool, err error) {
		t.Helper()
		if lost, _ := errors.AsType[*rest.NotKeptError](err); lost == nil || term == nil || lost.ID != term.ID || !created || lost.Fields["meta.colour"] == "" {
			t.Errorf("term %v, created %v, error %v", term, created, err)
		}
	}
	in := terms.Input{Meta: map[string]any{"colour": "red"}}
	check(client.Tags.GetOrCreate(t.Context(), "Red", in))
	in.Name = new("Crimson")
	result, err := client.Tags.Upsert(t.Context(), "crimson", in)
	check(result.Term, result.Created, err)
}

func TestLiveUpsertKeepsOneTermForEachSlug(t *testing.T) {
	_, flat, nested := liveTaxonomies(t)
	wantUpsertToWriteOnlyChanges(t, flat)
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			if _, err := nested.Upsert(t.Context(), "raced", terms.Input{Name: new("Raced")}); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	wantTotal(t, nested, 1)
}
