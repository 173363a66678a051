// Package batch sends many writes in few requests, and imports items without duplicating them.
//
// [Service.Run] takes any number of operations, splits them at the site's limit and reports what
// became of each. A batch is not a transaction: nothing is ever rolled back.
//
// [Service.Import] creates the items that a site lacks. It can be cut off anywhere and run again.
//
// WordPress batches writes to posts, pages, custom types, terms, menus, menu items and widgets, and in
// recent versions to users. It refuses reads, media, comments, templates and settings.
package batch
