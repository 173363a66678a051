package users

import "log/slog"

// Input is a new user or a change to one. A nil or zero field is left alone.
// A new user needs Username, Email and Password. Neither fmt nor slog shows the password.
type Input struct {
	// Username cannot be changed later.
	Username *string `json:"username,omitzero"`
	Email    *string `json:"email,omitzero"`
	// Password is the login password. WordPress refuses one with a backslash.
	Password    *string `json:"password,omitzero"`
	Name        *string `json:"name,omitzero"`
	FirstName   *string `json:"first_name,omitzero"`
	LastName    *string `json:"last_name,omitzero"`
	Nickname    *string `json:"nickname,omitzero"`
	Slug        *string `json:"slug,omitzero"`
	URL         *string `json:"url,omitzero"`
	Description *string `json:"description,omitzero"`
	// Locale must be installed on the site. new("") selects the site's own.
	Locale *string `json:"locale,omitzero"`
	// Roles replaces all of the user's roles; an empty list leaves them with none.
	Roles []Role `json:"roles,omitzero"`
	// Meta and ACF take a map or a struct of your own, and change only the keys in it.
	Meta any `json:"meta,omitzero"`
	ACF  any `json:"acf,omitzero"`
	// Extra is sent beside the other fields.
	Extra map[string]any `json:"-"`
}

// LogValue hides the password from handlers that log a struct as JSON.
func (in Input) LogValue() slog.Value {
	type withoutMethods Input
	if in.Password != nil {
		in.Password = new(redacted)
	}
	return slog.AnyValue(withoutMethods(in))
}
