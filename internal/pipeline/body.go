package pipeline

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/textproto"
	"net/url"

	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/rest"
)

const (
	typeJSON   = "application/json"
	typeBinary = "application/octet-stream"
	// UnknownSize is the Size of a prepared Stream that goes in chunks.
	UnknownSize = -1
)

// encodeBody leaves req.Body as nil, Bytes or Stream, and sets the Content-Type header.
func encodeBody(req *rest.Request) (err error) {
	contentType := req.Header.Get("Content-Type")
	switch body := byValue(req.Body).(type) {
	case nil:
		req.Body = nil
		return nil
	case rest.Bytes:
		req.Body, contentType = body, cmp.Or(body.ContentType, contentType, typeBinary)
	case []byte:
		req.Body, contentType = rest.Bytes{Data: body}, cmp.Or(contentType, typeJSON)
	case rest.Form:
		if n := phpform.Count(url.Values(body)); n > phpform.MaxVariables {
			return tooManyVariables(n)
		}
		req.Body, contentType = rest.Bytes{Data: phpform.Append(nil, url.Values(body))}, "application/x-www-form-urlencoded"
	case rest.Stream:
		contentType = cmp.Or(body.ContentType, contentType, typeBinary)
		req.Body, err = measured(body)
	case io.Reader:
		contentType = cmp.Or(contentType, typeJSON)
		req.Body, err = measured(rest.Stream{Reader: body})
	case rest.Multipart:
		var stream rest.Stream
		stream, err = multipartStream(body)
		req.Body, contentType = stream, stream.ContentType
	default:
		var data []byte
		data, err = phpjson.Marshal(body)
		req.Body, contentType = rest.Bytes{Data: data}, cmp.Or(contentType, typeJSON)
	}
	if err != nil {
		return fmt.Errorf("cannot encode the body: %w", err)
	}
	req.Header.Set("Content-Type", contentType)
	return CheckHeader("Content-Type", contentType)
}

// byValue keeps a pointer to a body type from being sent as JSON.
func byValue(body any) any {
	switch pointer := body.(type) {
	case *rest.Bytes:
		return deref(pointer)
	case *rest.Form:
		return deref(pointer)
	case *rest.Stream:
		return deref(pointer)
	case *rest.Multipart:
		return deref(pointer)
	}
	return body
}

func deref[T any](pointer *T) any {
	if pointer == nil {
		return nil
	}
	return *pointer
}

// measured finds a stream's size where it can, because some PHP hosts lose a chunked body.
func measured(stream rest.Stream) (rest.Stream, error) {
	if stream.Reader == nil {
		return stream, errors.New("a stream has no Reader")
	}
	if stream.Size > 0 {
		return stream, nil
	}
	stream.Size = UnknownSize
	switch reader := stream.Reader.(type) {
	case interface{ Len() int }:
		stream.Size = int64(reader.Len())
	case io.Seeker:
		start, err := reader.Seek(0, io.SeekCurrent)
		if err != nil {
			return stream, nil // a pipe or a terminal
		}
		end, err := reader.Seek(0, io.SeekEnd)
		if err != nil {
			return stream, nil
		}
		stream.Size = max(end-start, 0)
		_, err = reader.Seek(start, io.SeekStart)
		return stream, err
	}
	return stream, nil
}

// multipartStream splices the files between their headers, so that the length is known and nothing is held.
func multipartStream(body rest.Multipart) (rest.Stream, error) {
	if n := phpform.Count(body.Fields); n > phpform.MaxVariables {
		return rest.Stream{}, tooManyVariables(n)
	}
	var (
		framing bytes.Buffer // writes to it cannot fail
		form    = multipart.NewWriter(&framing)
		pieces  []io.Reader
		size    int64
		chunked bool
	)
	flush := func() {
		size += int64(framing.Len())
		pieces = append(pieces, bytes.NewReader(bytes.Clone(framing.Bytes())))
		framing.Reset()
	}
	for name, value := range phpform.Pairs(body.Fields) {
		_ = form.WriteField(name, value)
	}
	for _, file := range body.Files {
		content, err := measured(file.Stream)
		if err == nil {
			err = CheckHeader("Content-Type", file.ContentType)
		}
		if err != nil {
			return rest.Stream{}, err
		}
		_, _ = form.CreatePart(textproto.MIMEHeader{
			"Content-Disposition": {multipart.FileContentDisposition(file.Field, file.Name)},
			"Content-Type":        {cmp.Or(file.ContentType, typeBinary)},
		})
		flush()
		pieces, size, chunked = append(pieces, content.Reader), size+content.Size, chunked || content.Size == UnknownSize
	}
	_ = form.Close()
	flush()
	if chunked {
		size = UnknownSize
	}
	return rest.Stream{ContentType: form.FormDataContentType(), Reader: io.MultiReader(pieces...), Size: size}, nil
}
