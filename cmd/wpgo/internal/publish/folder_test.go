package publish

import (
	"os"
	"strings"
	"testing"
)

// FuzzFile holds that a file is either read or named as the mistake.
func FuzzFile(f *testing.F) {
	for _, seed := range []string{
		"---\ntitle: A\nslug: a\nstatus: publish\ndate: 2026-01-02 03:04\ntags: [a, b]\nfeatured_image: a.png\n---\n# A\n\n[b](post.md#x)",
		"\ufeff---\r\ncategories: &c\r\n  - News\r\ntags: *c\r\nparent: ../b.md\r\n---\r\n![](/etc/hosts)", "---\n- a\n---", "+++\n", "\xff\xfe#\x00",
	} {
		f.Add([]byte(seed))
	}
	root, err := os.OpenRoot(f.TempDir())
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { _ = root.Close() })
	f.Fuzz(func(t *testing.T, source []byte) {
		if err := root.WriteFile("post.md", source, 0o600); err != nil {
			t.Fatal(err)
		}
		d, err := listFolder(root)
		if err == nil {
			err = d.check()
		}
		if err != nil && !strings.Contains(err.Error(), "post.md") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
