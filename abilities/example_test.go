package abilities_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/wptest"
)

func ExampleService_Run() {
	site := wptest.New()
	defer site.Close()
	site.RegisterAbility(wptest.Ability{
		Name: "shop/get-stock", ReadOnly: true,
		InputSchema: json.RawMessage(`{"type":"object","properties":{"sku":{"type":"string"}}}`),
		Run:         func(context.Context, json.RawMessage) (any, error) { return map[string]int{"in_stock": 12}, nil },
	})
	client, err := wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).
		WithAuth(auth.AppPassword(site.Admin.Username, site.Admin.AppPassword)).Build()
	if err != nil {
		log.Panic(err)
	}
	defer client.Close()

	var stock struct {
		InStock int `json:"in_stock"`
	}
	err = client.Abilities.Run(context.Background(), "shop/get-stock", map[string]string{"sku": "MUG-1"}, &stock)
	fmt.Println(stock.InStock, err)
	// Output: 12 <nil>
}
