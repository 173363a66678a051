// Package posts reads and writes posts, pages, reusable blocks and custom post types,
// with their revisions and autosaves.
//
// The client has a [Service] for each core type; [Of] makes one for any other.
package posts
