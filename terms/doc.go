// Package terms reads and writes categories, tags, pattern categories and the terms of custom taxonomies.
//
// The client has a [Service] for each core taxonomy; [Of] makes one for any other.
package terms
