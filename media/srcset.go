package media

import (
	"maps"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// OriginalURL returns the address of the file as it was uploaded. SourceURL is a copy if WordPress scaled or turned the image.
func (i *Item) OriginalURL() string {
	if i.MediaDetails.OriginalImage == "" {
		return i.SourceURL
	}
	file, _, _ := strings.Cut(i.SourceURL, "?") // an image CDN's parameters would resize it again
	return file[:strings.LastIndexByte(file, '/')+1] + url.PathEscape(i.MediaDetails.OriginalImage)
}

// widestSource is WordPress's own limit for the copies in a srcset.
const widestSource = 2048

// editMark is in the file names of an image that was changed in wp-admin. Sizes without it still show the old picture.
var editMark = regexp.MustCompile(`-e[0-9]{13}`)

// SrcSet returns the srcset attribute for an img that shows [Item.SizeURL] of that name: the copies of the same shape, by width.
// It is empty if there is no other copy, and for a whole GIF, whose copies do not move.
func (i *Item) SrcSet(name string) string {
	whole := Size{Width: i.MediaDetails.Width, Height: i.MediaDetails.Height, SourceURL: i.SourceURL}
	shown, isGIF := i.MediaDetails.Sizes[name], i.MIMEType == "image/gif"
	if shown.SourceURL == "" {
		shown = whole
	}
	if isGIF && shown.SourceURL == whole.SourceURL {
		return ""
	}
	byWidth, mark := map[int]string{}, editMark.FindString(shown.SourceURL)
	consider := func(size Size) {
		if size.SourceURL != "" && size.Width <= widestSource && sameShape(shown, size) && strings.Contains(size.SourceURL, mark) &&
			(!isGIF || size.SourceURL != whole.SourceURL) {
			byWidth[size.Width] = size.SourceURL
		}
	}
	for _, name := range slices.Sorted(maps.Keys(i.MediaDetails.Sizes)) {
		consider(i.MediaDetails.Sizes[name])
	}
	consider(whole)
	if byWidth[shown.Width] = shown.SourceURL; len(byWidth) < 2 {
		return ""
	}
	var sources []string
	for _, width := range slices.Sorted(maps.Keys(byWidth)) {
		sources = append(sources, strings.Join(strings.Fields(byWidth[width]), "%20")+" "+strconv.Itoa(width)+"w")
	}
	return strings.Join(sources, ", ")
}

// sameShape allows for one pixel of rounding in the smaller.
func sameShape(a, b Size) bool {
	if a.Width < b.Width {
		a, b = b, a
	}
	return b.Width > 0 && math.Abs(math.Round(float64(a.Height)*float64(b.Width)/float64(a.Width))-float64(b.Height)) <= 1
}
