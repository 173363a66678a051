package pipeline

import (
	"encoding/binary"
	"net/http"
	"reflect"
	"slices"

	"github.com/wordpress/wordpress/rest"
)

// MethodParam in the query of a prepared request means that it travels as a POST.
const MethodParam = "_method"

// IsOneShot reports whether the body of a prepared request can be sent only once.
func IsOneShot(req *rest.Request) bool {
	_, streamed := req.Body.(Streams)
	return streamed
}

// IsShareable reports whether one reply to req can serve other callers too.
// Credentials must be in its headers by now, or its identity would not show them.
func IsShareable(req *rest.Request) bool {
	return (req.Method == http.MethodGet || req.Method == "") &&
		req.Auth == nil && req.Body == nil && !req.NoCache && req.Output == nil && req.OnProgress == nil
}

// AppendIdentity appends all that decides the reply to a GET, credentials included, for hashing.
func AppendIdentity(b []byte, req *rest.Request) []byte {
	b = AppendText(AppendText(b, req.Route), req.URL)
	return AppendFlag(AppendFlag(appendSorted(appendSorted(b, req.Query), req.Header), req.NoFollow), req.Anonymous)
}

// AppendText appends text after its length, so that no two sequences of texts give the same bytes.
func AppendText(b []byte, text string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}

// AppendFlag appends one byte.
func AppendFlag(b []byte, flag bool) []byte {
	if flag {
		return append(b, 1)
	}
	return append(b, 0)
}

func appendSorted(b []byte, lists map[string][]string) []byte {
	names := make([]string, 0, 16)
	for name := range lists {
		names = append(names, name)
	}
	slices.Sort(names)
	b = binary.AppendUvarint(b, uint64(len(names)))
	for _, name := range names {
		b = binary.AppendUvarint(AppendText(b, name), uint64(len(lists[name])))
		for _, value := range lists[name] {
			b = AppendText(b, value)
		}
	}
	return b
}

// Identical is a == b, but false where that would panic.
func Identical(a, b any) bool { return (a == nil || reflect.ValueOf(a).Comparable()) && a == b }
