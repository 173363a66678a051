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

// Stream is a body that is read as it is sent. It is sent once: never retried, replayed or redirected.
// The caller closes the Reader.
type Stream struct {
	ContentType string
	Reader      io.Reader
	// Size is the number of bytes to send. When it is zero the size of a file or an in-memory
	// reader is found out; anything else is sent in chunks, which some hosts refuse.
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
