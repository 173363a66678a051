package coverage_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/testing/coverage"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

func init() {
	const item = "/wp/v2/media/{id}"
	bind("media",
		coverage.Binding{Routes: []string{"/wp/v2/media", item}, Model: media.Item{}, Query: media.Query{}, Input: media.Input{}, Params: []string{"url"}},
		coverage.Binding{Routes: []string{item + "/post-process"}, Model: media.Item{}, Params: []string{"action"}},
		coverage.Binding{Routes: []string{item + "/edit"}, Model: media.Item{}, Input: media.EditInput{}},
		// The schema of sideload is that of an item, which is not what it sends.
		coverage.Binding{Routes: []string{item + "/sideload"}, Model: media.Item{}, Input: media.SideloadInput{}},
		coverage.Binding{Routes: []string{item + "/finalize"}, Model: media.Item{}, Input: struct {
			SubSizes []media.SubSize `json:"sub_sizes"`
		}{}},
	)
	exercise("media", "library", mediaLibrary)
	exercise("media", "names", mediaNames)
	exercise("media", "filters", mediaFilters)
	exercise("media", "crash", mediaCrash)
	exercise("media", "too-large", mediaTooLarge)
	exercise("media", "edit", mediaEdit)
	exercise("media", "sideload", mediaSideload)
	exercise("media", "from-url", mediaFromURL)
}

// mediaPNG is black, but for a white pixel at the top left.
func mediaPNG(t *testing.T, width, height int) []byte {
	t.Helper()
	picture := image.NewGray(image.Rect(0, 0, width, height))
	picture.Set(0, 0, color.White)
	var encoded bytes.Buffer
	expect.NoError(t, png.Encode(&encoded, picture))
	return encoded.Bytes()
}

// mediaKeeper returns a function that checks a new item and removes it when the test ends.
func mediaKeeper(t *testing.T, client *wordpress.WordpressClient) func(*media.Item, error) *media.Item {
	return func(item *media.Item, err error) *media.Item {
		t.Helper()
		expect.NoError(t, err)
		t.Cleanup(func() { usersGone(t, client.Media.Delete(context.Background(), item.ID)) })
		return item
	}
}

func mediaFile(name string, content []byte) media.File {
	return media.File{Name: name, Reader: bytes.NewReader(content)}
}

