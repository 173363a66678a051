// Package plugin holds the companion plugin for WordPress, which the command "wpgo plugin" writes to a file.
package plugin

import (
	"archive/zip"
	"bytes"
	"embed"
	"io/fs"
	"time"
)

//go:embed wpgo-companion
var files embed.FS

// Zip returns the plugin as the archive that wp-admin installs. It is the same each time.
func Zip() ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := files.ReadFile(name)
		if err != nil {
			return err
		}
		// AddFS would give read-only files without a valid date.
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
		header.SetMode(0o644)
		file, err := archive.CreateHeader(header)
		if err == nil {
			_, err = file.Write(content)
		}
		return err
	})
	if err == nil {
		err = archive.Close()
	}
	return out.Bytes(), err
}
