package blocks_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/blocks"
	"github.com/wordpress/wordpress/internal/testing/gutenberg"
)

// readAll takes every key and every value out of v, numbers as numbers.
func readAll(v blocks.Value) int {
	n := 0
	for key, member := range v.All() {
		n += len(key) + readAll(member)
	}
	if n > 0 {
		return n
	}
	text := v.String()
	if text != "" && text[0] <= '9' {
		return int(v.Float())
	}
	return len(text)
}

// BenchmarkLiveParse parses Debian's themes and reads every attribute, and then has PHP parse them for a second.
func BenchmarkLiveParse(b *testing.B) {
	documents := gutenberg.ThemeDocuments(b)
	size := len(strings.Join(documents, ""))
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		for _, raw := range documents {
			doc, err := blocks.Parse(raw)
			if err != nil {
				b.Fatal(err)
			}
			for block := range doc.All() {
				readAll(block.Attrs())
			}
		}
	}
	ours := b.Elapsed().Seconds() / float64(b.N)
	theirs := gutenberg.PHP[float64](b, documents, `
		$start = hrtime(true);
		for ($rounds = 0; hrtime(true) - $start < 1e9; $rounds++) {
			foreach ($input as $document) {
				parse_blocks($document);
			}
		}
		return (hrtime(true) - $start) / 1e9 / $rounds;`)
	b.ReportMetric(float64(size)/theirs/1e6, "PHP-MB/s")
	b.ReportMetric(theirs/ours, "times-PHP")
}

// BenchmarkHostile shows linear time: each input keeps its MB/s when it grows tenfold.
func BenchmarkHostile(b *testing.B) {
	for _, c := range []struct{ name, opening, closing string }{
		{"deep", "<!-- wp:a -->x", "<!-- /wp:a -->"},
		{"unclosed", "<!-- wp:a -->x", ""},
		{"endless-attributes", `<!-- wp:a {"k":1 -->`, ""},
		{"half-delimiters", "<!--   wp:a   ", ""},
	} {
		for _, n := range []int{blocks.MaxDepth / 10, blocks.MaxDepth} {
			raw := strings.Repeat(c.opening, n) + strings.Repeat(c.closing, n)
			b.Run(fmt.Sprintf("%s/%d", c.name, n), func(b *testing.B) {
				b.SetBytes(int64(len(raw)))
				for b.Loop() {
					if parse(b, raw).String() != raw {
						b.Fatal("the content changed")
					}
				}
			})
		}
	}
}
