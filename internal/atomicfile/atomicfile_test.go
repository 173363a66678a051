package atomicfile_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/atomicfile"
	"github.com/wordpress/wordpress/internal/testing/expect"
)

func modeOf(t *testing.T, name string) fs.FileMode {
	t.Helper()
	return expect.Must(os.Lstat(name))(t).Mode()
}

func TestNewFileHasThePermissionsThatWriteFileGives(t *testing.T) {
	for _, perm := range []fs.FileMode{0o600, 0o666} {
		dir := t.TempDir()
		name, plain := filepath.Join(dir, "atomic"), filepath.Join(dir, "plain")
		expect.NoError(t, atomicfile.Write(name, nil, perm))
		expect.NoError(t, os.WriteFile(plain, nil, perm))
		expect.Equal(t, "mode", modeOf(t, name), modeOf(t, plain))
	}
}

func TestOldFileKeepsItsLinkAndPermissions(t *testing.T) {
	dir := t.TempDir()
	longest, link := filepath.Join(dir, strings.Repeat("n", 255)), filepath.Join(dir, "link")
	expect.NoError(t, os.WriteFile(longest, []byte("old"), 0o600))
	expect.NoError(t, os.Chmod(longest, 0o660))
	expect.NoError(t, os.Symlink(longest, link))

	expect.NoError(t, atomicfile.Write(link, []byte("new"), 0o600))

	expect.Equal(t, "content", string(expect.Must(os.ReadFile(longest))(t)), "new")
	expect.Equal(t, "mode", modeOf(t, longest), 0o660)
	expect.Equal(t, "the link's type", modeOf(t, link).Type(), fs.ModeSymlink)
	expect.Equal(t, "files", len(expect.Must(os.ReadDir(dir))(t)), 2)
}

func TestFolderIsRefused(t *testing.T) {
	if err := atomicfile.Write(t.TempDir(), nil, 0o600); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("error = %v, want one that says it is not a regular file", err)
	}
}
