package mirror

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// ReadFile reads the checkpoint in the named file. If there is no such file it returns the zero checkpoint.
func ReadFile(name string) (Checkpoint, error) {
	text, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Checkpoint{}, fmt.Errorf("wordpress: mirror: cannot read the checkpoint: %w", err)
	}
	c, fault := parse(string(text))
	if fault != "" {
		return Checkpoint{}, fmt.Errorf("wordpress: mirror: %w in %s: %s", ErrBadCheckpoint, name, fault)
	}
	return c, nil
}

// WriteFile replaces the named file with c in one step, so that a crash leaves the old checkpoint
// or the new one. It keeps the file's permissions and follows a symbolic link to it.
func WriteFile(name string, c Checkpoint) error {
	if err := replaceFile(name, c.String()+"\n"); err != nil {
		return fmt.Errorf("wordpress: mirror: cannot write the checkpoint to %s: %w", name, err)
	}
	return nil
}

func replaceFile(name, text string) error {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	mode := fs.FileMode(0o600)
	if old, err := os.Stat(name); err == nil {
		if mode = old.Mode(); !mode.IsRegular() {
			return errors.New("it is not a regular file")
		}
	}
	temp, err := os.CreateTemp(filepath.Dir(name), "."+filepath.Base(name)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.WriteString(text)
	if err = errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), name)
}
