package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/wptest"
)

func TestTheFolderFollowsTheSite(t *testing.T) {
	site, folder := wptest.NewServer(t), t.TempDir()
	site.AddPost(wptest.Post{Title: "Kept"})
	doomed := site.AddPost(wptest.Post{Title: "Doomed"})
	for _, want := range []int{2, 1} {
		if err := run(t.Context(), site.URL, folder, 0); err != nil {
			t.Fatal(err)
		}
		if files, _ := filepath.Glob(filepath.Join(folder, "*.json")); len(files) != want {
			t.Fatalf("files %q, want %d", files, want)
		}
		site.DeletePost(doomed.ID)
	}
	if data, err := os.ReadFile(filepath.Join(folder, "1.json")); !strings.Contains(string(data), "Kept") {
		t.Errorf("1.json holds %s, error %v", data, err)
	}
}
