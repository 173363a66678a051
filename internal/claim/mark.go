package claim

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/wordpress/wordpress/rest"
)

// MarkPrefix begins the slug of a claim.
// The mark is a stored format: later releases must find, and clear away, the claims of this one. Version 1:
//
//   - The slug is MarkPrefix and a hash of the key. WordPress lets drafts share it, and it never displaces the real one.
//   - The date is the site's time when the claim was made, less a number of whole days that tells its maker from others.
//   - WordPress gives a new post its date as its time of modification, so the two are equal until somebody saves it.
const MarkPrefix = "wpgo-claim-v1-"

const (
	day      = 24 * time.Hour
	mostDays = 10_000
	zoneless = "2006-01-02T15:04:05"
)

func markOf(slug string, parent int64, language string) string {
	if plain, err := url.PathUnescape(slug); err == nil {
		slug = plain
	}
	slug = strings.Join(strings.Fields(strings.ToLower(slug)), "-") // "Hello World" and "hello-world" name one post
	sum := sha256.Sum256(fmt.Appendf(nil, "%d/%s/%s", parent, language, slug))
	return MarkPrefix + hex.EncodeToString(sum[:10])
}

// A Row is a post as far as claims are concerned.
type Row struct {
	ID       int64       `json:"id"`
	Slug     string      `json:"slug"`
	Status   rest.Status `json:"status"`
	Date     string      `json:"date_gmt"`
	Modified string      `json:"modified_gmt"`
}

// RowFields are the members that a lookup of rows needs.
var RowFields = []string{"id", "slug", "status", "date_gmt", "modified_gmt"}

// ageAt returns how long before at the claim was made, give or take whole days.
func (r Row) ageAt(at time.Time) time.Duration {
	made, _ := time.Parse(zoneless, r.Date) // any age will do for a date that is not ours
	// Allow for clocks that disagree, and for the second in which dates are counted.
	const leeway = time.Minute
	return (at.Sub(made)+leeway)%day - leeway - time.Second
}

// savedAfter reports that the claim was saved again when it was more than grace old. A negative grace counts every save.
func (r Row) savedAfter(grace time.Duration) bool {
	if r.Modified == r.Date {
		return false
	}
	saved, _ := time.Parse(zoneless, r.Modified)
	age := r.ageAt(saved)
	return grace < 0 || age > grace || age < -grace
}
