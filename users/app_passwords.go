package users

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// AppPassword is a password that one application uses in place of a user's login password.
type AppPassword struct {
	UUID string `json:"uuid"`
	// AppID is the UUID by which the application names itself, if it gave one.
	AppID string `json:"app_id"`
	Name  string `json:"name"`
	// Password is set by [AppPasswordService.Create] only. The site cannot tell it again.
	Password Secret    `json:"password,omitzero"`
	Created  rest.Time `json:"created"`
	// LastUsed and LastIP are zero until the first use, and WordPress renews them once a day at most.
	LastUsed rest.Time `json:"last_used"`
	LastIP   string    `json:"last_ip"`

	Links json.RawMessage `json:"_links,omitzero"`
	// Extra holds the fields that plugins add.
	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// LogValue hides the password from handlers that log a struct as JSON.
func (p AppPassword) LogValue() slog.Value {
	type withoutMethods AppPassword
	p.Password = NewSecret(p.Password.String())
	return slog.AnyValue(withoutMethods(p))
}

// AppPasswordInput is a new application password or a change to one.
type AppPasswordInput struct {
	// Name is what the user sees in their profile. A new password needs one.
	Name *string `json:"name,omitzero"`
	// AppID is a UUID that is the same wherever your application is installed. It cannot be changed later.
	AppID string `json:"app_id,omitzero"`
	// Extra is sent beside the other fields.
	Extra map[string]any `json:"-"`
}

// AppPasswordService is the application passwords of one user. It is safe for concurrent use.
// WordPress offers them only over HTTPS and on local sites.
type AppPasswordService struct {
	client rest.Doer
	route  string
}

// AppPasswords returns the service for one user's application passwords.
func (s *Service) AppPasswords(id int64) *AppPasswordService {
	return &AppPasswordService{client: s.client, route: itemRoute(id) + "/application-passwords"}
}

// MyAppPasswords is [Service.AppPasswords] for the caller's own account.
func (s *Service) MyAppPasswords() *AppPasswordService {
	return &AppPasswordService{client: s.client, route: meRoute + "/application-passwords"}
}

// List returns all of the user's application passwords.
//
// https://developer.wordpress.org/rest-api/reference/application-passwords/#retrieve-a-application-password
func (s *AppPasswordService) List(ctx context.Context, opts ...rest.Option) ([]AppPassword, error) {
	return service.List[AppPassword](ctx, s.client, s.route, nil, opts)
}

// Get returns one application password.
//
// https://developer.wordpress.org/rest-api/reference/application-passwords/
func (s *AppPasswordService) Get(ctx context.Context, uuid string, opts ...rest.Option) (*AppPassword, error) {
	return service.Named[AppPassword](ctx, s.client, s.route, uuid, opts)
}

// Introspect returns the application password that the call itself is made with, which must be
// this user's. Under any other kind of login it gives [rest.ErrNotFound].
//
// https://developer.wordpress.org/rest-api/reference/application-passwords/
func (s *AppPasswordService) Introspect(ctx context.Context, opts ...rest.Option) (*AppPassword, error) {
	return s.Get(ctx, "introspect", opts...)
}

// Create makes an application password. Its Password is there whatever [rest.Fields] names.
//
// https://developer.wordpress.org/rest-api/reference/application-passwords/#create-a-application-password
func (s *AppPasswordService) Create(ctx context.Context, in AppPasswordInput, opts ...rest.Option) (*AppPassword, error) {
	req := rest.Request{Method: http.MethodPost, Route: s.route, Body: in}
	return rest.Send[AppPassword](ctx, s.client, req, service.RequireFields(opts, "uuid", "password")...)
}

// Update renames an application password.
//
// https://developer.wordpress.org/rest-api/reference/application-passwords/#update-a-application-password
func (s *AppPasswordService) Update(ctx context.Context, uuid string, in AppPasswordInput, opts ...rest.Option) (*AppPassword, error) {
	route, err := rest.Path(s.route, uuid)
	if err != nil {
		return nil, err
	}
	return rest.Send[AppPassword](ctx, s.client, rest.Request{Method: http.MethodPut, Route: route, Body: in}, opts...)
}

// Delete revokes one application password.
//
// https://developer.wordpress.org/rest-api/reference/application-passwords/#delete-a-application-password-2
func (s *AppPasswordService) Delete(ctx context.Context, uuid string, opts ...rest.Option) error {
	route, err := rest.Path(s.route, uuid)
	if err != nil {
		return err
	}
	return rest.Delete(ctx, s.client, route, opts...)
}

// DeleteAll revokes all of the user's application passwords, the one in use included, and counts them.
//
// https://developer.wordpress.org/rest-api/reference/application-passwords/#delete-a-application-password
func (s *AppPasswordService) DeleteAll(ctx context.Context, opts ...rest.Option) (int, error) {
	type confirmation struct {
		Deleted bool `json:"deleted"`
		Count   int  `json:"count"`
	}
	req := rest.Request{Method: http.MethodDelete, Route: s.route}
	result, err := rest.Send[confirmation](ctx, s.client, req, service.RequireFields(opts, "deleted", "count")...)
	if err != nil {
		return 0, err
	}
	if !result.Deleted {
		return 0, fmt.Errorf("wordpress: %s: the site did not confirm that it revoked the passwords", req)
	}
	return result.Count, nil
}
