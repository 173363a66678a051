package wp

import (
	"testing"

	"github.com/wordpress/wordpress"
)

func TestACFRoundTrips(t *testing.T) {
	ctx, pages := t.Context(), connect(t, wordpress.BootstrapFromEnv()).Pages
	other := must(pages.BySlug(ctx, "sample-page"))(t).ID
	page := must(pages.Create(ctx, PageInput{Title: new("Details")}))(t)
	defer func() { check(t, pages.Delete(ctx, page.ID)) }()
	equal(t, "blank", page.ACF, PageACF{})

	write := func(in PageACFInput) PageACF { return must(pages.Update(ctx, page.ID, PageInput{ACF: in}))(t).ACF }
	want := PageACF{
		Tagline: "Hi", Cost: 12.5, Starred: true, Held: "20270131", Others: OneOrMany[int64]{other}, Main: OneOrMany[int64]{other},
		More: PageACFMore{URL: "https://example.com/"}, Fit: OneOrMany[PageACFFit]{"m"}, Fits: OneOrMany[PageACFFits]{"s", "m"},
		Spot: PageACFSpot{Lat: "59.9", Lng: "10.7"}, Hall: PageACFHall{Town: "Oslo", Rows: 3},
	}
	equal(t, "set", write(PageACFInput{
		Tagline: new("Hi"), Cost: new(12.5), Starred: new(true), Held: new("20270131"), Others: []int64{other}, Main: &other,
		More: PageACFMoreInput{URL: new("https://example.com/")}, Fit: PageACFFitM, Fits: []PageACFFits{PageACFFitsS, PageACFFitsM},
		Spot: PageACFSpotInput{Lat: new("59.9"), Lng: new("10.7")}, Hall: PageACFHallInput{Town: new("Oslo"), Rows: new(3.0)},
	}), want)

	want.Starred, want.Hall.Rows, want.Others = false, 4, nil
	equal(t, "partly changed", write(PageACFInput{Starred: new(false), Hall: PageACFHallInput{Rows: new(4.0)}, Extra: map[string]any{"others": nil}}), want)
}
