package media_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

const (
	uploadPattern = "POST /wp-json/wp/v2/media"
	fatal         = `{"code":"internal_server_error","message":"Critical error.","data":{"status":500}}`
)

func note() media.File { return media.File{Name: "note.txt", Reader: strings.NewReader("A note.")} }

func TestUploadSendsItsFieldsInTheSameRequest(t *testing.T) {
	var fields url.Values
	library, _ := scripted(t, map[string]http.HandlerFunc{uploadPattern: func(w http.ResponseWriter, r *http.Request) {
		_ = r.FormValue("title")
		fields = r.PostForm
		answer(http.StatusCreated, `{"id":7}`)(w, r)
	}})
	_, err := library.Upload(t.Context(), note(), media.Input{
		Title: new(`a\b`), AltText: new(`a\b`), Caption: new(""), Post: new(int64(9007199254740993)), GenerateSubSizes: new(false),
		Meta: map[string]any{"tags": []string{"x", "y"}, "unset": nil}, Extra: map[string]any{"folder": 3},
	})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, fields, url.Values{
		"title": {`a\b`}, "alt_text": {`a\\b`}, "caption": {""}, "post": {"9007199254740993"}, "generate_sub_sizes": {"0"},
		"meta[tags][0]": {"x"}, "meta[tags][1]": {"y"}, "folder": {"3"},
	})
}

func TestUploadAddsAMissingExtensionAndLosesNothing(t *testing.T) {
	type received struct {
		Name, Content string
		Measured      bool
	}
	var got received
	library, _ := scripted(t, map[string]http.HandlerFunc{uploadPattern: func(w http.ResponseWriter, r *http.Request) {
		if part, header, err := r.FormFile("file"); err == nil {
			content, _ := io.ReadAll(part)
			got = received{header.Filename, string(content), r.ContentLength > 0}
		}
		answer(http.StatusCreated, `{"id":7}`)(w, r)
	}})
	pdf := "%PDF-1.7" + strings.Repeat(" ", 1000)
	for name, tc := range map[string]struct {
		file media.File
		want received
	}{
		"seeker":   {media.File{Name: "Fig. 2", Reader: strings.NewReader(pdf)}, received{"Fig. 2.pdf", pdf, true}},
		"buffer":   {media.File{Reader: bytes.NewBufferString(pdf)}, received{"file.pdf", pdf, true}},
		"stream":   {media.File{Name: "a/b", Reader: iotest.OneByteReader(strings.NewReader(pdf))}, received{"a-b.pdf", pdf, true}},
		"declared": {media.File{Name: "sums", ContentType: "text/csv; charset=utf-8", Reader: strings.NewReader("1,2")}, received{"sums.csv", "1,2", true}},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := library.Upload(t.Context(), tc.file, media.Input{}); err != nil {
				t.Fatal(err)
			}
			equal(t, got, tc.want)
		})
	}
}

func TestBadUploadsAreRefusedBeforeTheNetwork(t *testing.T) {
	library, site := simulated(t)
	ctx, failure := t.Context(), func(_ *media.Item, err error) error { return err }
	for cause, err := range map[string]error{
		"no Reader":          failure(library.Upload(ctx, media.File{Name: "a.txt"}, media.Input{})),
		"needs an extension": failure(library.Upload(ctx, media.File{Name: "blob", Reader: strings.NewReader("\x00\x01")}, media.Input{})),
		"is empty":           failure(library.Upload(ctx, media.File{Name: "blob", Reader: strings.NewReader("")}, media.Input{})),
		`"a[b]"`:             failure(library.Upload(ctx, note(), media.Input{Meta: map[string]int{"a[b]": 1}})),
		"is a folder":        failure(library.UploadFile(ctx, t.TempDir(), media.Input{})),
		"no address":         failure(library.UploadFromURL(ctx, " ", media.Input{})),
	} {
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error that says %s", err, cause)
		}
	}
	equal(t, errors.Is(failure(library.UploadFile(ctx, filepath.Join(t.TempDir(), "none.png"), media.Input{})), fs.ErrNotExist), true)
	equal(t, len(site.Requests()), 0)
}

func TestUploadIsNotRepeatedWhenItsReplyIsLost(t *testing.T) {
	library, site := simulated(t)
	site.Inject(wptest.Fault{Method: http.MethodPost, DropReply: true})
	_, err := library.Upload(t.Context(), note(), media.Input{})
	equal(t, errors.Is(err, rest.ErrOutcomeUnknown), true)
	equal(t, len(site.Posts("attachment")), 1)
}

func TestACrashedResizeIsResumed(t *testing.T) {
	for name, tc := range map[string]struct {
		crashes     int32
		thenStatus  int
		then        string
		wantResumes int32
		finished    bool
	}{
		"at last": {2, http.StatusOK, `{"id":7}`, 3, true},
		"never":   {99, http.StatusOK, `{"id":7}`, 5, false},
		"refused": {0, http.StatusForbidden, `{"code":"rest_cannot_edit","message":"No.","data":{"status":403}}`, 1, false},
	} {
		t.Run(name, func(t *testing.T) {
			var uploads, resumes atomic.Int32
			library, _ := scripted(t, map[string]http.HandlerFunc{
				uploadPattern: func(w http.ResponseWriter, r *http.Request) {
					uploads.Add(1)
					w.Header().Set("X-WP-Upload-Attachment-ID", "7")
					answer(http.StatusInternalServerError, fatal)(w, r)
				},
				uploadPattern + "/7/post-process": func(w http.ResponseWriter, r *http.Request) {
					if resumes.Add(1) <= tc.crashes {
						answer(http.StatusInternalServerError, fatal)(w, r)
					} else {
						answer(tc.thenStatus, tc.then)(w, r)
					}
				},
			})
			item, err := library.Upload(t.Context(), note(), media.Input{})
			equal(t, []int32{uploads.Load(), resumes.Load()}, []int32{1, tc.wantResumes})
			incomplete, unfinished := errors.AsType[*media.IncompleteError](err)
			if tc.finished && (err != nil || item.ID != 7) || !tc.finished && (!unfinished || incomplete.ID != 7) {
				t.Errorf("got %v, %v", item, err)
			}
		})
	}
}

func TestAFileOverTheSitesLimitIsTooLarge(t *testing.T) {
	for body, want := range map[string]bool{
		`{"code":"rest_upload_no_data","message":"No data.","data":{"status":400}}`:                                  true,
		`{"code":"rest_upload_file_too_big","message":"Too big.","data":{"status":400}}`:                             true,
		`{"code":"rest_upload_unknown_error","message":"Über upload_max_filesize in php.ini","data":{"status":500}}`: true,
		`{"code":"rest_upload_unknown_error","message":"Not this type.","data":{"status":500}}`:                      false,
	} {
		library, _ := scripted(t, map[string]http.HandlerFunc{uploadPattern: answer(http.StatusInternalServerError, body)})
		_, err := library.Upload(t.Context(), note(), media.Input{})
		if _, kept := errors.AsType[*rest.Error](err); !kept || errors.Is(err, rest.ErrTooLarge) != want {
			t.Errorf("%s: got %v", body, err)
		}
	}
}
