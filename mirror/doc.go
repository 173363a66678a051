// Package mirror keeps a copy of a WordPress collection up to date.
//
// A [Feed] takes a [Checkpoint], reports what was added, changed and removed since, and
// returns the next checkpoint. It needs no plugin, and works on any route that
// [rest.Collection.Scan] can read: posts, pages, media, custom types, terms, comments and users.
//
// Delivery is at least once, so handlers must tolerate a change that they have seen before.
// An item is reported as removed only after the site has confirmed it under the same credentials.
package mirror
