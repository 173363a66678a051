package woocommerce

import (
	"net/url"
	"time"

	"github.com/wordpress/wordpress/rest"
)

// Review is a customer's opinion of a product.
type Review struct {
	ID               int64          `json:"id"`
	Created          rest.LocalTime `json:"date_created"`
	CreatedGMT       rest.Time      `json:"date_created_gmt"`
	ProductID        int64          `json:"product_id"`
	ProductName      string         `json:"product_name"`
	ProductPermalink string         `json:"product_permalink"`
	// Status is "approved", "hold", "spam" or "trash".
	Status        string `json:"status"`
	Reviewer      string `json:"reviewer"`
	ReviewerEmail string `json:"reviewer_email"`
	// Text is HTML.
	Text string `json:"review"`
	// Rating is from 1 to 5, or 0 for none.
	Rating int `json:"rating"`
	// Verified reports that the reviewer bought the product.
	Verified bool `json:"verified"`
	// AvatarURLs is keyed by width.
	AvatarURLs map[string]string `json:"reviewer_avatar_urls"`
	Extensions
}

// ReviewInput is the body of a create or an update. A new review needs all but Status and Rating.
type ReviewInput struct {
	ProductID int64 `json:"product_id,omitzero"`
	// Status is one of a review's, or "unspam" or "untrash". A new review is approved unless it says otherwise.
	Status        string         `json:"status,omitzero"`
	Reviewer      string         `json:"reviewer,omitzero"`
	ReviewerEmail string         `json:"reviewer_email,omitzero"`
	Text          string         `json:"review,omitzero"`
	Rating        int            `json:"rating,omitzero"`
	Extra         map[string]any `json:"-"`
}

func (in ReviewInput) shape(w *write) error {
	if in.Status == "unspam" || in.Status == "untrash" {
		w.unchecked("status")
	}
	return nil
}

// ReviewQuery selects and sorts reviews. The zero ReviewQuery lists the approved ones, newest first.
type ReviewQuery struct {
	Page    int        `url:"page,omitempty"`
	PerPage int        `url:"per_page,omitempty"`
	Offset  int        `url:"offset,omitempty"`
	Order   rest.Order `url:"order,omitempty"`
	// OrderBy is "date", "date_gmt", "id", "include" or "product".
	OrderBy string `url:"orderby,omitempty"`

	Search  string    `url:"search,omitempty"`
	Include []int64   `url:"include,omitempty,comma"`
	Exclude []int64   `url:"exclude,omitempty,comma"`
	After   time.Time `url:"after,omitempty"`
	Before  time.Time `url:"before,omitempty"`
	// Status is one of a review's, or "all" for those approved and on hold.
	Status          string  `url:"status,omitempty"`
	Product         []int64 `url:"product,omitempty,comma"`
	Reviewer        []int64 `url:"reviewer,omitempty,comma"`
	ReviewerExclude []int64 `url:"reviewer_exclude,omitempty,comma"`
	ReviewerEmail   string  `url:"reviewer_email,omitempty"`

	Extra url.Values `url:"-"`
}
