package mirror

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
)

// A stored checkpoint is "wpmirror.", a version, a dot, and unpadded base64url. Version 3 holds:
//
//	8 bytes each   digests of the site, the query and the user
//	8 bytes        the time of the latest full run
//	a uvarint      the length of the change log's cursor, which follows
//	for each item  a uvarint of its id less the one before (-1 for the first), 6 bytes of digest and 4 of outline
//	4 bytes        CRC-32 (IEEE) of all the above
//
// Version 2 has no cursor. Version 1 also has 10 bytes about modified dates in place of the time, and no outlines. Some of its items are preceded
// by a zero byte and a state of at most 2. Only its ids and digests are kept, so the next run compares every item.
//
// Numbers of fixed size are big-endian. Neither a version's layout nor what goes into a digest may change.
const (
	formatPrefix  = "wpmirror."
	formatVersion = 3
	bindingSize   = 3 * 8
)

// headerSizes are by version.
var headerSizes = map[int]int{1: bindingSize + 10, 2: bindingSize + 8, 3: bindingSize + 8}

// String returns the checkpoint as text for [ParseCheckpoint]. That of the zero checkpoint is empty.
func (c Checkpoint) String() string {
	if c.IsZero() {
		return ""
	}
	data := make([]byte, 0, headerSizes[formatVersion]+12*len(c.entries)+crc32.Size)
	data = append(append(append(data, c.binding.site[:]...), c.binding.query[:]...), c.binding.user[:]...)
	data = binary.BigEndian.AppendUint64(data, uint64(c.compared))
	data = append(binary.AppendUvarint(data, uint64(len(c.cursor))), c.cursor...)
	previous := int64(-1)
	for _, e := range c.entries {
		data = binary.AppendUvarint(data, uint64(e.id-previous))
		data = append(append(data, e.digest[:]...), e.outline[:]...)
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
	headerSize, known := headerSizes[version]
	if !known || err != nil || len(data) < headerSize+crc32.Size {
		return c, damaged
	}
	data, sum := data[:len(data)-crc32.Size], data[len(data)-crc32.Size:]
	if crc32.ChecksumIEEE(data) != binary.BigEndian.Uint32(sum) {
		return c, damaged
	}
	c.binding = binding{site: [8]byte(data), query: [8]byte(data[8:]), user: [8]byte(data[16:])}
	if version > 1 {
		c.compared = int64(binary.BigEndian.Uint64(data[bindingSize:]))
	}
	if data = data[headerSize:]; version > 2 {
		length, size := binary.Uvarint(data)
		if size <= 0 || length > uint64(len(data)-size) {
			return c, damaged
		}
		c.cursor, data = string(data[size:][:length]), data[size:][length:]
	}
	var whole bool
	if c.entries, whole = parseEntries(data, version); !whole || c.IsZero() {
		return c, damaged
	}
	return c, ""
}

func parseEntries(data []byte, version int) (entries []entry, whole bool) {
	const digestSize, lastState = len(digest{}), 2
	sumsSize := digestSize + len(outline{})
	if version == 1 {
		sumsSize = digestSize
	}
	entries = make([]entry, 0, len(data)/(1+sumsSize))
	for previous := int64(-1); len(data) > 0; {
		if version == 1 && len(data) > 2 && data[0] == 0 && data[1] <= lastState {
			data = data[2:]
		}
		step, size := binary.Uvarint(data)
		e := entry{id: previous + int64(step)}
		if size <= 0 || e.id <= previous || len(data) < size+sumsSize {
			return nil, false
		}
		sums := data[size : size+sumsSize]
		e.digest, data = digest(sums), data[size+sumsSize:]
		copy(e.outline[:], sums[digestSize:])
		entries, previous = append(entries, e), e.id
	}
	return entries, true
}
