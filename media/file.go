package media

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"path"
	"strings"
	"unicode"

	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// File is a file to upload.
type File struct {
	// Name may hold any characters; WordPress tidies it and makes it unique. Its extension decides whether
	// the site accepts the file. If it has none, one is added from ContentType or else the first bytes.
	Name string
	// Reader holds the content. The caller closes it.
	Reader io.Reader
	// Size is the number of bytes in Reader. It is found out for files and in-memory readers. Without it,
	// any other is first read to its end, beyond 1 MiB into a temporary file. A wrong Size is an error.
	Size int64
	// ContentType follows from Name if it is empty.
	ContentType string
}

// form returns a body that carries file beside the fields of in. WordPress also takes a file as the
// whole body, but then holds all of it in PHP's memory, and mangles many names.
func form(file File, in any) (rest.Multipart, error) {
	fields, err := phpform.Fields(in)
	if err != nil {
		return rest.Multipart{}, fmt.Errorf("wordpress: cannot encode the upload's fields, so set them with Update: %w", err)
	}
	part, err := file.part()
	return rest.Multipart{Fields: fields, Files: []rest.File{part}}, err
}

// part returns the file as WordPress takes it in a form.
func (f File) part() (rest.File, error) {
	if f.Reader == nil {
		return rest.File{}, fmt.Errorf("wordpress: the file %q has no Reader", f.Name)
	}
	// PHP would take a slash or a backslash for the end of a folder's name, and drop what precedes it.
	f.Name = strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r == '/' || r == '\\':
			return '-'
		case unicode.IsControl(r):
			return ' '
		}
		return r
	}, f.Name))
	if !hasExtension(f.Name) {
		if err := f.addExtension(); err != nil {
			return rest.File{}, err
		}
	}
	contentType := cmp.Or(f.ContentType, mime.TypeByExtension(path.Ext(f.Name)))
	return rest.File{Field: "file", Name: service.UploadName(f.Name), Stream: rest.Stream{ContentType: contentType, Reader: f.Reader, Size: f.Size}}, nil
}

// lostTitle returns the title that WordPress would have made of the file's name, if
// item has one that it made of the name under which the file was sent.
func (f File) lostTitle(item *Item) (string, bool) {
	title := strings.TrimSpace(f.Name)
	if hasExtension(title) {
		title = strings.TrimSuffix(title, path.Ext(title))
	}
	sent := service.UploadName(title)
	return title, sent != title && item.Title.Raw == sent
}

// hasExtension is not misled by the dots in "Fig. 2" or "Screenshot at 10.15.32".
func hasExtension(name string) bool {
	extension := path.Ext(name)
	return strings.ContainsFunc(extension, unicode.IsLetter) && !strings.Contains(extension, " ")
}

// extensions stands in for mime.ExtensionsByType, whose answers vary with the machine and include some that WordPress refuses.
var extensions = map[string]string{
	"image/jpeg": ".jpg", "image/png": ".png", "image/gif": ".gif", "image/webp": ".webp", "image/avif": ".avif",
	"image/heic": ".heic", "image/bmp": ".bmp", "image/tiff": ".tif", "image/x-icon": ".ico", "image/svg+xml": ".svg",
	"video/mp4": ".mp4", "video/webm": ".webm", "video/quicktime": ".mov", "video/avi": ".avi",
	"audio/mpeg": ".mp3", "audio/wave": ".wav", "audio/wav": ".wav", "audio/ogg": ".ogg", "application/ogg": ".ogg",
	"application/pdf": ".pdf", "application/zip": ".zip", "text/plain": ".txt", "text/csv": ".csv",
}

func (f *File) addExtension() error {
	kind, _, _ := mime.ParseMediaType(f.ContentType) // an unreadable one is as good as none
	if extensions[kind] == "" {
		head, err := f.peek()
		if err != nil {
			return fmt.Errorf("wordpress: cannot read the file %q: %w", f.Name, err)
		}
		kind, _, _ = strings.Cut(http.DetectContentType(head), ";")
	}
	if extensions[kind] == "" {
		return fmt.Errorf("wordpress: the file name %q needs an extension, and the content does not suggest one", f.Name)
	}
	f.Name, f.ContentType = cmp.Or(strings.TrimRight(f.Name, "."), "file")+extensions[kind], kind
	return nil
}

// peek returns the file's first bytes, and leaves it whole and as measurable as it was.
func (f *File) peek() ([]byte, error) {
	const sniffLength = 512
	if sized, ok := f.Reader.(interface{ Len() int }); ok && f.Size <= 0 {
		f.Size = int64(sized.Len())
	}
	head, err := io.ReadAll(io.LimitReader(f.Reader, sniffLength))
	if err != nil {
		return nil, err
	}
	if len(head) == 0 {
		return nil, errors.New("it is empty")
	}
	if seeker, ok := f.Reader.(io.Seeker); ok {
		if _, err := seeker.Seek(-int64(len(head)), io.SeekCurrent); err == nil {
			return head, nil
		}
	}
	f.Reader = io.MultiReader(bytes.NewReader(head), f.Reader)
	return head, nil
}
