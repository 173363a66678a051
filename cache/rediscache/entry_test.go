package rediscache

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"net/http"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/wordpress/wordpress/cache"
)

// savedEntry must never be regenerated: running fleets hold values like it.
func savedEntry(t *testing.T) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/entry-v1.bin")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestSavedEntryOpensAndIsWrittenAlike(t *testing.T) {
	want := &cache.Entry{
		StatusCode: http.StatusOK,
		Header:     http.Header{"Content-Type": {"application/json"}, "Link": {"<a>", "<b>"}, "X-Latin": {"caf\xe9"}},
		Body:       []byte(`{"id":7,"title":"Café"}`),
		StoredAt:   time.Unix(1798000000, 123456789),
		KeepFor:    time.Minute,
		Generation: "[a.b c.d]",
	}
	if diff := cmp.Diff(want, decodeEntry(savedEntry(t))); diff != "" {
		t.Error(diff)
	}
	if got := encodeEntry(want); !bytes.Equal(got, savedEntry(t)) {
		t.Errorf("format 1 has changed: %q", got)
	}
}

func TestDamagedOrUnknownValueIsAMiss(t *testing.T) {
	saved := savedEntry(t)
	content := saved[:len(saved)-crc32.Size]
	sealed := func(parts ...[]byte) []byte {
		b := slices.Concat(parts...)
		return binary.BigEndian.AppendUint32(b, crc32.ChecksumIEEE(b))
	}
	values := [][]byte{
		sealed([]byte{2}, content[1:]),
		sealed(content, []byte("more")),
		sealed([]byte{1, 0, 0, 0, 0, 0}, binary.AppendVarint(nil, 1<<62)), // endless headers
		sealed([]byte{1, 0, 0, 0, 0}, binary.AppendVarint(nil, -1)),
	}
	for i := range saved {
		flipped := bytes.Clone(saved)
		flipped[i] ^= 0x10
		values = append(values, flipped, saved[:i])
	}
	for i := range content {
		values = append(values, sealed(content[:i]))
	}
	for _, value := range values {
		if entry := decodeEntry(value); entry != nil {
			t.Errorf("%q was read as %+v", value, entry)
		}
	}
}
