package phpjson_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/phpjson"
)

// withQuirks gives every post of a page PHP's spellings and a plugin's field.
func withQuirks(page []byte) []byte {
	return []byte(strings.NewReplacer(
		`"meta":{"footnotes":""}`, `"meta":[],"acf":false`,
		`"sticky":false`, `"sticky":"0"`,
	).Replace(string(page)))
}

func benchmarkList(b *testing.B, page []byte, want int) {
	b.SetBytes(int64(len(page)))
	b.ReportAllocs()
	for b.Loop() {
		body := bytes.Clone(page) // the client's one copy of a reply
		items, _, problems, err := phpjson.UnmarshalList[post](body, true)
		if err != nil || len(items) != want || problems != nil {
			b.Fatal(len(items), problems, err)
		}
	}
}

func BenchmarkPage(b *testing.B) {
	for _, name := range []string{"posts-100.json", "posts-100-embed.json"} {
		page := readPage(b, name)
		b.Run(name+"/encoding-json", func(b *testing.B) {
			b.SetBytes(int64(len(page)))
			b.ReportAllocs()
			for b.Loop() {
				body, _ := io.ReadAll(bytes.NewReader(page))
				var items []post
				if err := json.Unmarshal(body, &items); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(name+"/clean", func(b *testing.B) { benchmarkList(b, page, 100) })
		b.Run(name+"/quirks", func(b *testing.B) { benchmarkList(b, withQuirks(page), 100) })
	}
}

// Cost is linear if MB/s is about the same at both sizes.
func BenchmarkTenTimesAPage(b *testing.B) {
	page := bytes.TrimSpace(readPage(b, "posts-100.json"))
	items := string(page[1 : len(page)-1])
	for _, times := range []int{1, 10} {
		body := []byte("[" + items + strings.Repeat(","+items, times-1) + "]")
		b.Run(fmt.Sprintf("decode/x%d", times), func(b *testing.B) { benchmarkList(b, body, 100*times) })
		b.Run(fmt.Sprintf("find/x%d", times), func(b *testing.B) { benchmarkFind(b, htmlWarning+string(body)) })
	}
}

func BenchmarkAdversarialNoise(b *testing.B) {
	for _, unit := range []string{
		"{", "[", "[]", "[1,x\n", `{"a":x `, "[[[[[[[[[[[[[[[[x", "\"\n", "1\n", " ",
		"<a>", "<a></b>", `<a b="`, "x<!--", "x<script>", "<script></script ",
	} {
		for _, size := range []int{40_000, 400_000} {
			b.Run(fmt.Sprintf("%q/%d", unit, size), func(b *testing.B) {
				benchmarkFind(b, strings.Repeat(unit, size/len(unit))+"\n"+`{"id":7}`)
			})
		}
	}
}

func benchmarkFind(b *testing.B, text string) {
	body := []byte(text)
	b.SetBytes(int64(len(body)))
	for b.Loop() {
		_, _ = phpjson.Find(body)
	}
}

func BenchmarkFirstMember(b *testing.B) {
	object := readPage(b, "posts-100.json")[1:]
	b.ReportAllocs()
	for b.Loop() {
		for name := range phpjson.Members(object) {
			if name == "id" {
				break
			}
		}
	}
}
