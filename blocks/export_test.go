package blocks

// InnerContent returns the pieces of b's own HTML around its inner blocks.
func (b *Block) InnerContent() []string {
	var pieces []string
	for c := b.first; c != nil; c = c.next {
		pieces = append(pieces, c.lead)
	}
	return append(pieces, b.tail)
}
