package markup_test

import (
	"bytes"
	"fmt"
	"io"
	"testing"

	"golang.org/x/net/html"

	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/input/markup"
)

// linkedPage makes every tenth word a link, as in an encyclopaedia.
func linkedPage(prose []byte) (page []byte) {
	for i, word := range bytes.Fields(prose[:min(len(prose), 1<<20)]) {
		text := html.EscapeString(string(word))
		if i%10 == 0 {
			text = fmt.Sprintf(`<a href="/wiki/%s" title="%[1]s">%[1]s</a>`, text)
		}
		page = fmt.Appendf(page, "%s ", text)
	}
	return page
}

// libraryText does the least that a reader built on the library would have to.
func libraryText(text, page []byte) []byte {
	tokens := html.NewTokenizer(bytes.NewReader(page))
	for {
		switch tokens.Next() {
		case html.ErrorToken:
			return text
		case html.TextToken:
			text = append(text, tokens.Text()...)
		default:
			text = append(text, ' ')
		}
	}
}

func BenchmarkMarkupBesideLibrary(b *testing.B) {
	pages := map[string][]byte{"manual": harness.GoFile(b, "doc/go_spec.html"), "links": linkedPage(harness.Prose(b))}
	for name, page := range pages {
		b.Run(name+"/ours", func(b *testing.B) {
			b.SetBytes(int64(len(page)))
			var reader markup.Reader
			for b.Loop() {
				reader.Reset(name, bytes.NewReader(page), false)
				if _, err := io.Copy(io.Discard, &reader); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(name+"/library", func(b *testing.B) {
			b.SetBytes(int64(len(page)))
			var text []byte
			for b.Loop() {
				text = libraryText(text[:0], page)
			}
		})
	}
}
