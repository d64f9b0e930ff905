package main

import (
	"bufio"
	"html"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"
)

// fourScripts returns a file of about size bytes, with equal parts of Russian,
// Greek, Hindi and Chinese, and the file of which it holds so many copies.
func (b *bench) fourScripts(size int64) (path, unit string, copies int) {
	unit = b.file("four-scripts-once.txt", func(out *bufio.Writer) {
		var texts []string
		longest := 0
		for _, language := range []string{"ru", "el", "hi", "zh-cn"} {
			text := translatedText(b.debian("libreoffice-help-" + language))
			texts, longest = append(texts, text), max(longest, len(text))
		}
		for _, text := range texts {
			must(out.WriteString(strings.Repeat(text, (longest+len(text)/2)/len(text))))
		}
	})
	copies = int(size/must(os.Stat(unit)).Size()) + 1
	return b.file("four-scripts.txt", func(out *bufio.Writer) {
		text := must(os.ReadFile(unit))
		writeCopies(out, text, copies)
	}), unit, copies
}

// translatedText returns the lines of the HTML pages in a folder that are mostly
// not ASCII, without their tags.
func translatedText(folder string) string {
	tag := regexp.MustCompile(`<[^>]*>`)
	var text strings.Builder
	check(filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".html" {
			return err
		}
		for line := range strings.Lines(html.UnescapeString(tag.ReplaceAllString(string(must(os.ReadFile(path))), ""))) {
			line = strings.TrimSpace(line)
			if 2*len(line) > 3*utf8.RuneCountInString(line) {
				text.WriteString(line + "\n")
			}
		}
		return nil
	}))
	return text.String()
}
