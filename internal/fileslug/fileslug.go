// Package fileslug names an item of the media library after its content.
package fileslug

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
)

// Of returns a prefix and the first half of the content's SHA-256.
// That is a stored format: later releases must find the items of this one.
func Of(content io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, content)
	return "wpgo-file-v1-" + hex.EncodeToString(hash.Sum(nil)[:sha256.Size/2]), err
}
