package mirror

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/wordpress/wordpress/internal/phpjson"
)

// stampFields are the fields of a stamp.
var stampFields = []string{"id", "modified_gmt", "status"}

// A stamp is what a feed needs to know of an item, whatever its type.
type stamp struct {
	ID       int64  `json:"id"`
	Modified string `json:"modified_gmt"`
	Status   string `json:"status"`
}

// modifiedAt returns a Unix time, which is negative for WordPress's zero date.
func (s stamp) modifiedAt() (unix int64, dated bool) {
	if s.Modified == "-0001-11-30T00:00:00" {
		return -1, true
	}
	at, err := time.Parse("2006-01-02T15:04:05", s.Modified)
	return at.Unix(), err == nil
}

func (s stamp) isScheduled() bool { return s.Status == "future" }

type item struct {
	stamp
	raw    json.RawMessage
	digest digest
}

func readItem(raw json.RawMessage) (item, error) {
	it := item{stamp: stamp{ID: -1}, raw: raw}
	// A status or date of another type is left empty, which is right.
	if _, err := phpjson.Unmarshal(raw, &it.stamp); err != nil || it.ID < 0 {
		return it, errors.New("wordpress: mirror: an item has no usable id")
	}
	sum := sha256.New()
	for name, value := range phpjson.Members(raw) {
		// Links change with the number of revisions and the caller's rights.
		if name != "_links" {
			_, _ = io.WriteString(sum, name+"\x00")
			sum.Write(value())
			sum.Write([]byte{0})
		}
	}
	it.digest = digest(sum.Sum(nil))
	return it, nil
}
