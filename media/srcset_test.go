package media_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/media"
)

func TestSrcSetLeavesOutSizesFromBeforeAnEdit(t *testing.T) {
	item := media.Item{SourceURL: "/a b-e1700000000000.png", MediaDetails: media.Details{Width: 900, Height: 600, Sizes: map[string]media.Size{
		"medium": {Width: 300, Height: 200, SourceURL: "/a b-e1700000000000-300x200.png"},
		"old":    {Width: 600, Height: 400, SourceURL: "/a b-600x400.png"},
	}}}
	expect.Equal(t, "srcset", item.SrcSet("full"), "/a%20b-e1700000000000-300x200.png 300w, /a%20b-e1700000000000.png 900w")
	expect.Equal(t, "of a document", (&media.Item{SourceURL: "/a.pdf"}).SrcSet("large"), "")
}

func TestLiveOriginalAndSrcSetAreWordPressOwn(t *testing.T) {
	site := livewp.Main(t)
	client := liveclient.Admin(t, site)
	sources := func(srcset string) []string { return slices.Sorted(strings.SplitSeq(srcset, ", ")) }
	for name, size := range map[string]string{"großes bild.jpeg": "2601, 333", "moving.gif": "801, 499"} {
		id := expect.Must(strconv.ParseInt(site.PHP(t, fmt.Sprintf(`
			('image' . pathinfo(%[1]q, PATHINFO_EXTENSION))(imagecreatetruecolor(%[2]s), $file = wp_tempnam());
			echo media_handle_sideload(['name' => %[1]q, 'tmp_name' => $file]);`, name, size)), 10, 64))(t)
		t.Cleanup(func() { site.PHP(t, fmt.Sprintf("wp_delete_attachment(%d, true);", id)) })
		sizes := []string{"thumbnail", "medium", "large", "full"}
		want := strings.Split(site.PHP(t, fmt.Sprintf(`echo wp_get_original_image_url(%d);
			foreach (explode(',', %q) as $size) echo "\n", wp_get_attachment_image_srcset(%[1]d, $size);`, id, strings.Join(sizes, ","))), "\n")

		item := expect.Must(client.Media.Get(t.Context(), id))(t)
		expect.Equal(t, "original", item.OriginalURL(), want[0])
		for i, size := range sizes {
			expect.Equal(t, name+" "+size, sources(item.SrcSet(size)), sources(want[i+1]))
		}
	}
}
