package main

import (
	"archive/tar"
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	// shards is the number of files of a corpus.
	shards = 8
	// documentSize is about the size of a document of mixed.
	documentSize = 3000
)

// storage is how a corpus is kept.
type storage struct{ name, extension string }

var (
	asText      = storage{"text", ".txt"}
	asJSONLines = storage{"JSON Lines", ".jsonl"}
	asParquet   = storage{"Parquet", ".parquet"}
	asZstd      = storage{"JSON Lines in zstd", ".jsonl.zst"}
	asGzip      = storage{"JSON Lines in gzip", ".jsonl.gz"}
)

// corpus is a folder of files. Those with records have the field "text".
type corpus struct {
	folder string
	storage
}

func (c corpus) pattern() string { return filepath.Join(c.folder, "*"+c.extension) }
func (c corpus) files() []string { return must(filepath.Glob(c.pattern())) }

// records returns a corpus of JSON Lines, whose documents fill gives to add.
func (b *bench) records(name string, fill func(add func(id, source string, text []byte))) corpus {
	return corpus{b.cached(name, func(folder string) {
		check(os.Mkdir(folder, 0o755))
		var outs [shards]*bufio.Writer
		for i := range outs {
			file := must(os.Create(filepath.Join(folder, fmt.Sprintf("%02d.jsonl", i))))
			outs[i] = bufio.NewWriterSize(file, 1<<20)
			defer func() {
				check(outs[i].Flush())
				check(file.Close())
			}()
		}
		count := 0
		fill(func(id, source string, text []byte) {
			encoder := json.NewEncoder(outs[count%shards])
			encoder.SetEscapeHTML(false)
			check(encoder.Encode(map[string]string{"id": id, "source": source, "text": string(text)}))
			count++
		})
	}), asJSONLines}
}

// mixed returns three dictionaries, two manuals and the fortunes, as short documents.
func (b *bench) mixed() corpus {
	return b.records("mixed", func(add func(id, source string, text []byte)) {
		cut := func(source string, text []byte) {
			number := 0
			for passage := range passages(text, documentSize) {
				add(fmt.Sprintf("%s-%d", source, number), source, passage)
				number++
			}
		}
		for _, name := range []string{"gcide", "wn", "foldoc"} {
			cut(name, b.dictionary(name))
		}
		cut("linux", joinFiles(b.debian("linux-doc-6.1"), "/_sources/", ".txt"))
		cut("python", joinFiles(b.debian("python3.11-doc"), "/_sources/", ".txt"))
		cut("fortunes", joinFiles(b.debian("fortunes"), "/games/fortunes/", ""))
	})
}

// joinFiles returns the text of the files that have a folder in their path, and an extension.
func joinFiles(root, folder, extension string) (text []byte) {
	check(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(path, folder) && filepath.Ext(path) == extension {
			text = append(text, must(os.ReadFile(path))...)
		}
		return err
	}))
	return text
}

// code returns the kernel's C sources, a file a document. It leaves out the
// generated lists of AMD's registers, which are a third of the tree.
func (b *bench) code() corpus {
	return b.records("code", func(add func(id, source string, text []byte)) {
		xz := exec.Command("xz", "-dc", filepath.Join(b.debian("linux-source-6.1"), "usr/src/linux-source-6.1.tar.xz"))
		unpacked := must(xz.StdoutPipe())
		check(xz.Start())
		archive := tar.NewReader(bufio.NewReaderSize(unpacked, 1<<20))
		var text bytes.Buffer
		for {
			member, err := archive.Next()
			if errors.Is(err, io.EOF) {
				break
			}
			check(err)
			isC := strings.HasSuffix(member.Name, ".c") || strings.HasSuffix(member.Name, ".h")
			if isC && member.Typeflag == tar.TypeReg && !strings.Contains(member.Name, "/asic_reg/") {
				text.Reset()
				must(text.ReadFrom(archive))
				add(member.Name, "linux", text.Bytes())
			}
		}
		must(io.Copy(io.Discard, unpacked))
		check(xz.Wait())
	})
}

// grown returns so many copies of mixed, each with other words: see bench/grow.
func (b *bench) grown(as storage, copies int) corpus {
	name := fmt.Sprintf("grown-%d%s", copies, strings.ReplaceAll(as.extension, ".", "-"))
	return corpus{b.cached(name, func(folder string) {
		if as == asText || as == asJSONLines {
			grow := []string{"go", "run", "./bench/grow", "-o", folder, "-copies", strconv.Itoa(copies),
				"-text=" + strconv.FormatBool(as == asText)}
			command{args: append(grow, b.mixed().files()...)}.run()
			return
		}
		check(os.Mkdir(folder, 0o755))
		for _, path := range b.grown(asJSONLines, copies).files() {
			stored := filepath.Join(folder, strings.TrimSuffix(filepath.Base(path), ".jsonl")+as.extension)
			switch as {
			case asZstd:
				command{args: []string{"zstd", "-q", path, "-o", stored}}.run()
			case asGzip:
				command{args: []string{"gzip", "-c", path}, stdout: stored}.run()
			default:
				b.python("to_parquet.py", path, stored).run()
			}
		}
	}), as}
}
