// Package wordpress is a client for WordPress sites: REST, WPGraphQL, the Abilities API and batches.
//
// [Bootstrap] builds a [WordpressClient]. Its fields are the typed services, and
// [WordpressClient.Raw] reaches any other route. Both go through one chain:
//
//	total timeout and hooks
//	  > your middleware
//	  > auth            attaches credentials; one re-login and replay
//	  > cache           a hit ends here
//	  > dedup           identical GETs in flight share what follows
//	  > merging         calls of Get share one list request
//	  > confirmation    turns a visitor's reply to a user's read into a 401
//	  > addressing      API root, redirects, page caches, method override
//	  > circuit breaker
//	  > concurrency     the slot is kept across retries and their waits
//	  > retry           each try waits for the rate limit
//
// Retry, cache, dedup, merging and the limits are off unless asked for. Package rest has
// the per-call options and the errors, and package wptest a WordPress for your tests.
package wordpress
