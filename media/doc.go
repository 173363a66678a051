// Package media reads and manages the media library, and streams files to and from it.
//
// Transfers take the same little memory whatever the file's size, report to rest.OnProgress,
// and outlast the client's per-try timeout for as long as bytes keep moving.
package media
