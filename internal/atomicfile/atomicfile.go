// Package atomicfile replaces a file in one step, so that a full disk or a crash leaves the old content.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write is like [os.WriteFile]: it follows a symbolic link to a file, keeps an old file's
// permissions, and gives a new one perm less the umask.
func Write(name string, content []byte, perm fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	old, err := os.Stat(name)
	exists := err == nil
	if exists && !old.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	// Unlike os.CreateTemp this honours the umask. The dot hides the draft from the go command.
	draft, err := os.OpenFile(filepath.Join(filepath.Dir(name), ".draft-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if exists {
		err = draft.Chmod(old.Mode())
	}
	if err == nil {
		_, err = draft.Write(content)
	}
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), name)
}
