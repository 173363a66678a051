package publish

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/unicode/norm"

	"github.com/wordpress/wordpress/blocks"
	"github.com/wordpress/wordpress/blocks/markdown"
	"github.com/wordpress/wordpress/cmd/wpgo/internal/text"
	"github.com/wordpress/wordpress/internal/fileslug"
	"github.com/wordpress/wordpress/media"
)

// A folder holds Markdown files. All reading and writing goes through its root, which no path or link can leave.
type folder struct {
	root    *os.Root
	files   []*file
	byName  map[string]*file
	uploads map[string]*upload
}

// A file is one Markdown file, and what becomes of it.
type file struct {
	name, shown string // within the folder, and for messages
	source      string

	lines          map[string]int // of each key of the front matter
	values         values         // those that need nothing of the site
	slug, typeName string
	featured       *string
	parentName     string
	others         []setting // terms, or keys for other programs
	exported       mark

	parent       *file
	headingTitle bool   // the first heading is the title
	bodyHash     string // empty if it has only front matter

	progressOnSite
}

// An upload is a file that posts show or link to.
type upload struct {
	name, slug string
	item       *media.Item // nil until it is in the library
}

func (f *file) mistake(line int, err error) error {
	if e, ok := errors.AsType[*markdown.Error](err); ok {
		line, err = e.Line, e.Err
	}
	return fmt.Errorf("%s:%d: %w", f.shown, max(line, 1), err)
}

func isMarkdown(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return ext == ".md" || ext == ".markdown"
}

func isHidden(name string) bool { return strings.Contains("/"+name, "/.") }

// listFolder finds the files without reading them.
func listFolder(root *os.Root) (*folder, error) {
	d := &folder{root: root, byName: map[string]*file{}, uploads: map[string]*upload{}}
	return d, fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		skipped := name != "." && (isHidden(name) || path.Base(name) == "node_modules")
		switch {
		case err != nil:
			return err
		case skipped && entry.IsDir():
			return fs.SkipDir
		case !skipped && !entry.IsDir() && isMarkdown(name):
			f := d.newFile(name)
			d.files, d.byName[norm.NFC.String(name)] = append(d.files, f), f
		}
		return nil
	})
}

func (d *folder) newFile(name string) *file {
	return &file{name: name, shown: path.Join(d.root.Name(), name), typeName: "post", lines: map[string]int{}, values: values{}}
}

// open looks first, because opening a pipe would wait for ever.
func (d *folder) open(name string) (*os.File, fs.FileInfo, error) {
	info, err := d.root.Stat(name)
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, nil, fmt.Errorf("cannot read %s: %w", name, e.Err)
	}
	if err != nil || !info.Mode().IsRegular() {
		return nil, nil, cmp.Or(err, fmt.Errorf("%s is not a file", name))
	}
	opened, err := d.root.Open(name)
	return opened, info, err
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (d *folder) readText(name string) (string, error) {
	opened, info, err := d.open(name)
	if err != nil {
		return "", err
	}
	defer opened.Close()
	if info.Size() > blocks.MaxSize {
		return "", fmt.Errorf("it has %d bytes, and the limit is %d", info.Size(), blocks.MaxSize)
	}
	data, err := text.Read(opened)
	return lineEnds.Replace(string(data)), err
}

// check reads every file, and reports all the mistakes that can be found without the site.
func (d *folder) check() error {
	var mistakes []error
	for _, f := range d.files {
		mistakes = append(mistakes, d.read(f))
	}
	if err := errors.Join(mistakes...); err != nil {
		return err
	}
	owners := map[string]*file{}
	for _, f := range d.files {
		steps := 0
		for above := f.parent; above != nil; above = above.parent {
			if steps++; above == f || steps > len(d.files) {
				return f.mistake(f.lines[fieldParent], errors.New("its parents go round in a circle"))
			}
		}
		// Exported drafts may share a slug, and are told apart by their ids.
		identity := f.key() + f.exported[noteID]
		if owner := owners[identity]; owner != nil {
			mistakes = append(mistakes, f.mistake(f.lines[fieldSlug], fmt.Errorf("%s has the slug %q too", owner.shown, f.slug)))
		}
		owners[identity] = f
	}
	return errors.Join(mistakes...)
}

func (d *folder) read(f *file) (err error) {
	if f.source, err = d.readText(f.name); err != nil {
		return fmt.Errorf("%s: %w", f.shown, err)
	}
	if strings.TrimSpace(f.source) == "" { // more likely a failed save than a wish to blank a post
		return f.mistake(1, errors.New("the file is empty"))
	}
	if strings.HasPrefix(f.source, "+++\n") {
		return f.mistake(1, errors.New("front matter must be YAML, between two lines of ---"))
	}
	var matter yaml.Node
	content, err := markdown.ToBlocks(f.source, markdown.Options{
		FrontMatter: &matter, TrustHTML: true,
		Link: func(url string) (string, error) {
			_, err := d.follow(f, url, false)
			return url, err
		},
		Image: func(url string) (string, int64, error) {
			_, err := d.follow(f, url, true)
			return url, 0, err
		},
	})
	if err != nil {
		return f.mistake(1, err)
	}
	if err := f.readMatter(&matter); err != nil {
		return err
	}
	if err := f.fillDefaults(content); err != nil {
		return err
	}
	if content != "" {
		f.bodyHash = hash(content)
	}
	if f.featured != nil && *f.featured != "" {
		if _, err := d.follow(f, *f.featured, true); err != nil {
			return f.mistake(f.lines[keyFeatured], err)
		}
	}
	if f.parentName != "" {
		to, err := d.follow(f, f.parentName, false)
		if f.parent = to.file; f.parent == nil {
			return f.mistake(f.lines[fieldParent], fmt.Errorf("parent: %s is not a Markdown file in the folder", f.parentName))
		}
		return err
	}
	return nil
}

