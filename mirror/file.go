package mirror

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/wordpress/wordpress/internal/atomicfile"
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
	if err := atomicfile.Write(name, []byte(c.String()+"\n"), 0o600); err != nil {
		return fmt.Errorf("wordpress: mirror: cannot write the checkpoint to %s: %w", name, err)
	}
	return nil
}
