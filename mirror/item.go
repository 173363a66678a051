package mirror

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/reply"
)

// A stamp is what a feed needs to know of an item, whatever its type.
type stamp struct {
	ID           int64  `json:"id"`
	Modified     string `json:"modified_gmt"`
	ShopModified string `json:"date_modified_gmt"`
	Status       string `json:"status"`
	MIMEType     string `json:"mime_type"`
}

// isShop reports a route of WooCommerce, which has its own names for fields.
func isShop(route string) bool { return reply.IsShopRoute(route) }

// stampFields are the fields of a stamp.
func stampFields(route string) []string {
	if isShop(route) {
		return []string{"id", "date_modified_gmt", "status"}
	}
	return []string{"id", "modified_gmt", "status"}
}

// modifiedAt returns a Unix time, which is negative for WordPress's zero date.
func (s stamp) modifiedAt() (unix int64, dated bool) {
	if s.Modified == "-0001-11-30T00:00:00" {
		return -1, true
	}
	at, err := time.Parse("2006-01-02T15:04:05", s.Modified)
	return at.Unix(), err == nil
}

type item struct {
	stamp
	raw json.RawMessage
}

func readItem(route string, raw json.RawMessage) (item, error) {
	it := item{stamp: stamp{ID: -1}, raw: raw}
	// A status or date of another type is left empty, which is right.
	if _, err := phpjson.Unmarshal(raw, &it.stamp); err != nil || it.ID < 0 {
		return it, errors.New("wordpress: mirror: an item has no usable id")
	}
	if isShop(route) {
		it.Modified = it.ShopModified
	}
	return it, nil
}

// digest leaves out what changes by itself: links, with the number of revisions
// and the caller's rights, and a product's related ones, which are drawn by lot.
func (it item) digest(route string) digest {
	return digest(it.sum(func(name string) bool { return name != "_links" && (name != "related_ids" || !isShop(route)) }))
}

func (it item) sum(covers func(member string) bool) []byte {
	sum := sha256.New()
	for name, value := range phpjson.Members(it.raw) {
		if covers(name) {
			_, _ = io.WriteString(sum, name+"\x00")
			sum.Write(value())
			sum.Write([]byte{0})
		}
	}
	return sum.Sum(nil)
}

// sorted returns the item with its members in the order of their names.
func (it item) sorted() item {
	members := map[string]json.RawMessage{}
	for name, value := range phpjson.Members(it.raw) {
		members[name] = value()
	}
	it.raw, _ = json.Marshal(members) // they have been read as JSON
	return it
}
