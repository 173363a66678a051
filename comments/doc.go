// Package comments reads, writes and moderates comments, pingbacks and editorial notes.
//
// A list holds approved, ordinary comments unless its [Query] names another status or type.
package comments
