package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"golang.org/x/text/encoding/charmap"
)

// path returns where a file of this name lies in the data folder.
func (b *bench) path(name string) string { return filepath.Join(b.dataFolder, name) }

// cached returns the path of a file or folder, which build makes at the path it
// is given unless an earlier run has.
func (b *bench) cached(name string, build func(path string)) string {
	path := b.path(name)
	if _, err := os.Stat(path); err != nil {
		progressf("making %s", path)
		unfinished := path + ".unfinished"
		check(os.RemoveAll(unfinished))
		build(unfinished)
		check(os.Rename(unfinished, path))
	}
	return path
}

// file is cached for one file. Errors of the writer are checked at the end.
func (b *bench) file(name string, write func(*bufio.Writer)) string {
	return b.cached(name, func(path string) {
		file := must(os.Create(path))
		out := bufio.NewWriterSize(file, 1<<20)
		write(out)
		check(out.Flush())
		check(file.Close())
	})
}

// debian returns a folder with the files of a Debian package, which it does not
// install.
func (b *bench) debian(name string) string {
	return b.cached(name, func(folder string) {
		if _, err := exec.LookPath("apt-get"); err != nil {
			failf("there is no apt-get to fetch Debian's package %s; unpack it into %s", name, b.path(name))
		}
		check(os.Mkdir(folder, 0o755))
		script := `apt-get download "$1" && dpkg-deb --extract ./*.deb . && rm ./*.deb`
		command{args: []string{"sh", "-c", script, "sh", name}, folder: folder}.run()
	})
}

// prose returns a file with copies of the GCIDE dictionary, 40 MB each.
func (b *bench) prose(copies int) string {
	return b.file(fmt.Sprintf("prose-%d.txt", copies), func(out *bufio.Writer) {
		writeCopies(out, append(b.dictionary("gcide"), '\n'), copies)
	})
}

// dictionary returns the text of the Debian package dict-NAME.
func (b *bench) dictionary(name string) []byte {
	packed := must(os.ReadFile(filepath.Join(b.debian("dict-"+name), "usr/share/dictd", name+".dict.dz")))
	return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed)))))
}

// decodedProse returns one copy of the dictionary, in UTF-8.
func (b *bench) decodedProse() []byte {
	return must(charmap.Windows1252.NewDecoder().Bytes(must(os.ReadFile(b.prose(1)))))
}

func writeCopies(out io.Writer, text []byte, copies int) {
	for range copies {
		must(out.Write(text))
	}
}

// sameBytes gives up unless two files are equal.
func sameBytes(path, other string) {
	if digest(path) != digest(other) {
		failf("wrong answer: %s and %s differ", path, other)
	}
}

func digest(path string) string {
	file, hash := must(os.Open(path)), sha256.New()
	must(io.Copy(hash, file))
	check(file.Close())
	return string(hash.Sum(nil))
}
