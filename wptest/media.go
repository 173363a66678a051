package wptest

import (
	"bytes"
	"cmp"
	"crypto/md5"
	"fmt"
	"image"
	_ "image/gif" // for the size of uploads
	_ "image/jpeg"
	_ "image/png"
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/wptest/internal/markup"
	"github.com/wordpress/wordpress/wptest/internal/php"
	"github.com/wordpress/wordpress/wptest/internal/schema"
)

const uploadsPath = "/wp-content/uploads/"

// Media is an uploaded file. Its attachment is also a [Post] of type "attachment".
type Media struct {
	// ID is set by the site.
	ID int64
	// Filename needs an extension that WordPress allows, and is cleaned and made unique.
	Filename string
	// Data must be a real image if the extension says so.
	Data []byte
	// Title is Filename without its extension by default.
	Title, AltText, Caption string
	// Post is the post it is attached to, if any.
	Post int64
	// URL is set by the site, which serves Data there.
	URL string
}

type file struct {
	path          string // below uploadsPath
	mimeType      string
	data          []byte
	width, height int
}

func (f *file) isImage() bool { return f != nil && strings.HasPrefix(f.mimeType, "image/") }

type upload struct {
	name string
	data []byte
}

var mimeTypes = map[string]string{
	".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".png": "image/png", ".gif": "image/gif", ".webp": "image/webp",
	".mp4": "video/mp4", ".mov": "video/quicktime", ".webm": "video/webm", ".mp3": "audio/mpeg", ".wav": "audio/wav", ".ogg": "audio/ogg",
	".m4a": "audio/mpeg", ".flac": "audio/flac", ".doc": "application/msword", ".xls": "application/vnd.ms-excel", ".rtf": "application/rtf",
	".txt": "text/plain", ".csv": "text/csv", ".vtt": "text/vtt", ".pdf": "application/pdf", ".zip": "application/zip",
	".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
	".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

// unmodelledExtension matches the other extensions that WordPress allows.
var unmodelledExtension = regexp.MustCompile(`^\.(?:jpe|bmp|tiff?|avif|ico|hei[cf]s?|as[cfx]|wm[avx]?|avi|divx|flv|qt|mpe?g|mpe|m4[bv]|og[av]|mk[av]|` +
	`3gpp?|3gp?2|cc?|h|srt|tsv|ics|rtx|css|html?|dfxp|aac|ram?|midi?|wax|js|class|tar|gz|gzip|rar|7z|psd|xcf|wri|mdb|mpp|` +
	`(?:pot|pps|ppt|sld|dot|xlt)[xm]?|docm|ppam|xl(?:a|am|w|sm|sb)|one(?:toc2?|tmp|pkg)|o?xps|od[tpsgcbf]|wpd?|key|numbers|pages)$`)

func unknownMIMEType(mimeType string) bool {
	return !slices.Contains(slices.Collect(maps.Values(mimeTypes)), mimeType)
}

// AddMedia stores a file and returns it with its defaults filled in.
func (s *Server) AddMedia(m Media) Media {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.newPost(s.postType("attachment"))
	p.Title, p.Excerpt, p.altText, p.Parent, p.Author, p.Modified = m.Title, m.Caption, m.AltText, m.Post, s.Admin.ID, p.Date
	s.checkSeed(p.Post)
	if extension := extensionOf(m.Filename); unmodelledExtension.MatchString(extension) {
		s.misuse("%s files are not modelled", extension)
	}
	if !s.attach(p, upload{m.Filename, bytes.Clone(m.Data)}) {
		s.misuse("WordPress would refuse the file %q: its extension is not allowed or does not fit its data", m.Filename)
	}
	s.settle(p, nil)
	s.putPost(p)
	return s.mediaOf(p)
}

// Media returns a stored file.
func (s *Server) Media(id int64) (Media, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if p := s.posts[id]; p != nil && p.file != nil {
		return s.mediaOf(p), true
	}
	return Media{}, false
}

func (s *Server) mediaOf(p *post) Media {
	return Media{ID: p.ID, Filename: path.Base(p.file.path), Data: bytes.Clone(p.file.data),
		Title: p.Title, AltText: p.altText, Caption: p.Excerpt, Post: p.Parent, URL: s.fileURL(p)}
}

func (s *Server) fileURL(p *post) string { return s.URL + uploadsPath + p.file.path }

var (
	unsafeInFilename = regexp.MustCompile("[?\\[\\]/\\\\=<>:;,'\"&$#*()|~`!{}%+’«»”“]")
	gapInFilename    = regexp.MustCompile(`[\s-]+`)
	likeExtension    = regexp.MustCompile(`^\.[a-z]{2,5}\d?$`)
	likeResized      = regexp.MustCompile(`-(?:\d+x\d+|scaled|rotated)$`)
)

// cleanFilename also defuses what could be taken for a second extension: a.php.png becomes a.php_.png.
func cleanFilename(name string) string {
	name = gapInFilename.ReplaceAllString(unsafeInFilename.ReplaceAllString(markup.RemoveAccents(name), ""), "-")
	parts := strings.Split(strings.Trim(name, ".-_"), ".")
	for i := 1; i < len(parts)-1; i++ {
		if inner := "." + strings.ToLower(parts[i]); likeExtension.MatchString(inner) && mimeTypes[inner] == "" && !unmodelledExtension.MatchString(inner) {
			parts[i] += "_"
		}
	}
	return strings.Join(parts, ".")
}

func extensionOf(name string) string { return strings.ToLower(path.Ext(cleanFilename(name))) }

// attach gives p its file, and reports whether WordPress accepts the file's type.
func (s *Server) attach(p *post, u upload) bool {
	name := cleanFilename(u.name)
	stem, extension := strings.TrimSuffix(name, path.Ext(name)), extensionOf(name)
	f := &file{mimeType: mimeTypes[extension], data: u.data}
	if f.isImage() {
		actual := http.DetectContentType(u.data)
		format, isImage := strings.CutPrefix(actual, "image/")
		if !isImage {
			return false
		}
		if actual != f.mimeType {
			extension = "." + strings.Replace(format, "jpeg", "jpg", 1)
			f.mimeType = mimeTypes[extension]
		}
		size, _, _ := image.DecodeConfig(bytes.NewReader(u.data)) // zero for a format Go cannot read
		f.width, f.height = size.Width, size.Height
	}
	if f.mimeType == "" {
		return false
	}
	stem = s.now().Format("2006/01/") + stem
	f.path = stem + extension
	for n := 1; s.files[f.path] != nil || n == 1 && likeResized.MatchString(stem); n++ {
		f.path = stem + "-" + strconv.Itoa(n) + extension
	}
	p.file, p.Title = f, cmp.Or(p.Title, strings.TrimSuffix(path.Base(f.path), extension))
	return true
}

// download serves an uploaded file.
func (c *call) download(name string) *reply {
	c.mu.RLock()
	defer c.mu.RUnlock()
	f := c.files[name]
	if f == nil {
		return htmlPage(http.StatusNotFound, "File not found")
	}
	return (&reply{status: http.StatusOK, raw: f.data}).set("Content-Type", f.mimeType)
}

// readMultipart returns a form's fields and keeps its part called file in c.upload.
// Like PHP, it stops without an error at a part it cannot read.
func (c *call) readMultipart(boundary string) map[string]any {
	var fields []string
	for parts := multipart.NewReader(bytes.NewReader(c.body), boundary); ; {
		part, err := parts.NextPart()
		if err != nil {
			break
		}
		data, err := io.ReadAll(part)
		if err != nil {
			break
		}
		if part.FileName() == "" {
			fields = append(fields, url.QueryEscape(part.FormName())+"="+url.QueryEscape(string(data)))
		} else if part.FormName() == "file" {
			c.upload = &upload{part.FileName(), data}
		}
	}
	return php.ParseQuery(strings.Join(fields, "&"))
}

// rawUpload reads a file that is the whole body. WordPress splits Content-Disposition at every
// semicolon and does not know filename*.
func (c *call) rawUpload() (*upload, *reply) {
	disposition := c.header.Get("Content-Disposition")
	switch {
	case len(c.body) == 0 || strings.HasPrefix(c.header.Get("Content-Type"), "multipart/form-data"):
		return nil, fail(http.StatusBadRequest, "rest_upload_no_data", "The request has no file.")
	case c.header.Get("Content-Type") == "":
		return nil, fail(http.StatusBadRequest, "rest_upload_no_content_type", "The request has no Content-Type.")
	case disposition == "":
		return nil, fail(http.StatusBadRequest, "rest_upload_no_content_disposition", "The request has no Content-Disposition.")
	}
	for _, attribute := range strings.Split(disposition, ";")[1:] {
		if key, value, _ := strings.Cut(attribute, "="); strings.TrimSpace(key) == "filename" && value != "" {
			return &upload{strings.TrimSpace(value), c.body}, nil
		}
	}
	return nil, fail(http.StatusBadRequest, "rest_upload_invalid_disposition", "Content-Disposition has no filename.")
}

// receiveFile gives a new attachment the call's file.
func (c *call) receiveFile(p *post) *reply {
	u, refusal := c.upload, "rest_upload_unknown_error"
	if u == nil {
		var failure *reply
		if u, failure = c.rawUpload(); failure != nil {
			return failure
		}
		refusal = "rest_upload_sideload_error"
	} else { // only a form's file keeps its own spelling as the title
		p.Title = markup.Line(strings.TrimSuffix(u.name, path.Ext(u.name)))
	}
	if sum := c.header.Get("Content-MD5"); sum != "" && sum != fmt.Sprintf("%x", md5.Sum(u.data)) {
		return fail(http.StatusPreconditionFailed, "rest_upload_hash_mismatch", "Content-MD5 is not the file's hash in hex.")
	}
	if extension := extensionOf(u.name); unmodelledExtension.MatchString(extension) {
		return c.notModelled("uploading %s files", extension)
	}
	if len(u.data) == 0 || !c.attach(p, *u) {
		return fail(http.StatusInternalServerError, refusal, "The file is empty, or its type is not allowed.")
	}
	return nil
}

func (c *call) applyMediaFields(p *post) *reply {
	if !p.kind.isMedia() {
		return nil
	}
	if c.has("alt_text") {
		p.altText = strings.NewReplacer(`\\`, `\`, `\`, "").Replace(markup.Line(c.str("alt_text")))
	}
	assign(c, "post", &p.Parent)
	if parent := c.posts[p.Parent]; parent != nil && parent.kind.isMedia() {
		return fail(http.StatusBadRequest, "rest_invalid_param", "A file cannot be attached to a file.")
	}
	if p.Status != "private" {
		p.Status = "inherit"
	}
	return nil
}

func addMediaFields(r *resource[*post]) {
	r.add("description", notEmbed|writable|whole, textSchema, func(c *call, p *post) any { return c.textObject(p.Content, markup.Content(p.Content)) })
	r.add("caption", everywhere|writable|whole, textSchema, func(c *call, p *post) any { return c.textObject(p.Excerpt, markup.Content(p.Excerpt)) })
	r.add("alt_text", everywhere|writable, schema.String, func(_ *call, p *post) any { return p.altText })
	r.add("media_type", everywhere, schema.Enum("image", "file"), func(_ *call, p *post) any {
		if p.file.isImage() {
			return "image"
		}
		return "file"
	})
	r.add("mime_type", everywhere, schema.String, func(_ *call, p *post) any { return p.file.mimeType })
	r.add("media_details", everywhere|whole, schema.Object, func(_ *call, p *post) any {
		details := php.Obj("filesize", len(p.file.data), "sizes", struct{}{})
		if p.file.width == 0 {
			return details
		}
		return append(php.Obj("width", p.file.width, "height", p.file.height, "file", p.file.path), details...)
	})
	r.add("post", notEmbed|writable, schema.Integer, func(_ *call, p *post) any {
		if p.Parent == 0 {
			return nil
		}
		return p.Parent
	})
	r.add("source_url", everywhere, schema.String, func(c *call, p *post) any { return c.fileURL(p) })
	r.add("missing_image_sizes", inEdit, schema.Strings, func(*call, *post) any { return []string{} })
	r.add("filename", notEmbed, schema.String, func(_ *call, p *post) any { return path.Base(p.file.path) })
	r.add("filesize", notEmbed, schema.Integer, func(_ *call, p *post) any { return len(p.file.data) })
}

// mediaFilter applies media_type and mime_type, either of which is enough.
func (c *call) mediaFilter() filter[*post] {
	wanted := slices.Concat(c.list("media_type"), c.list("mime_type"))
	if len(wanted) == 0 {
		return nil
	}
	return filter[*post]{func(p *post) bool {
		return p.file != nil && (slices.Contains(wanted, p.file.mimeType) || slices.Contains(wanted, path.Dir(p.file.mimeType)))
	}}
}
