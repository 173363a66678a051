package publish

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/cmd/wpgo/internal/progress"
	"github.com/wordpress/wordpress/cmd/wpgo/internal/text"
	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/site"
)

type exporter struct {
	Job
	*folder
	*catalog
	kind    site.PostType
	bar     *progress.Bar
	earlier map[string][]*file // the files of earlier exports, by their posts' ids
	taken   map[string]bool    // names, in lower case as some disks compare them
	names   map[int64]string
	images  map[int64]string

	written, unchanged, left int
}

// Export writes a file for each post of a collection, in the form that Publish reads.
func (j Job) Export(ctx context.Context, client *wordpress.WordpressClient, route string, query url.Values, opts ...rest.Option) (err error) {
	if err := j.Verify(ctx); err != nil {
		return err
	}
	e := &exporter{Job: j, earlier: map[string][]*file{}, taken: map[string]bool{}, names: map[int64]string{}}
	if e.catalog, err = readCatalog(ctx, client); err != nil {
		return err
	}
	for _, kind := range e.types {
		if strings.EqualFold(kind.Route(), route) {
			e.kind = kind
		}
	}
	if e.kind.Slug == "" {
		return fmt.Errorf("%s does not hold posts, pages or a custom post type, so it cannot become Markdown", route)
	}
	if err := os.MkdirAll(j.Dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(j.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if e.folder, err = listFolder(root); err != nil {
		return err
	}
	e.readEarlier()
	if err := e.walk(ctx, query, opts); err != nil {
		return fmt.Errorf("%w\nthe export is incomplete", err)
	}
	summary := fmt.Sprintf("%d written, %d unchanged", e.written, e.unchanged)
	if e.left > 0 {
		return fmt.Errorf("%s, %d not exported", summary, e.left)
	}
	j.Say(summary)
	return nil
}

var exportedLine = regexp.MustCompile(`(?m)^` + keyExported + `: *['"]?(` + markVersion + ` [^'"\n]*).*\n`)

// cutMark returns a file's text without its mark.
func cutMark(source string) (string, mark) {
	at := exportedLine.FindStringSubmatchIndex(source)
	if at == nil {
		return source, nil
	}
	return source[:at[0]] + source[at[1]:], parseMark(source[at[2]:at[3]])
}

func (e *exporter) readEarlier() {
	for _, f := range e.files {
		source, _ := e.readText(f.name) // save finds it unreadable too
		if _, f.exported = cutMark(source); f.exported != nil {
			e.earlier[f.exported[noteID]] = append(e.earlier[f.exported[noteID]], f)
			e.taken[strings.ToLower(f.name)] = true
		}
	}
}

func (e *exporter) walk(ctx context.Context, query url.Values, opts []rest.Option) error {
	defer func() { e.bar.Wipe() }()
	var latest *rest.Response
	var batch []*posts.Post
	for post, err := range rest.NewCollection[posts.Post, url.Values, struct{}](e.client, e.kind.Route()).
		Scan(ctx, query, append(opts, rest.Edit(), rest.Capture(&latest))...) {
		if err != nil {
			return err
		}
		if e.bar == nil && latest != nil {
			total, _ := strconv.Atoi(latest.Header.Get("X-WP-Total"))
			e.bar = progress.New(e.Progress, "exporting", total)
		}
		if post.Status == posts.StatusTrash || isUnfinished(post) {
			continue
		}
		// A page waits for the end, since its parent may come later.
		if e.name(post); len(batch) == idsAtOnce && !e.kind.Hierarchical {
			if err := e.flush(ctx, batch); err != nil {
				return err
			}
			batch = nil
		}
		batch = append(batch, post)
	}
	// A password revoked midway would have hidden the remaining private posts.
	return cmp.Or(e.flush(ctx, batch), e.Verify(ctx))
}

var deviceName = regexp.MustCompile(`^(con|prn|aux|nul|com\pN|lpt\pN)$`)

// name chooses a post's file. Of the site's text it takes only letters and digits.
func (e *exporter) name(post *posts.Post) {
	for _, f := range e.earlier[formatID(post.ID)] {
		if e.exportedFrom(f.exported, post) {
			e.names[post.ID] = f.name
			return
		}
	}
	letters := []rune(cmp.Or(slugify(slugOf(post)), slugify(post.Title.Text()), slugify(post.Type), "post"))
	for len(string(letters)) > 150 {
		letters = letters[:len(letters)-1]
	}
	stem := string(letters)
	for e.taken[stem+".md"] || deviceName.MatchString(stem) {
		stem += "-" + formatID(post.ID)
	}
	e.names[post.ID], e.taken[stem+".md"] = stem+".md", true
}

func (e *exporter) flush(ctx context.Context, batch []*posts.Post) error {
	var ids []int64
	for _, post := range batch {
		if post.FeaturedMedia != 0 {
			ids = append(ids, post.FeaturedMedia)
		}
	}
	e.images = map[int64]string{}
	for some := range slices.Chunk(ids, idsAtOnce) {
		for item, err := range e.client.Media.All(ctx, media.Query{Include: some}, rest.Fields("id", "source_url")) {
			if err != nil {
				return err
			}
			e.images[item.ID] = item.SourceURL
		}
	}
	for _, post := range batch {
		source, err := e.render(ctx, post)
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = e.save(e.names[post.ID], source)
		}
		if _, alone := errors.AsType[*skipped](err); alone {
			e.left++
			e.bar.Wipe()
			e.Say(e.newFile(e.names[post.ID]).blame(err).Error())
		} else if err != nil {
			return err
		}
		e.bar.Step()
	}
	return nil
}

func (e *exporter) save(name, source string) error {
	old, err := e.readText(name)
	oldText, oldMark := cutMark(old)
	newText, _ := cutMark(source)
	switch {
	case old == source:
		e.unchanged++
		return nil
	case errors.Is(err, fs.ErrNotExist) || e.Force:
	case err != nil:
		return &skipped{err}
	case oldText != newText && oldMark[noteText] != hash(oldText):
		return &skipped{errors.New("the file was edited or not written by export, and is left alone; --force overwrites it")}
	}
	// Renaming replaces a link without following it, and never leaves half a file.
	draft := path.Join(path.Dir(name), ".draft-"+rand.Text())
	if err := e.root.WriteFile(draft, []byte(source), 0o666); err != nil {
		return errors.Join(err, e.root.Remove(draft))
	}
	if err := e.root.Rename(draft, name); err != nil {
		return errors.Join(err, e.root.Remove(draft))
	}
	e.written++
	e.bar.Wipe()
	_, err = fmt.Fprintln(e.Out, text.Line("wrote "+filepath.Join(e.Dir, name)))
	return err
}
