// Package markdown converts between Markdown and the content of WordPress's block editor, and cuts content
// into sections for a search index. It works on strings, and needs no client.
//
// [ToBlocks] reads GitHub Flavored Markdown with footnotes and front matter. [FromBlocks] writes Markdown that
// ToBlocks turns back into the same content. All functions are safe for concurrent use.
package markdown
