package main

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"unicode/utf16"
)

// inputsSuite counts a text that is stored awkwardly against the same text in a plain file.
func inputsSuite(b *bench) {
	const copies = 25
	ours, theirs := b.path("inputs-format.tsv"), b.path("inputs-plain.tsv")
	against := func(row string, input, plain func() string) {
		if b.wants(row) {
			peer := b.worker(cores, "count", "-o", theirs, plain())
			peer.name = "the same text, plain"
			b.compare(row, b.worker(cores, "count", "-o", ours, input()), peer, func() { sameBytes(ours, theirs) })
		}
	}
	prose := func(copies int) func() string { return func() string { return b.prose(copies) } }
	against("JSON Lines, 1 GB of prose in 250-byte records", func() string {
		return b.jsonLines("prose-230.jsonl", b.decodedProse(), 230, copies)
	}, prose(copies))
	against(`JSON Lines, 400 MB of four scripts as \u escapes`, func() string {
		_, unit, copies := b.fourScripts(400e6)
		return b.jsonLines("four-scripts.jsonl", must(os.ReadFile(unit)), 2000, copies)
	}, func() string {
		path, _, _ := b.fourScripts(400e6)
		return path
	})
	against("one gzip, 200 MB of prose", func() string { return b.gzipped(b.prose(5)) }, prose(5))
	against("100,000 files, 40 MB of prose", b.tinyFiles, prose(1))
	against("the same files in one tar", func() string {
		return b.file("tiny-files.tar", func(out *bufio.Writer) {
			archive := tar.NewWriter(out)
			check(archive.AddFS(os.DirFS(b.tinyFiles())))
			check(archive.Close())
		})
	}, prose(1))
}

// passages cuts a text at the first line end after every size bytes.
func passages(text []byte, size int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := text; len(rest) > 0; {
			length := len(rest)
			if end := bytes.IndexByte(rest[min(size, length):], '\n'); end >= 0 {
				length = size + end + 1
			}
			if !yield(rest[:length]) {
				return
			}
			rest = rest[length:]
		}
	}
}

// jsonLines returns a file with copies of a text as Python's json.dumps writes
// records, in ASCII alone.
func (b *bench) jsonLines(name string, text []byte, size, copies int) string {
	return b.file(name, func(out *bufio.Writer) {
		var once bytes.Buffer
		for passage := range passages(text, size) {
			fmt.Fprintf(&once, `{"id": %d, "url": "https://example.org/page/%[1]d", "text": "`, once.Len())
			for _, unit := range utf16.Encode(bytes.Runes(passage)) {
				switch {
				case unit == '\n':
					once.WriteString(`\n`)
				case unit == '"' || unit == '\\':
					once.Write([]byte{'\\', byte(unit)})
				case unit < ' ' || unit > '~':
					fmt.Fprintf(&once, `\u%04x`, unit)
				default:
					once.WriteByte(byte(unit))
				}
			}
			once.WriteString("\"}\n")
		}
		writeCopies(out, once.Bytes(), copies)
	})
}

func (b *bench) gzipped(path string) string {
	return b.file(filepath.Base(path)+".gz", func(out *bufio.Writer) {
		file, packer := must(os.Open(path)), gzip.NewWriter(out)
		must(io.Copy(packer, file))
		check(packer.Close())
		check(file.Close())
	})
}

// tinyFiles returns a folder with the prose in about 100,000 files.
func (b *bench) tinyFiles() string {
	return b.cached("tiny-files", func(folder string) {
		number := 0
		for passage := range passages(must(os.ReadFile(b.prose(1))), 372) {
			path := filepath.Join(folder, fmt.Sprintf("%03d/%03d.txt", number/1000, number%1000))
			check(os.MkdirAll(filepath.Dir(path), 0o755))
			check(os.WriteFile(path, passage, 0o644))
			number++
		}
	})
}
