// Package sorted holds a large ordered set that is cheap to change.
package sorted

import (
	"iter"
	"slices"
)

const maxBlock = 512

// Set keeps distinct values in order. It stores them in blocks, so a change moves few of them.
type Set[T any] struct {
	// Compare orders the values and must tell any two apart.
	Compare func(a, b T) int
	blocks  [][]T
}

// find returns where v is or belongs. The set must not be empty.
func (s *Set[T]) find(v T) (block, at int, found bool) {
	block, _ = slices.BinarySearchFunc(s.blocks, v, func(b []T, v T) int { return s.Compare(b[len(b)-1], v) })
	if block == len(s.blocks) {
		return block - 1, len(s.blocks[block-1]), false
	}
	at, found = slices.BinarySearchFunc(s.blocks[block], v, s.Compare)
	return block, at, found
}

// Add inserts v, which must not be in the set.
func (s *Set[T]) Add(v T) {
	if len(s.blocks) == 0 {
		s.blocks = [][]T{{v}}
		return
	}
	i, at, _ := s.find(v)
	block := slices.Insert(s.blocks[i], at, v)
	s.blocks[i] = block
	if len(block) > maxBlock {
		s.blocks[i] = block[:maxBlock/2]
		s.blocks = slices.Insert(s.blocks, i+1, slices.Clone(block[maxBlock/2:]))
	}
}

// Remove takes v out, if it is there.
func (s *Set[T]) Remove(v T) {
	if len(s.blocks) == 0 {
		return
	}
	i, at, found := s.find(v)
	if !found {
		return
	}
	if s.blocks[i] = slices.Delete(s.blocks[i], at, at+1); len(s.blocks[i]) == 0 {
		s.blocks = slices.Delete(s.blocks, i, i+1)
	}
}

// Values walks the set in either direction, leaving out the first skip values.
func (s *Set[T]) Values(descending bool, skip int) iter.Seq[T] {
	blocks, values := slices.All[[][]T], slices.All[[]T]
	if descending {
		blocks, values = slices.Backward[[][]T], slices.Backward[[]T]
	}
	return func(yield func(T) bool) {
		skip := skip
		for _, block := range blocks(s.blocks) {
			if skip >= len(block) {
				skip -= len(block)
				continue
			}
			for _, v := range values(block) {
				if skip > 0 {
					skip--
				} else if !yield(v) {
					return
				}
			}
		}
	}
}
