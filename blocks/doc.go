// Package blocks parses, edits and builds the content of WordPress's block editor, Gutenberg.
// It works on strings, and needs no client.
//
// [Parse] reads a post's raw content into a [Document], which gives back every byte that was not edited.
// [Document.Find] finds blocks, and [Block.Attr] and [Block.SetAttr] read and change them.
//
// Builders such as [Paragraph] and [Image] write blocks as the editor does. A string that you give them is
// text, never HTML or a shortcode. They return no error, so that calls can nest: a mistake is reported by
// [Serialize], or by the edit that puts the block into a document.
//
// Any number of goroutines may read a document or a block. An edit needs it for itself.
//
// https://developer.wordpress.org/block-editor/getting-started/fundamentals/markup-representation-block/
package blocks
