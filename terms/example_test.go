package terms_test

import (
	"context"
	"fmt"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/terms"
	"github.com/wordpress/wordpress/wptest"
)

func ExampleService_GetOrCreate() {
	site := wptest.New()
	defer site.Close()
	client, err := wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).
		WithAuth(auth.AppPassword(site.Admin.Username, site.Admin.AppPassword)).Build()
	if err != nil {
		fmt.Println(err)
		return
	}
	defer client.Close()

	for _, name := range []string{"R&D", " r&amp;d "} {
		tag, created, err := client.Tags.GetOrCreate(context.Background(), name, terms.Input{})
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(tag.PlainName(), "created:", created)
	}
	// Output:
	// R&D created: true
	// R&D created: false
}
