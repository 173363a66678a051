package editor_test

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/wordpress/wordpress/editor"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/rest"
)

// archive returns a ZIP file that holds size bytes, uncompressed.
func archive(t testing.TB, size int) string {
	t.Helper()
	var file strings.Builder
	writer := zip.NewWriter(&file)
	entry, err := writer.CreateHeader(&zip.FileHeader{Name: "style.css"})
	if err == nil {
		_, err = entry.Write(make([]byte, size))
	}
	if err = errors.Join(err, writer.Close()); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestExportWritesOnlyAWholeZIPFile(t *testing.T) {
	const warning = "<br />\n<b>Warning</b>: Undefined variable<br />\n"
	file := archive(t, 300<<10)
	for name, test := range map[string]struct {
		contentType, body string
		want              string
		err               error
	}{
		"clean":                          {"application/zip", file, file, nil},
		"after a warning":                {"text/html", warning + file, file, nil},
		"cut short":                      {"application/zip", file[:len(file)-3], file[:len(file)-3], io.ErrUnexpectedEOF},
		"a login page":                   {"text/html", "<!doctype html><html><body>Log in</body></html>", "", rest.ErrNotWordPress},
		"a long page":                    {"text/html", strings.Repeat("<p>Welcome</p>", 10000), "", rest.ErrNotWordPress},
		"nothing":                        {"application/zip", "", "", rest.ErrNotWordPress},
		"a refusal sent with status 200": {"application/json", `{"code":"rest_forbidden","message":"No.","data":{"status":403}}`, "", rest.ErrForbidden},
	} {
		t.Run(name, func(t *testing.T) {
			client := serve(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", test.contentType)
				_, _ = io.WriteString(w, test.body)
			})
			var got strings.Builder
			n, err := client.BlockEditor.ExportTheme(t.Context(), &got)
			if !errors.Is(err, test.err) {
				t.Errorf("got error %v, want %v", err, test.err)
			}
			if got.String() != test.want || n != int64(len(test.want)) {
				t.Errorf("wrote %d bytes and reported %d, want %d", got.Len(), n, len(test.want))
			}
		})
	}
}

func TestExportFindsASignatureSplitAcrossWrites(t *testing.T) {
	file := archive(t, 10)
	site := rest.DoerFunc(func(_ context.Context, req *rest.Request) (*rest.Response, error) {
		_, err := io.Copy(req.Output, iotest.OneByteReader(strings.NewReader("\ufeff"+file)))
		return answer(""), err
	})
	var got strings.Builder
	expect.NoError(t, failure(editor.NewBlockEditor(site).ExportTheme(t.Context(), &got)))
	expect.Equal(t, "file", got.String(), file)
}

func TestExportReportsTheWritersError(t *testing.T) {
	client := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, archive(t, 10)) })
	reader, writer := io.Pipe()
	expect.NoError(t, reader.Close())
	if err := failure(client.BlockEditor.ExportTheme(t.Context(), writer)); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got error %v", err)
	}
}

// The bytes allocated for each operation should stay far below the size of the file.
func BenchmarkExport256MiB(b *testing.B) {
	file := []byte(archive(b, 256<<20))
	client := serve(b, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(file) })
	b.SetBytes(int64(len(file)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := client.BlockEditor.ExportTheme(b.Context(), io.Discard); err != nil {
			b.Fatal(err)
		}
	}
}
