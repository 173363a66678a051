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
)

// Streams is a prepared body that is read as it is sent, one part after another.
type Streams []rest.Stream

var errNoReader = errors.New("a stream has no Reader")

// encodeBody leaves req.Body as nil, Bytes or Streams, and sets the Content-Type header.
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
		if req.Body = (Streams{body}); body.Reader == nil {
			err = errNoReader
		}
	case io.Reader:
		req.Body, contentType = Streams{{Reader: body}}, cmp.Or(contentType, typeJSON)
	case rest.Multipart:
		req.Body, contentType, err = multipartStreams(body)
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

// multipartStreams splices the files between their headers, so that none has to be held.
func multipartStreams(body rest.Multipart) (parts Streams, contentType string, err error) {
	if n := phpform.Count(body.Fields); n > phpform.MaxVariables {
		return nil, "", tooManyVariables(n)
	}
	var framing bytes.Buffer // writes to it cannot fail
	form := multipart.NewWriter(&framing)
	flush := func() rest.Stream {
		defer framing.Reset()
		return rest.Stream{Reader: bytes.NewReader(bytes.Clone(framing.Bytes()))}
	}
	for name, value := range phpform.Pairs(body.Fields) {
		_ = form.WriteField(name, value)
	}
	for _, file := range body.Files {
		if file.Reader == nil {
			return nil, "", errNoReader
		}
		if err := CheckHeader("Content-Type", file.ContentType); err != nil {
			return nil, "", err
		}
		_, _ = form.CreatePart(textproto.MIMEHeader{
			"Content-Disposition": {multipart.FileContentDisposition(file.Field, file.Name)},
			"Content-Type":        {cmp.Or(file.ContentType, typeBinary)},
		})
		parts = append(parts, flush(), file.Stream)
	}
	_ = form.Close()
	return append(parts, flush()), form.FormDataContentType(), nil
}
