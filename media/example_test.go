package media_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/wptest"
)

func Example() {
	site := wptest.New()
	defer site.Close()
	client, err := wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).
		WithAuth(auth.AppPassword(site.Admin.Username, site.Admin.AppPassword)).Build()
	if err != nil {
		log.Panic(err)
	}
	defer client.Close()
	ctx := context.Background()

	file := media.File{Name: "minutes.txt", Reader: strings.NewReader("All in favour.")}
	item, err := client.Media.Upload(ctx, file, media.Input{Title: new("Minutes of May")})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(item.Title.Text(), item.MIMEType)

	if _, err := client.Media.Download(ctx, item.ID, os.Stdout); err != nil {
		log.Panic(err)
	}
	// Output:
	// Minutes of May text/plain
	// All in favour.
}
