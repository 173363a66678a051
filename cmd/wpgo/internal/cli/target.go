package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/wordpress/wordpress/cmd/wpgo/internal/text"
	"github.com/wordpress/wordpress/internal/atomicfile"
)

// A target is a file that gen may create, or replace if it wrote it.
type target struct {
	flag, name string
	isOurs     func(content []byte) bool
}

// inspect returns the file's path, past any symbolic link. It fails unless the file is missing, blank or gen's own.
func (t target) inspect() (string, error) {
	path, err := filepath.EvalSymlinks(t.name)
	if err != nil {
		path = t.name
	}
	old, err := os.Lstat(path)
	switch {
	case os.IsPathSeparator(t.name[len(t.name)-1]) || err == nil && !old.Mode().IsRegular():
		return "", fmt.Errorf("%s needs the name of a regular file, which %s is not", t.flag, t.name)
	case errors.Is(err, fs.ErrNotExist):
		return path, nil
	}
	content, err := text.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("cannot use %s: %w", t.flag, err)
	}
	if len(bytes.TrimSpace(content)) > 0 && !t.isOurs(content) {
		return "", fmt.Errorf("%s was not written by wpgo gen %s; remove it, or choose another name", t.name, t.flag)
	}
	return path, nil
}

// write replaces the file in one step, and makes its folder if need be.
func (t target) write(content []byte) error {
	path, err := t.inspect() // again, since the site may have taken a while
	if err != nil {
		return err
	}
	if err = os.MkdirAll(filepath.Dir(path), 0o777); err == nil {
		err = atomicfile.Write(path, content, 0o666)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", t.name, err)
	}
	return nil
}
