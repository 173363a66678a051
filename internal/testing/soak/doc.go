// Package soak holds only a test: many callers share one client while the network fails and the
// settings change, and the client's promises are checked throughout. See docs/reliability.md.
package soak
