package cli

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/wordpress/wordpress/cmd/wpgo/internal/text"
)

// A target is a file that gen may create, or replace if it wrote it.
type target struct {
	flag, name string
	isOurs     func(content []byte) bool
}

// inspect returns the file's path, past any symbolic link, and its description if it exists.
// It fails unless the file is missing, blank or gen's own.
func (t target) inspect() (path string, old fs.FileInfo, err error) {
	if path, err = filepath.EvalSymlinks(t.name); err != nil {
		path = t.name
	}
	old, err = os.Lstat(path)
	switch {
	case os.IsPathSeparator(t.name[len(t.name)-1]) || err == nil && !old.Mode().IsRegular():
		return "", nil, fmt.Errorf("%s needs the name of a regular file, which %s is not", t.flag, t.name)
	case errors.Is(err, fs.ErrNotExist):
		return path, nil, nil
	}
	content, err := text.ReadFile(path)
	if err != nil {
		return "", nil, fmt.Errorf("cannot use %s: %w", t.flag, err)
	}
	if len(bytes.TrimSpace(content)) > 0 && !t.isOurs(content) {
		return "", nil, fmt.Errorf("%s was not written by wpgo gen %s; remove it, or choose another name", t.name, t.flag)
	}
	return path, old, nil
}

// write replaces the file in one step, so that a full disk or a crash leaves the old content.
func (t target) write(content []byte) error {
	path, old, err := t.inspect() // again, since the site may have taken a while
	if err != nil {
		return err
	}
	if err := replaceFile(path, old, content); err != nil {
		return fmt.Errorf("cannot write %s: %w", t.name, err)
	}
	return nil
}

func replaceFile(path string, old fs.FileInfo, content []byte) error {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	// Unlike os.CreateTemp this honours the umask. The dot hides the draft from the go command.
	draft, err := os.OpenFile(filepath.Join(folder, ".wpgo-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if old != nil {
		err = draft.Chmod(old.Mode())
	}
	if err == nil {
		_, err = draft.Write(content)
	}
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
