package editor_test

import (
	"context"
	"fmt"
	"net/http"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/wptest"
)

func ExampleMenuItemService_InMenu() {
	site := wptest.New()
	defer site.Close()
	site.Handle("GET /wp/v2/menu-items", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-WP-TotalPages", "1")
		fmt.Fprint(w, `[
			{"id":7,"menu_order":2,"title":{"rendered":"Salt &amp; pepper"},"url":"/spices","classes":[""]},
			{"id":8,"menu_order":1,"title":{"rendered":"Home"},"url":"/","classes":["wide"]}]`)
	})
	client, err := wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).Build()
	if err != nil {
		fmt.Println(err)
		return
	}
	defer client.Close()

	items, err := client.MenuItems.InMenu(context.Background(), 3)
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, item := range items {
		fmt.Println(item.Title.Text(), item.URL, item.Classes)
	}
	// Output:
	// Home / [wide]
	// Salt & pepper /spices []
}
