// Package auth signs calls in to a WordPress site.
//
// Pass the credentials to Bootstrapper.WithAuth, or to [rest.As] for one call. They are safe for
// any number of goroutines, clients and sites, and never show a secret when printed, logged or
// marshalled.
package auth
