package comments

import (
	"net/url"
	"time"

	"github.com/wordpress/wordpress/rest"
)

// Query selects comments. The zero Query is the ten newest that are approved.
type Query struct {
	Context rest.Context `url:"context,omitempty"`
	Page    int          `url:"page,omitempty"`
	PerPage int          `url:"per_page,omitempty"` // 100 at most
	Offset  int          `url:"offset,omitempty"`
	Order   rest.Order   `url:"order,omitempty"`
	OrderBy OrderBy      `url:"orderby,omitempty"`

	Search  string  `url:"search,omitempty"`
	Include []int64 `url:"include,comma,omitempty"`
	Exclude []int64 `url:"exclude,comma,omitempty"`
	Post    []int64 `url:"post,comma,omitempty"`
	// Parent matches replies to these comments; 0 matches the top level.
	Parent        []int64 `url:"parent,comma,omitempty"`
	ParentExclude []int64 `url:"parent_exclude,comma,omitempty"`
	// After and Before leave out the second that they name.
	After  time.Time `url:"after,omitempty"`
	Before time.Time `url:"before,omitempty"`

	// These take the right to edit posts.
	Status        Status  `url:"status,omitempty"`
	Type          Type    `url:"type,omitempty"`
	Author        []int64 `url:"author,comma,omitempty"`
	AuthorExclude []int64 `url:"author_exclude,comma,omitempty"`
	AuthorEmail   string  `url:"author_email,omitempty"`

	// Extra holds the parameters that plugins add.
	Extra url.Values `url:"-"`
}

// OrderBy is what comments are sorted by.
type OrderBy string

// The sort keys.
const (
	OrderByDate    OrderBy = "date"
	OrderByDateGMT OrderBy = "date_gmt"
	OrderByID      OrderBy = "id"
	OrderByPost    OrderBy = "post"
	OrderByParent  OrderBy = "parent"
	OrderByType    OrderBy = "type"
	OrderByInclude OrderBy = "include" // the order of Query.Include
)
