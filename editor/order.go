package editor

// maxPerPage is the most that WordPress gives in one page.
const maxPerPage = 100

// OrderBy names what a list is sorted by. Each route takes only some of these, and names them when it refuses one.
type OrderBy string

// The sort keys of WordPress core.
const (
	OrderByID            OrderBy = "id"
	OrderByInclude       OrderBy = "include"       // the order of the query's Include
	OrderByIncludeSlugs  OrderBy = "include_slugs" // the order of the query's Slug
	OrderBySlug          OrderBy = "slug"
	OrderByTitle         OrderBy = "title"
	OrderByDate          OrderBy = "date"
	OrderByModified      OrderBy = "modified"
	OrderByAuthor        OrderBy = "author"
	OrderByParent        OrderBy = "parent"
	OrderByRelevance     OrderBy = "relevance"      // needs a search
	OrderByMenuOrder     OrderBy = "menu_order"     // menu items
	OrderByName          OrderBy = "name"           // menus
	OrderByDescription   OrderBy = "description"    // menus
	OrderByCount         OrderBy = "count"          // menus
	OrderByTermGroup     OrderBy = "term_group"     // menus
	OrderByFavoriteCount OrderBy = "favorite_count" // the pattern directory
)
