package editor

import (
	"bytes"
	"fmt"
	"io"

	"github.com/wordpress/wordpress/rest"
)

const (
	zipStart = "PK\x03\x04"
	zipEnd   = "PK\x05\x06"
	// zipEndSize is the length of the record that zipEnd begins, without its comment.
	zipEndSize = 22
	// maxStray bounds the output that is tolerated before the file, and after it.
	maxStray = 64 << 10
)

var errNoZip = fmt.Errorf("the reply holds no ZIP file: %w", rest.ErrNotWordPress)

// zipFilter passes on a ZIP file without what PHP printed before it, and tells whether its end arrived.
// Stray output counts against the Content-Length, so the end can be missing from a reply that looks complete.
type zipFilter struct {
	out     io.Writer
	written int64
	stray   []byte // what came before the file
	tail    []byte // the last bytes written
}

func (z *zipFilter) Write(p []byte) (int, error) {
	content := p
	if z.written == 0 {
		z.stray = append(z.stray, p...)
		start := bytes.Index(z.stray, []byte(zipStart))
		if start < 0 && len(z.stray) > maxStray {
			return 0, errNoZip
		}
		if start < 0 {
			return len(p), nil
		}
		z.stray, content = z.stray[:start], z.stray[start:]
	}
	n, err := z.out.Write(content)
	z.written += int64(n)
	if err == nil && n < len(content) {
		err = io.ErrShortWrite
	}
	if err != nil {
		return 0, err
	}
	if z.tail = append(z.tail, content...); len(z.tail) > 2*maxStray {
		z.tail = append(z.tail[:0], z.tail[len(z.tail)-maxStray:]...)
	}
	return len(p), nil
}

func (z *zipFilter) complete() bool {
	end := bytes.LastIndex(z.tail, []byte(zipEnd))
	return end >= 0 && len(z.tail)-end >= zipEndSize
}
