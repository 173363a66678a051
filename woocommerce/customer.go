package woocommerce

import (
	"context"
	"log/slog"
	"net/url"

	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/users"
)

// CustomerService serves users as customers. Deleting one deletes their posts,
// unless rest.Param("reassign", id) gives those to another user.
//
// https://woocommerce.github.io/woocommerce-rest-api-docs/#customers
type CustomerService struct {
	*Service[Customer, CustomerQuery, CustomerInput]
}

// Customer is a user's account. Guests have none.
type Customer struct {
	ID        int64  `json:"id"`
	Email     string `json:"email"`
	Username  string `json:"username"`
	FirstName string `json:"first_name"`
	LastName  string `json:"last_name"`
	Role      string `json:"role"`
	Dates
	Billing          Address `json:"billing"`
	Shipping         Address `json:"shipping"`
	IsPayingCustomer bool    `json:"is_paying_customer"`
	AvatarURL        string  `json:"avatar_url"`
	Meta             Meta    `json:"meta_data"`
	Extensions
}

// CustomerInput is the body of a create or an update. A new customer needs an Email, and is sent a welcome there.
type CustomerInput struct {
	Email string `json:"email,omitzero"`
	// Username can be set only in a create.
	Username  string        `json:"username,omitzero"`
	Password  users.Secret  `json:"password,omitzero"`
	FirstName *string       `json:"first_name,omitzero"`
	LastName  *string       `json:"last_name,omitzero"`
	Billing   *AddressInput `json:"billing,omitzero"`
	Shipping  *AddressInput `json:"shipping,omitzero"`
	Meta      []MetaInput   `json:"meta_data,omitzero"`
	// Extra holds the fields of plugins, and replaces those of the same name.
	Extra map[string]any `json:"-"`
}

// LogValue hides the password from handlers that log a struct as JSON.
func (in CustomerInput) LogValue() slog.Value {
	type withoutMethods CustomerInput
	in.Password = users.NewSecret(in.Password.String())
	return slog.AnyValue(withoutMethods(in))
}

func (CustomerInput) shape(w *write) error {
	w.unchecked("password")
	return nil
}

// CustomerQuery selects and sorts customers. The zero CustomerQuery lists every user by name.
type CustomerQuery struct {
	Page    int        `url:"page,omitempty"`
	PerPage int        `url:"per_page,omitempty"`
	Offset  int        `url:"offset,omitempty"`
	Order   rest.Order `url:"order,omitempty"`
	// OrderBy is "name", "id", "include" or "registered_date".
	OrderBy string `url:"orderby,omitempty"`

	Search  string  `url:"search,omitempty"`
	Include []int64 `url:"include,omitempty,comma"`
	Exclude []int64 `url:"exclude,omitempty,comma"`
	Email   string  `url:"email,omitempty"`
	// Role keeps one role, such as "customer". Users of any role can order.
	Role string `url:"role,omitempty"`

	Extra url.Values `url:"-"`
}

// CustomerDownload is a file that a customer has bought.
type CustomerDownload struct {
	ID          string   `json:"download_id"`
	Name        string   `json:"download_name"`
	URL         string   `json:"download_url"`
	ProductID   int64    `json:"product_id"`
	ProductName string   `json:"product_name"`
	OrderID     int64    `json:"order_id"`
	OrderKey    string   `json:"order_key"`
	File        Download `json:"file"`
	// Remaining is a number, or "unlimited".
	Remaining string `json:"downloads_remaining"`
	// Expires and ExpiresGMT are dates without a zone, or "never".
	Expires    string `json:"access_expires"`
	ExpiresGMT string `json:"access_expires_gmt"`
	Extensions
}

// Downloads returns the files that a customer may download now.
func (s *CustomerService) Downloads(ctx context.Context, id int64, opts ...rest.Option) ([]CustomerDownload, error) {
	return list[CustomerDownload](ctx, s.at.below(id, "downloads"), nil, opts)
}
