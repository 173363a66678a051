// Package auth signs calls in to a WordPress site.
//
// [AppPassword] needs no plugin and suits most sites; [Authorize] obtains one through the user's
// browser. [JWT], [GraphQLJWT] and [Cookie] log in with a password. [Bearer], [TokenFunc] and
// [Custom] send proof that comes from elsewhere.
//
// Pass the credentials to Bootstrapper.WithAuth, or to [rest.As] for one call. They are safe for
// any number of goroutines, clients and sites, and never show a secret when printed, logged or
// marshalled.
//
// Credentials that log in do so on the first call, once for all callers, and keep a session for
// each site. Make them once and reuse them. They renew a session when a call finds it about to
// expire or the site refuses it, so they hold no goroutine or timer in between.
package auth
