package mirror

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
)

// A stored checkpoint is "wpmirror.", a version, a dot, and unpadded base64url. Version 1 holds:
//
//	8 bytes each   digests of the site, the query and the user
//	8 bytes        the watermark
//	2 bytes        the zone
//	for each item  a uvarint of its id less the one before, then 6 bytes of digest
//	               (an item that is not settled is preceded by a zero byte and its state)
//	4 bytes        CRC-32 (IEEE) of all the above
//
// Numbers of fixed size are big-endian. Neither this nor what goes into a digest may ever change.
const (
	formatPrefix  = "wpmirror."
	formatVersion = 1
	headerSize    = 3*8 + 8 + 2
)

// String returns the checkpoint as text for [ParseCheckpoint]. That of the zero checkpoint is empty.
func (c Checkpoint) String() string {
	if c.IsZero() {
		return ""
	}
	data := make([]byte, 0, headerSize+8*len(c.entries)+crc32.Size)
	data = append(append(append(data, c.binding.site[:]...), c.binding.query[:]...), c.binding.user[:]...)
	data = binary.BigEndian.AppendUint64(data, uint64(c.watermark))
	data = binary.BigEndian.AppendUint16(data, uint16(c.zone))
	previous := int64(-1)
	for _, e := range c.entries {
		if e.state != settled {
			data = append(data, 0, byte(e.state))
		}
		data = append(binary.AppendUvarint(data, uint64(e.id-previous)), e.digest[:]...)
		previous = e.id
	}
	data = binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
	return formatPrefix + strconv.Itoa(formatVersion) + "." + base64.RawURLEncoding.EncodeToString(data)
}

// MarshalText returns [Checkpoint.String].
func (c Checkpoint) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText is [ParseCheckpoint]. After an error c is as it was.
func (c *Checkpoint) UnmarshalText(text []byte) error {
	parsed, err := ParseCheckpoint(string(text))
	if err == nil {
		*c = parsed
	}
	return err
}

// ParseCheckpoint reads a stored checkpoint. It ignores white space, a byte order mark and
// enclosing double quotes. Empty text is the zero checkpoint. The error matches [ErrBadCheckpoint].
func ParseCheckpoint(text string) (Checkpoint, error) {
	c, fault := parse(text)
	if fault != "" {
		return Checkpoint{}, fmt.Errorf("wordpress: mirror: %w: %s", ErrBadCheckpoint, fault)
	}
	return c, nil
}

func parse(text string) (c Checkpoint, fault string) {
	text = strings.Join(strings.Fields(strings.TrimPrefix(text, "\ufeff")), "")
	if len(text) >= 2 && text[0] == '"' && text[len(text)-1] == '"' {
		text = text[1 : len(text)-1]
	}
	if text == "" {
		return c, ""
	}
	versioned, ours := strings.CutPrefix(text, formatPrefix)
	if !ours {
		return c, fmt.Sprintf("it does not begin with %q", formatPrefix)
	}
	versionText, encoded, _ := strings.Cut(versioned, ".")
	version, err := strconv.Atoi(versionText)
	if err == nil && version > formatVersion {
		return c, fmt.Sprintf("it has format %d, and this release reads up to %d; upgrade", version, formatVersion)
	}
	const damaged = "it is damaged or cut short"
	data, err := base64.RawURLEncoding.Strict().DecodeString(encoded)
	if version != formatVersion || err != nil || len(data) < headerSize+crc32.Size {
		return c, damaged
	}
	data, sum := data[:len(data)-crc32.Size], data[len(data)-crc32.Size:]
	if crc32.ChecksumIEEE(data) != binary.BigEndian.Uint32(sum) {
		return c, damaged
	}
	c.binding = binding{site: [8]byte(data), query: [8]byte(data[8:]), user: [8]byte(data[16:])}
	c.watermark = int64(binary.BigEndian.Uint64(data[24:]))
	c.zone = zone(binary.BigEndian.Uint16(data[32:]))
	var whole bool
	if c.entries, whole = parseEntries(data[headerSize:]); !whole || c.IsZero() {
		return c, damaged
	}
	return c, ""
}

func parseEntries(data []byte) (entries []entry, whole bool) {
	const digestSize = len(digest{})
	entries = make([]entry, 0, len(data)/(1+digestSize))
	for previous := int64(-1); len(data) > 0; {
		var e entry
		if len(data) > 2 && data[0] == 0 {
			e.state, data = state(data[1]), data[2:]
		}
		step, size := binary.Uvarint(data)
		if e.id = previous + int64(step); size <= 0 || e.id <= previous || e.state > doubtful || len(data) < size+digestSize {
			return nil, false
		}
		e.digest, data = digest(data[size:]), data[size+digestSize:]
		entries, previous = append(entries, e), e.id
	}
	return entries, true
}
