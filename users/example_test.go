package users_test

import (
	"context"
	"fmt"
	"log"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/users"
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

	ada, err := client.Users.Create(ctx, users.Input{
		Username: new("ada"), Email: new("ada@example.com"), Password: new("a long pass phrase"), Roles: []users.Role{users.RoleAuthor},
	})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(ada.Username, ada.Roles, ada.Capabilities["upload_files"])

	fmt.Println(client.Users.Delete(ctx, ada.ID, users.ReassignTo(site.Editor.ID)))
	// Output:
	// ada [author] true
	// <nil>
}
