// Package coverage proves, against a real site, that every operation, argument and field of
// WordPress core has a typed counterpart.
//
// TestLiveCoverage runs exercises through a client that records what they send, and then holds the
// record and the bound Go types against the site's own index. An operation is covered once a typed
// method has sent it and the site has accepted it; Raw, Do, rest.Send and rest.Delete do not count.
// Any decode warning fails the exercise. The first read of each route is repeated in every context
// that the route has, and decoded into the bound model.
//
// # Adding an area
//
// Add a file AREA_test.go in package coverage_test. The package is shared, so begin top-level names with the area's.
//
//	func init() {
//		bind("terms",
//			coverage.Binding{
//				Routes: []string{"/wp/v2/tags", "/wp/v2/tags/{id}"},
//				Model:  terms.Term{}, Query: terms.Query{}, Input: terms.Input{},
//			},
//		)
//		exercise("terms", "tags", termsTags)
//	}
//
//	func termsTags(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
//		tag := expect.Must(client.Tags.Create(t.Context(), terms.Input{Name: new("Go")}))(t)
//		expect.Equal(t, "slug", tag.Slug, "go")
//		expect.NoError(t, client.Tags.Delete(t.Context(), tag.ID))
//	}
//
// The client is the administrator's; rest.As and rest.Anonymous make a call as someone else. An exercise
// checks values, removes what it creates, and uses wp.AtLeast for routes that older versions lack.
// wp.Plugin can stand in for the internet with a pre_http_request filter, or grant a capability.
//
//	go test ./internal/testing/coverage -run TestLiveCoverage/terms/tags   one exercise
//	go test ./internal/testing/coverage -run TestLiveCoverage/terms        an area, then what its routes lack
//	go test ./internal/testing/coverage -run TestLiveCoverage/unbound      routes that no area binds
//
// # Versions
//
// The names that WordPress 7.1 has are in testdata/wordpress-7.1.txt, which -update rewrites from a 7.1
// site. A gap fails the test if it is among them. What other versions have besides is only logged.
package coverage
