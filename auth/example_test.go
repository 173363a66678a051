package auth_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

func ExampleAppPassword() {
	site := wptest.New()
	defer site.Close()
	client, err := wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).
		WithAuth(auth.AppPassword(site.Editor.Username, site.Editor.AppPassword)).
		Build()
	if err != nil {
		fmt.Println(err)
		return
	}
	defer client.Close()

	user, err := client.Verify(context.Background())
	fmt.Println(user.Name, err)

	site.RevokeAppPassword(site.Editor.Username)
	_, err = client.Verify(context.Background())
	fmt.Println(errors.Is(err, rest.ErrUnauthorized))
	// Output:
	// editor <nil>
	// true
}

func ExampleJWT() {
	site := wptest.New()
	defer site.Close()
	client, err := wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).
		WithAuth(auth.JWT(site.Editor.Username, site.Editor.Password)).
		Build()
	if err != nil {
		fmt.Println(err)
		return
	}
	defer client.Close()

	for range 2 {
		resp, err := client.Raw(context.Background(), wordpress.Request{Route: "/wp/v2/users/me"})
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println("status", resp.StatusCode, "on try", resp.Attempts)
		site.ExpireTokens()
	}
	// Output:
	// status 200 on try 1
	// status 200 on try 2
}

func ExampleTokenFunc() {
	credentials := auth.TokenFunc(func(context.Context) (string, time.Time, error) {
		return "from-the-secret-manager", time.Now().Add(time.Hour), nil
	})
	fmt.Println(credentials)
	// Output: auth.TokenFunc(redacted)
}
