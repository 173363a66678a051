package rest

import (
	"io"
	"net/url"
)

// Bytes is a body that is sent as it is.
type Bytes struct {
	ContentType string
	Data        []byte
}

// Form is a URL-encoded body. A name with several values is sent as a PHP list.
type Form url.Values

// Stream is a body that need not fit in memory. It is never retried or redirected, and is sent
// again only if the server turned it away unread. The caller closes the Reader.
//
// A request always states its length, since some hosts lose a body without one. So a Reader that is
// neither a file nor in memory is first read to its end, beyond 1 MiB into a temporary file.
// A [File] that has a Size is spared that.
type Stream struct {
	ContentType string
	Reader      io.Reader
	// Size is the number of bytes in Reader, or zero to have it found out. Any other number is an error.
	Size int64
}

// Multipart is a multipart/form-data body. It is streamed, and sent once like a [Stream].
type Multipart struct {
	Fields url.Values
	Files  []File
}

// File is one file of a [Multipart] body.
type File struct {
	Field string // the form field
	Name  string // the file name, in any characters
	Stream
}