func mediaLibrary(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	const text = `C:\new\\share "é" a&b=c \`
	wp.Plugin(t, `add_action('init', function () {
		register_post_meta('attachment', 'licensed', ['type' => 'boolean', 'single' => true, 'default' => true, 'show_in_rest' => true]);
		register_post_meta('attachment', 'years', ['type' => 'array', 'single' => true, 'show_in_rest' => ['schema' => ['items' => ['type' => 'integer']]]]);
	});`)
	type meta struct {
		Licensed bool  `json:"licensed"`
		Years    []int `json:"years"`
	}
	ctx, keep, content := t.Context(), mediaKeeper(t, client), mediaPNG(t, 400, 200)
	post := expect.Must(client.Posts.BySlug(ctx, "seed-1"))(t).ID
	taken, sentMeta := time.Date(2024, 3, 5, 9, 0, 0, 0, time.UTC), meta{Years: []int{12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1}}
	file := filepath.Join(t.TempDir(), "harbour.png")
	expect.NoError(t, os.WriteFile(file, content, 0o600))

	item := keep(client.Media.UploadFile(ctx, file, media.Input{
		Title: new(text), AltText: new(text), Caption: new(text), Description: new("Two\nlines"), Slug: new("the-harbour"), Post: &post,
		Author: wp.Editor.ID, Date: taken, CommentStatus: rest.DiscussionClosed, Status: rest.StatusInherit, Meta: sentMeta,
	}))
	expect.Equal(t, "texts", []string{item.Title.Raw, item.AltText, item.Caption.Raw, item.Description.Raw}, []string{text, text, text, "Two\nlines"})
	expect.Equal(t, "fields", []any{item.Post, item.Author, item.DateGMT.Time, item.CommentStatus, item.Status, item.MediaType, item.MIMEType},
		[]any{post, wp.Editor.ID, taken, rest.DiscussionClosed, rest.StatusInherit, media.TypeImage, "image/png"})
	var gotMeta meta
	expect.NoError(t, item.Meta.Decode(&gotMeta))
	expect.Equal(t, "meta", gotMeta, sentMeta)

	var original, medium bytes.Buffer
	expect.Equal(t, "bytes written", expect.Must(client.Media.Download(ctx, item.ID, &original))(t), int64(len(content)))
	expect.Equal(t, "content", original.Bytes(), content)
	expect.Must(client.Media.DownloadURL(ctx, item.SizeURL("medium"), &medium))(t)
	expect.Equal(t, "width of the medium size", expect.Must(png.DecodeConfig(&medium))(t).Width, 300)

	nested := expect.Must(client.Media.Get(ctx, item.ID, rest.Fields("media_details.sizes", "caption.raw"), rest.Edit()))(t)
	expect.Equal(t, "nested fields", []any{nested.MediaDetails.Sizes["medium"].Height, nested.Caption.Raw}, []any{150, text})
	found := expect.Must(client.Media.BySlug(ctx, "the-harbour", rest.Embed(media.EmbedAuthor)))(t)
	expect.Equal(t, "embedded author", expect.Must(found.EmbeddedAuthor())(t).ID, wp.Editor.ID)

	updated := expect.Must(client.Media.Update(ctx, item.ID, media.Input{AltText: new(`a\b`), Caption: new(""), Post: new(int64(0))}))(t)
	expect.Equal(t, "updated", []any{updated.AltText, updated.Caption.Raw, updated.Post, updated.Title.Raw}, []any{`a\b`, "", int64(0), text})

	expect.NoError(t, client.Media.Delete(ctx, item.ID))
	_, err := client.Media.Download(ctx, item.ID, io.Discard)
	expect.Equal(t, "the item is gone", errors.Is(err, rest.ErrNotFound), true)
	written, err := client.Media.DownloadURL(ctx, item.SourceURL, io.Discard)
	expect.Equal(t, "the file is gone", []any{written, err != nil}, []any{int64(0), true})
}

func mediaNames(t *testing.T, client *wordpress.WordpressClient, _ *livewp.Site) {
	keep, content := mediaKeeper(t, client), mediaPNG(t, 4, 4)
	for given, stored := range map[string]string{
		`a;b "c" 100%.png`:   "ab-c-100.png",
		"東京 café.PNG":        "東京-cafe.png",
		`AC/DC\live.png`:     "AC-DC-live.png",
		"two\r\nlines.png":   "two-lines.png",
		"no extension":       "no-extension.png",
		"Screenshot at 9.41": "Screenshot-at-9.41.png",
	} {
		// Its size cannot be found out, so it goes in chunks.
		item := keep(client.Media.Upload(t.Context(), media.File{Name: given, Reader: io.MultiReader(bytes.NewReader(content))}, media.Input{}))
		expect.Equal(t, given, path.Base(item.MediaDetails.File), stored)
		var got bytes.Buffer
		expect.Must(client.Media.DownloadURL(t.Context(), item.SourceURL, &got))(t)
		expect.Equal(t, "content of "+given, got.Bytes(), content)
	}
}

func mediaFilters(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx, keep := t.Context(), mediaKeeper(t, client)
	post := expect.Must(client.Posts.Create(ctx, posts.Input{Title: new("Gallery")}))(t).ID
	t.Cleanup(func() { expect.NoError(t, client.Posts.Delete(context.Background(), post)) })
	picture := keep(client.Media.Upload(ctx, mediaFile("dot.png", mediaPNG(t, 4, 4)), media.Input{Post: &post})).ID
	notes := keep(client.Media.Upload(ctx, mediaFile("minutes.txt", []byte("Minutes")), media.Input{Title: new("Meeting")})).ID

	both := []int64{picture, notes}
	for name, tc := range map[string]struct {
		q    media.Query
		want []int64
	}{
		"type":                {media.Query{MediaType: []media.Type{media.TypeText}}, both[1:]},
		"MIME type":           {media.Query{MIMEType: []string{"image/png"}}, both[:1]},
		"two MIME types":      {media.Query{MIMEType: []string{"image/png", "image/gif"}}, both[:1]},
		"forbidden MIME type": {media.Query{MIMEType: []string{"image/svg+xml"}}, nil},
		"attached":            {media.Query{Parent: []int64{post}}, both[:1]},
		"unattached":          {media.Query{Parent: []int64{0}}, both[1:]},
		"file name":           {media.Query{Search: "minutes"}, both[1:]},
		"author":              {media.Query{Author: []int64{wp.Admin.ID}, Status: []rest.Status{rest.StatusInherit, rest.StatusPrivate}}, both},
		"later":               {media.Query{ModifiedAfter: time.Now().Add(time.Hour)}, nil},
	} {
		tc.q.Include = both
		var ids []int64
		for item, err := range client.Media.Scan(ctx, tc.q, rest.Fields("id")) {
			ids = append(ids, expect.Must(item, err)(t).ID)
		}
		expect.Equal(t, name, ids, tc.want)
	}
	expect.Equal(t, "many", expect.Must(client.Media.GetMany(ctx, []int64{notes, picture}))(t)[0].MediaType, media.TypeFile)
}

func mediaCrash(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	// PHP runs out of memory on the second size that any one request makes.
	wp.Plugin(t, `add_filter('image_make_intermediate_size', function ($file) {
		static $made = 0;
		if (++$made > 1) { unlink($file); ini_set('memory_limit', '256M'); str_repeat('x', 1 << 30); }
		return $file;
	});`)
	var last *rest.Response
	item := mediaKeeper(t, client)(client.Media.Upload(t.Context(), mediaFile("heavy.png", mediaPNG(t, 900, 600)),
		media.Input{AltText: new("Heavy")}, rest.Capture(&last)))
	expect.Equal(t, "finished by", path.Base(reply.NotesOf(last).Route), "post-process")
	expect.Equal(t, "item", []any{item.AltText, len(item.MissingImageSizes), item.MediaDetails.Sizes["medium_large"].Width}, []any{"Heavy", 0, 768})
	expect.Equal(t, "copies", expect.Must(client.Media.List(t.Context(), media.Query{Search: "heavy"}))(t).Total, 1)
}

func mediaTooLarge(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	// PHP's limit cannot be lowered for one test, so this marks the file as PHP would.
	wp.Plugin(t, `if (isset($_FILES['file'])) { $_FILES['file']['error'] = UPLOAD_ERR_INI_SIZE; }`)
	_, err := client.Media.Upload(t.Context(), mediaFile("long.txt", []byte("text")), media.Input{})
	expect.Equal(t, fmt.Sprint("too large, and maybe stored: ", err), []bool{errors.Is(err, rest.ErrTooLarge), errors.Is(err, rest.ErrOutcomeUnknown)}, []bool{true, false})
}

func mediaEdit(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx, keep := t.Context(), mediaKeeper(t, client)
	original := keep(client.Media.Upload(ctx, mediaFile("plain.png", mediaPNG(t, 40, 20)), media.Input{AltText: new("Plain")}))
	whiteAt := func(item *media.Item, x, y int) bool {
		var content bytes.Buffer
		expect.Must(client.Media.DownloadURL(ctx, item.SourceURL, &content))(t)
		red, _, _, _ := expect.Must(png.Decode(&content))(t).At(x, y).RGBA()
		return red > 0x8000
	}

	turned := keep(client.Media.Edit(ctx, original.ID, media.EditInput{
		Modifiers: []media.Modifier{media.Rotate(90), media.Crop(0, 0, 100, 25)}, Title: new("Turned"), AltText: new(`a\b`),
	}))
	details := turned.MediaDetails
	expect.Equal(t, "turned", []any{details.Width, details.Height, details.ParentImage.AttachmentID, turned.Title.Raw, turned.AltText, whiteAt(turned, 19, 0)},
		[]any{20, 10, original.ID, "Turned", `a\b`, true})

	half := keep(client.Media.Edit(ctx, original.ID, media.EditInput{Src: original.SourceURL, X: new(0.0), Y: new(0.0), Width: new(50.0), Height: new(100.0)}))
	expect.Equal(t, "cropped the older way", []any{half.MediaDetails.Width, half.AltText}, []any{20, "Plain"})
	if wp.AtLeast("6.9") {
		flipped := keep(client.Media.Edit(ctx, original.ID, media.EditInput{Modifiers: []media.Modifier{media.Flip(media.FlipArgs{Horizontal: true})}}))
		expect.Equal(t, "left and right are swapped", whiteAt(flipped, 39, 0), true)
	}
}

func mediaSideload(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx := t.Context()
	item := mediaKeeper(t, client)(client.Media.Upload(ctx, mediaFile("own.png", mediaPNG(t, 400, 200)), media.Input{GenerateSubSizes: new(false), ConvertFormat: new(false)}))
	sideload := func(name string, width int, sizes ...string) (*media.SubSize, error) {
		return client.Media.Sideload(ctx, item.ID, mediaFile(name, mediaPNG(t, width, width/2)), media.SideloadInput{ImageSize: sizes, ConvertFormat: new(false)})
	}
	shared, err := sideload("own-100x50.png", 100, "thumbnail", "medium")
	if !wp.AtLeast("7.1") {
		expect.Equal(t, "the route is missing", errors.Is(err, rest.ErrNoRoute), true)
		return
	}
	expect.NoError(t, err)
	expect.Equal(t, "sizes made by the site", len(item.MediaDetails.Sizes), 0)
	expect.Equal(t, "hints", []any{item.Filename, item.Filesize > 0, item.ImageQuality.Default > 0, item.EXIFOrientation}, []any{"own.png", true, true, 1})
	scaled := expect.Must(sideload("own-scaled.png", 200, "scaled"))(t)
	expect.Equal(t, "names", []media.SizeNames{shared.ImageSize, scaled.ImageSize}, []media.SizeNames{{"thumbnail", "medium"}, {"scaled"}})

	details := expect.Must(client.Media.Finalize(ctx, item.ID, []media.SubSize{*shared, *scaled}))(t).MediaDetails
	expect.Equal(t, "recorded", []any{details.Sizes["thumbnail"].File, details.Sizes["medium"].Width, details.Width, details.OriginalImage},
		[]any{"own-100x50.png", 100, 200, "own.png"})
}

func mediaFromURL(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	wp.Plugin(t, fmt.Sprintf(`add_filter('pre_http_request', function ($_, $args) {
		file_put_contents($args['filename'], hex2bin('%x'));
		return ['headers' => [], 'cookies' => [], 'body' => '', 'response' => ['code' => 200, 'message' => 'OK']];
	}, 10, 2);`, mediaPNG(t, 8, 6)))
	item, err := client.Media.UploadFromURL(t.Context(), wp.URL+"/remote.png", media.Input{Title: new("Remote"), AltText: new(`a\b`)})
	if !wp.AtLeast("7.1") {
		expect.Equal(t, fmt.Sprint(err), errors.Is(err, rest.ErrNoRoute) && strings.Contains(err.Error(), "7.1"), true)
		return
	}
	mediaKeeper(t, client)(item, err)
	expect.Equal(t, "item", []any{item.Filename, item.MediaDetails.Width, item.Title.Raw, item.AltText}, []any{"remote.png", 8, "Remote", `a\b`})
}
