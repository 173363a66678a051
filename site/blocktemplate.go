package site

import (
	"encoding/json"
	"errors"

	"github.com/wordpress/wordpress/internal/phpjson"
)

// BlockTemplate is a list of blocks. Its JSON is WordPress's: a list of [name, attributes, inner blocks].
type BlockTemplate []TemplateBlock

// TemplateBlock is one block of a [BlockTemplate].
type TemplateBlock struct {
	// Name is a block type, such as "core/paragraph".
	Name        string
	Attributes  map[string]any
	InnerBlocks BlockTemplate
}

// MarshalJSON writes each block as a list.
func (t BlockTemplate) MarshalJSON() ([]byte, error) { return json.Marshal(t.tuples()) }

func (t BlockTemplate) tuples() []any {
	tuples := make([]any, len(t))
	for i, block := range t {
		attributes := block.Attributes
		if attributes == nil {
			attributes = map[string]any{}
		}
		tuples[i] = []any{block.Name, attributes, block.InnerBlocks.tuples()}
	}
	return tuples
}

// UnmarshalJSON reads blocks whose attributes and inner blocks may be left out.
func (t *BlockTemplate) UnmarshalJSON(data []byte) error {
	var tuples []any
	if _, err := phpjson.Unmarshal(data, &tuples); err != nil {
		return err
	}
	blocks, err := blocksOf(tuples)
	if err == nil {
		*t = blocks
	}
	return err
}

func blocksOf(tuples []any) (blocks BlockTemplate, err error) {
	for _, tuple := range tuples {
		var parts [3]any
		given, _ := tuple.([]any)
		copy(parts[:], given)
		var block TemplateBlock
		if block.Name, _ = parts[0].(string); block.Name == "" {
			return nil, errors.New("wordpress: a block of the template has no name")
		}
		if attributes, _ := parts[1].(map[string]any); len(attributes) > 0 {
			block.Attributes = attributes
		}
		inner, _ := parts[2].([]any)
		if block.InnerBlocks, err = blocksOf(inner); err != nil {
			return nil, err
		}
		blocks = append(blocks, block)
	}
	return blocks, nil
}

// TemplateLock says how the editor restricts changes to a template's blocks. Empty allows any change.
type TemplateLock string

// The template locks.
const (
	LockAll         TemplateLock = "all"         // no adding, removing or moving
	LockInsert      TemplateLock = "insert"      // no adding or removing
	LockContentOnly TemplateLock = "contentOnly" // only text and media can change
)

// UnmarshalJSON reads false as no lock, and true, which plugins use, as [LockAll].
func (l *TemplateLock) UnmarshalJSON(data []byte) error {
	name, locked, err := decodeOrFlag[string](data)
	if *l = TemplateLock(name); locked {
		*l = LockAll
	}
	return err
}
