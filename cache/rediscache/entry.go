package rediscache

import (
	"encoding/binary"
	"hash/crc32"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/wordpress/wordpress/cache"
)

// entryFormat is an entry's first byte and part of its key. Format 1 is fixed for ever; after that byte come:
//
//	status, StoredAt's Unix seconds and nanoseconds, KeepFor in nanoseconds
//	generation
//	the number of header values, then a name and a value for each
//	body
//	the CRC-32 (IEEE) of all the above, in four bytes, big-endian
//
// Numbers are signed varints, and each text follows its length.
const entryFormat = 1

func encodeEntry(e *cache.Entry) []byte {
	b := append(make([]byte, 0, len(e.Body)+1024), entryFormat)
	for _, n := range []int64{int64(e.StatusCode), e.StoredAt.Unix(), int64(e.StoredAt.Nanosecond()), int64(e.KeepFor)} {
		b = binary.AppendVarint(b, n)
	}
	b = appendText(b, e.Generation)
	var count int64
	for _, values := range e.Header {
		count += int64(len(values))
	}
	b = binary.AppendVarint(b, count)
	for _, name := range slices.Sorted(maps.Keys(e.Header)) {
		for _, value := range e.Header[name] {
			b = appendText(appendText(b, name), value)
		}
	}
	b = appendText(b, e.Body)
	return binary.BigEndian.AppendUint32(b, crc32.ChecksumIEEE(b))
}

func appendText[T string | []byte](b []byte, text T) []byte {
	return append(binary.AppendVarint(b, int64(len(text))), text...)
}

// decodeEntry returns nil for another format or a damaged value. The entry's body is part of data.
func decodeEntry(data []byte) *cache.Entry {
	end := len(data) - crc32.Size
	if end < 1 || data[0] != entryFormat || binary.BigEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) {
		return nil
	}
	r := reader{rest: data[1:end]}
	e := &cache.Entry{
		StatusCode: int(r.number()),
		StoredAt:   time.Unix(r.number(), r.number()),
		KeepFor:    time.Duration(r.number()),
		Generation: string(r.text()),
		Header:     http.Header{},
	}
	for count := r.number(); count > 0 && !r.broken; count-- {
		name := string(r.text())
		e.Header[name] = append(e.Header[name], string(r.text()))
	}
	if e.Body = r.text(); r.broken || len(r.rest) > 0 {
		return nil
	}
	return e
}

type reader struct {
	rest   []byte
	broken bool
}

func (r *reader) number() int64 {
	n, size := binary.Varint(r.rest)
	if size <= 0 {
		r.broken = true
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *reader) text() []byte {
	size := r.number()
	if size < 0 || size > int64(len(r.rest)) {
		r.broken = true
		return nil
	}
	text := r.rest[:size:size]
	r.rest = r.rest[size:]
	return text
}
