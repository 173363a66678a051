package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// inventPosts serves count posts of 3 KiB that never change, without storing them.
func inventPosts(count int) http.HandlerFunc {
	fields := `,"modified_gmt":"2020-01-01T00:00:00","status":"publish","content":{"rendered":"` + strings.Repeat("word ", 600) + `"}`
	return func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/posts") {
			_, _ = io.WriteString(w, `{"id":1,"gmt_offset":0}`)
			return
		}
		number := func(name string) int {
			n, _ := strconv.Atoi(r.URL.Query().Get(name))
			return n
		}
		first := number("offset") + max(number("page")-1, 0)*number("per_page")
		var items []string
		for row := first; row < min(first+number("per_page"), count); row++ {
			items = append(items, fmt.Sprintf(`{"id":%d%s}`, row+1, fields))
		}
		w.Header().Set("X-WP-Total", strconv.Itoa(count))
		_, _ = io.WriteString(w, "["+strings.Join(items, ",")+"]")
	}
}

type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(strings.Count(string(p), "\n"))
	return len(p), nil
}

// BenchmarkExportMemory reports the command's peak resident memory. It needs GNU time.
func BenchmarkExportMemory(b *testing.B) {
	wpgo := filepath.Join(b.TempDir(), "wpgo")
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-o", wpgo).CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	checkpoint := filepath.Join(b.TempDir(), "checkpoint")
	for _, count := range []int{10_000, 100_000} {
		server := httptest.NewServer(inventPosts(count))
		for _, flag := range []string{"--parallel=1", "--parallel=8", "--inexact", "--checkpoint=" + checkpoint} {
			b.Run(fmt.Sprint(count, strings.TrimSuffix(flag, "="+checkpoint)), func(b *testing.B) {
				for b.Loop() {
					_ = os.Remove(checkpoint)
					var lines lineCounter
					var stderr strings.Builder
					cmd := exec.CommandContext(b.Context(), "time", "-f", "%M", wpgo, "export", "posts", flag)
					cmd.Env, cmd.Stdout, cmd.Stderr = visitor(server.URL).over(), &lines, &stderr
					err := cmd.Run()
					kib, _ := strconv.ParseFloat(strings.TrimSpace(stderr.String()), 64)
					if err != nil || int(lines) != count || kib == 0 {
						b.Fatalf("%d lines, %v\n%s", lines, err, &stderr)
					}
					b.ReportMetric(kib/1024, "MiB-peak")
				}
			})
		}
		server.Close()
	}
}
