package rest

// Context selects which fields a reply holds.
type Context string

// The contexts of WordPress core.
const (
	ContextView  Context = "view"
	ContextEmbed Context = "embed"
	ContextEdit  Context = "edit"
)

// Order is the direction of a sort.
type Order string

// The sort directions.
const (
	OrderAsc  Order = "asc"
	OrderDesc Order = "desc"
)

// Status is the status of anything that WordPress stores as a post. Plugins add their own.
type Status string

// The statuses of WordPress core.
const (
	StatusPublish   Status = "publish"
	StatusFuture    Status = "future"
	StatusDraft     Status = "draft"
	StatusPending   Status = "pending"
	StatusPrivate   Status = "private"
	StatusTrash     Status = "trash"
	StatusAutoDraft Status = "auto-draft"
	StatusInherit   Status = "inherit" // attachments and revisions
	StatusAny       Status = "any"     // in queries only; it leaves out the trash
)

// Discussion says whether comments or pings are accepted.
type Discussion string

// The discussion settings.
const (
	DiscussionOpen   Discussion = "open"
	DiscussionClosed Discussion = "closed"
)
