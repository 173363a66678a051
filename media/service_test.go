package media_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/rest"
)

func TestDetailsAreReadInPHPsSpellings(t *testing.T) {
	library, _ := scripted(t, map[string]http.HandlerFunc{"/wp-json/wp/v2/media/7": answer(http.StatusOK, `{"id":7,"post":null,"source_url":"/a.png",
		"media_details":{"width":"8","sizes":[],"codec":"x","image_meta":{"aperture":"2.8","iso":"100","created_timestamp":"0","keywords":[]}}}`)})
	var resp *rest.Response
	item, err := library.Get(t.Context(), 7, rest.Capture(&resp))
	if err != nil {
		t.Fatal(err)
	}
	details := item.MediaDetails
	equal(t, []any{details.Width, details.ImageMeta.Aperture, details.ImageMeta.ISO, string(details.Extra["codec"]), item.SizeURL("thumbnail"), len(resp.Warnings)},
		[]any{8, 2.8, 100, `"x"`, "/a.png", 0})

	var restored media.Item
	if stored, err := json.Marshal(item); err != nil || json.Unmarshal(stored, &restored) != nil {
		t.Fatalf("the item does not survive encoding/json: %v", err)
	}
	equal(t, restored, *item)
}

func TestAnIgnoredMIMETypeFilterIsAppliedAnyway(t *testing.T) {
	library, _ := scripted(t, map[string]http.HandlerFunc{"/wp-json/wp/v2/media": func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("per_page") == "0" {
			answer(http.StatusBadRequest, `{"code":"rest_invalid_param","message":"Invalid parameter(s): per_page"}`)(w, r)
			return
		}
		equal(t, r.URL.Query().Get("_fields"), "id,mime_type")
		w.Header().Set("X-WP-Total", "3")
		answer(http.StatusOK, `[{"id":1,"mime_type":"image/png"},{"id":2,"mime_type":"image/svg+xml"},{"id":3,"mime_type":"video/mp4"}]`)(w, r)
	}})
	page, err := library.List(t.Context(), media.Query{MIMEType: []string{"Image/SVG+XML"}, MediaType: []media.Type{media.TypeVideo}}, rest.Fields("id"))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, page.Items, []media.Item{{ID: 2, MIMEType: "image/svg+xml"}, {ID: 3, MIMEType: "video/mp4"}})
	equal(t, page.Total, -1)
}
