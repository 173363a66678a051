package wp

import (
	"context"
	"errors"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

func TestCustomTypeRoundTrips(t *testing.T) {
	ctx, site := context.Background(), connect(t, wordpress.BootstrapFromEnv())
	medium := must(site.Format.Create(ctx, MediumInput{Name: new("Vinyl")}))(t)
	defer func() { check(t, site.Format.Delete(ctx, medium.ID)) }()
	genre := must(site.Genre.Create(ctx, GenreInput{Name: new("Jazz")}))(t)
	defer func() { check(t, site.Genre.Delete(ctx, genre.ID)) }()
	made := must(site.Concerts.Create(ctx, ConcertInput{
		Title: new("Gala"), Status: posts.StatusPublish, Format: []int64{medium.ID}, Genre: []int64{genre.ID},
		Meta: ConcertMetaInput{Seats: new(int64(90)), SoldOut: new(true), Bands: []string{"a", "b"}, Venue: ConcertMetaVenueInput{City: new("Oslo")}},
	}))(t)
	defer func() { check(t, site.Concerts.Delete(ctx, made.ID)) }()

	must(site.Concerts.Update(ctx, made.ID, ConcertInput{Meta: ConcertMetaInput{SoldOut: new(false)}}))(t)
	page := must(site.Concerts.List(ctx, ConcertQuery{Genre: []int64{genre.ID}, Status: []posts.Status{posts.StatusPublish}}))(t)
	equal(t, "total", page.Total, 1)
	equal(t, "of another genre", must(site.Concerts.List(ctx, ConcertQuery{GenreExclude: []int64{genre.ID}}))(t).Total, 0)
	got := page.Items[0]
	equal(t, "title", got.Title.Rendered, "Gala")
	equal(t, "terms", got.Format, []int64{medium.ID})
	equal(t, "meta", got.Meta, ConcertMeta{Seats: 90, Bands: []string{"a", "b"}, Venue: ConcertMetaVenue{City: "Oslo"}})
	equal(t, "an undeclared field", string(got.Extra["undeclared"]), "42")
	equal(t, "through the library", must(site.Concerts.Posts().BySlug(ctx, got.Slug))(t).Meta.Seats, 90)
	equal(t, "a core type's meta", must(site.Posts.BySlug(ctx, "seed-1"))(t).Meta.Mood, "")
}

func TestSafeWritesTakeGeneratedInputs(t *testing.T) {
	ctx, site := context.Background(), connect(t, wordpress.BootstrapFromEnv())
	genre := must(site.Genre.Upsert(ctx, "folk", GenreInput{Name: new("Folk")}))(t).Term
	defer func() { check(t, site.Genre.Delete(ctx, genre.ID)) }()
	in := ConcertInput{
		Title: new("Fair"), Status: posts.StatusPublish, Genre: []int64{genre.ID},
		Meta: ConcertMetaInput{Seats: new(int64(5)), Extra: map[string]any{"sold-out": true}},
	}
	made := must(site.Concerts.Upsert(ctx, "fair", in))(t).Post
	defer func() { check(t, site.Concerts.Delete(ctx, made.ID)) }()
	equal(t, "concert", []any{made.Slug, made.Status, made.Genre, made.Meta.SoldOut}, []any{"fair", posts.StatusPublish, []int64{genre.ID}, true})
	equal(t, "unchanged", must(site.Concerts.Upsert(ctx, "fair", in))(t).Unchanged, true)

	must(site.Concerts.UpdateIfUnchanged(ctx, made, ConcertInput{Meta: ConcertMetaInput{Seats: new(int64(6))}}))(t)
	_, err := site.Concerts.UpdateIfUnchanged(ctx, made, in)
	equal(t, "a stale copy is a conflict", errors.Is(err, rest.ErrConflict), true)
	edited := must(site.Concerts.Edit(ctx, made.ID, func(concert *Concert) (ConcertInput, error) {
		return ConcertInput{Meta: ConcertMetaInput{Seats: new(concert.Meta.Seats + 1)}}, nil
	}))(t)
	equal(t, "seats", edited.Meta.Seats, 7)
}

func TestPluginRouteRoundTrips(t *testing.T) {
	site := connect(t, wordpress.BootstrapFromEnv())
	greeting := must(site.AcmeV1.GetGreetingsByName(t.Context(), "Ada", AcmeV1GetGreetingsByNameQuery{Times: new(int64(2))}))(t)
	equal(t, "text", greeting.Text, "Hi Ada.Hi Ada.")
}
