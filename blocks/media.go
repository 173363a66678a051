package blocks

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
)

// ImageInput describes an image. Only URL is required.
type ImageInput struct {
	ID      int64 // in the media library; with it, WordPress offers browsers the other sizes
	URL     string
	Alt     string
	Title   string
	Size    string // the size that URL shows, such as "large"
	Link    string // where a click leads
	Caption Inline
}

// MediaInput describes a video or a sound. Only URL is required.
type MediaInput struct {
	ID      int64 // in the media library
	URL     string
	Caption Inline
}

// FileInput describes a file to download. URL and Name are required.
type FileInput struct {
	ID     int64 // in the media library
	URL    string
	Name   string // the text of the link
	Button string // the text of a download button; empty for none
}

// Image builds an image.
func Image(in ImageInput) *Block {
	url, urlErr := requireURL(in.URL)
	link, linkErr := cleanURL(in.Link)
	if err := cmp.Or(urlErr, linkErr, wantClasses(valueOf(in.Size))); err != nil {
		return failed("image", err)
	}
	var idClass, destination string
	if in.ID != 0 {
		idClass = "wp-image-" + strconv.FormatInt(in.ID, 10)
	}
	img := Markup("<img" + exactAttr("src", url) + attr("alt", in.Alt) + optionalAttr("class", idClass) + optionalAttr("title", in.Title) + "/>")
	if link != "" {
		img, destination = wrap("a", exactAttr("href", link), img), "custom"
	}
	return Custom("image", members{{"id", in.ID}, {"sizeSlug", in.Size}, {"linkDestination", destination}},
		figure("wp-block-image"+prefixed(" size-", valueOf(in.Size)), img, in.Caption))
}

// Gallery builds a gallery from the results of [Image].
func Gallery(images ...*Block) *Block {
	return containerOf("image", "gallery", members{{"linkTo", "none"}},
		`<figure class="wp-block-gallery has-nested-images columns-default is-cropped">`, images, "</figure>")
}

// Video builds a player for a video file. For a page such as YouTube's, see [Embed].
func Video(in MediaInput) *Block { return player("video", in) }

// Audio builds a player for a sound file.
func Audio(in MediaInput) *Block { return player("audio", in) }

func player(name string, in MediaInput) *Block {
	url, err := requireURL(in.URL)
	return Custom(name, members{{"id", in.ID}},
		figure("wp-block-"+name, wrap(name, " controls"+exactAttr("src", url), Inline{err: err}), in.Caption))
}

// File builds a link to a file.
func File(in FileInput) *Block {
	url, err := requireURL(in.URL)
	if in.Name == "" {
		err = cmp.Or(err, errors.New("it has no name"))
	}
	attrs, href := members{{"id", in.ID}, {"href", url}}, exactAttr("href", url)
	if in.Button == "" {
		attrs = append(attrs, member{"showDownloadButton", false})
	}
	return Custom("file", attrs, wrap("div", ` class="wp-block-file"`, Join(
		wrap("a", href, Plain(in.Name)),
		optional("a", href+` class="wp-block-file__button wp-element-button" download`, Plain(in.Button)),
	)).orError(err))
}

// Embed builds a block that WordPress replaces with the video, post or other content at url.
func Embed(url string) *Block {
	url, err := requireURL(url)
	if err == nil && !loneURL.MatchString(url) {
		err = fmt.Errorf("%q does not begin with http:// or https://", url)
	}
	return Custom("embed", members{{"url", url}},
		figure("wp-block-embed", wrap("div", ` class="wp-block-embed__wrapper"`, Inline{embedded(url), err}), Inline{}))
}

// embedded puts a URL on a line of its own, where WordPress looks for it.
func embedded(url string) string { return "\n" + attrEscaper.Replace(url) + "\n" }

func figure(class string, content, caption Inline) Inline {
	return wrap("figure", attr("class", class), Join(content, optional("figcaption", ` class="wp-element-caption"`, caption)))
}

func requireURL(url string) (string, error) {
	url, err := cleanURL(url)
	if err == nil && url == "" {
		err = errors.New("the URL is empty")
	}
	return url, err
}
