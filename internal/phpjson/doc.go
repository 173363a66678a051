// Package phpjson reads JSON as PHP sites really send it, and writes request
// bodies for them.
//
// [Find] separates a reply's payload from the warnings and markup printed
// around it. [Unmarshal] and [UnmarshalList] decode like encoding/json, except
// that they accept PHP's spellings and that a value they cannot read costs only
// that value. [Marshal] encodes like encoding/json and merges Extra fields.
//
// The JSON library locates faults of syntax and repairs invalid Unicode. Reading
// and assigning values are done here, because the library stops at the first
// mismatch and its per-value hook would slow down clean replies.
package phpjson

import "errors"

// MaxDepth is how deeply lists and objects may nest, as in encoding/json.
const MaxDepth = 10000

// Why a body has no payload.
var (
	ErrEmpty     = errors.New("the body is empty")
	ErrHTML      = errors.New("the body is HTML, not JSON")
	ErrTruncated = errors.New("the JSON is cut short")
	ErrNotJSON   = errors.New("the body is not JSON")
	ErrTooDeep   = errors.New("the JSON nests more than 10000 levels deep")
)

// Why a payload was not decoded.
var (
	ErrSyntax = errors.New("malformed JSON")
	ErrShape  = errors.New("JSON of an unexpected shape")
)