const maxSlug = 185 // as Upsert has it

func (f *file) fillDefaults(content string) error {
	stem := strings.TrimSuffix(f.name, path.Ext(f.name))
	if strings.EqualFold(path.Base(stem), "index") && path.Dir(stem) != "." {
		stem = path.Dir(stem)
	}
	stem = norm.NFC.String(path.Base(stem))
	if _, given := f.values[fieldTitle]; !given {
		title, _ := cutHeading(content)
		f.values[fieldTitle], f.headingTitle = textEscaper.Replace(cmp.Or(title, stem)), title != ""
	}
	// An exported draft may have no slug, and gets none where it came from.
	if _, given := f.values[fieldSlug]; f.slug == "" {
		if f.slug = slugify(stem); !given {
			f.values[fieldSlug] = f.slug
		}
	}
	if slugify(f.slug) == "" || f.exported == nil && len(url.PathEscape(f.slug)) > maxSlug {
		return f.mistake(f.lines[fieldSlug], fmt.Errorf("give it a slug that has a letter or digit, and at most %d bytes once percent-encoded", maxSlug))
	}
	return nil
}

// cutHeading takes a heading of level 1 off the start of content.
func cutHeading(content string) (heading, rest string) {
	doc, err := blocks.Parse(content)
	if err != nil || content == "" {
		return "", content
	}
	first := doc.Blocks()[0]
	if first.Name() != "core/heading" || first.Attr("level").Int() != 1 || first.Remove() != nil {
		return "", content
	}
	return strings.TrimSpace(first.Attr("content").String()), doc.String()
}

func slugify(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return r != '_' && !unicode.In(r, unicode.L, unicode.N, unicode.M)
	}), "-")
}

// key stands for the post that f describes.
func (f *file) key() string {
	address := strings.ToLower(f.slug)
	for above := f.parent; above != nil; above = above.parent {
		address = strings.ToLower(above.slug) + "/" + address
	}
	return hash(f.typeName + ":" + address)
}

func (f *file) pathHash() string { return hash(norm.NFC.String(f.name)) }

// A target is what a URL in a file names: another file, an upload, or neither.
type target struct {
	file     *file
	upload   *upload
	fragment string // with its "#"
}

var (
	onTheWeb = regexp.MustCompile(`^([/?#]|[a-zA-Z][a-zA-Z0-9+.-]+:)`)
	onADisk  = regexp.MustCompile(`(?i)^([a-z]:|file:)`)

	imageTypes    = strings.Fields(".avif .bmp .gif .heic .ico .jpeg .jpg .png .svg .tif .tiff .webp")
	downloadTypes = strings.Fields(".csv .doc .docx .epub .gz .m4a .mov .mp3 .mp4 .odp .ods .odt .ogg .pdf .ppt .pptx .txt .wav .webm .xls .xlsx .zip")
)

func (d *folder) follow(from *file, link string, image bool) (to target, err error) {
	if onTheWeb.MatchString(link) && !onADisk.MatchString(link) {
		return to, nil
	}
	written := link
	if i := strings.IndexByte(link, '#'); i >= 0 {
		written, to.fragment = link[:i], link[i:]
	}
	written, _, _ = strings.Cut(written, "?")
	if plain, err := url.PathUnescape(written); err == nil {
		written = plain
	}
	name := path.Join(path.Dir(from.name), strings.ReplaceAll(written, `\`, "/"))
	ext := strings.ToLower(path.Ext(name))
	switch to.file = d.byName[norm.NFC.String(name)]; {
	case onADisk.MatchString(written) || !fs.ValidPath(name):
		return target{}, fmt.Errorf("%s is outside the folder", written)
	case image && !slices.Contains(imageTypes, ext):
		return to, fmt.Errorf("%s is not an image", written)
	case to.file != nil:
		return to, nil
	case isHidden(name):
		return to, fmt.Errorf("%s is hidden, and so is not published", written)
	case isMarkdown(name):
		return to, fmt.Errorf("the folder has no %s", name)
	case !slices.Contains(imageTypes, ext) && !slices.Contains(downloadTypes, ext):
		return to, fmt.Errorf("%s is neither Markdown nor a file for the media library; a page's address begins with / or https://", written)
	}
	if to.upload = d.uploads[name]; to.upload == nil {
		slug, err := d.mediaSlug(name)
		if err != nil {
			return to, err
		}
		to.upload = &upload{name: name, slug: slug}
		d.uploads[name] = to.upload
	}
	return to, nil
}

// mediaSlug is the slug by which Media.Upsert knows the file.
func (d *folder) mediaSlug(name string) (string, error) {
	opened, info, err := d.open(name)
	if err != nil {
		return "", err
	}
	defer opened.Close()
	if info.Size() == 0 {
		return "", fmt.Errorf("%s is empty", name)
	}
	return fileslug.Of(opened)
}
