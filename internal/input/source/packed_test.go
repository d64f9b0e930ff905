package source_test

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"encoding/hex"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"

	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/list"
	"github.com/rankfold/rankfold/internal/input/source"
)

// bzipped holds "one two\n", as xzed does. Its small block size keeps the fuzzer quick.
func bzipped() string {
	data, _ := hex.DecodeString("425a68313141592653597782e2c4000002d18000104000020184802000310c010d368833a92f8bb9229c28483bc1716200")
	return string(data)
}

func xzed() string {
	data, _ := hex.DecodeString("fd377a585a000004e6d6b446020021010c0000008f98419c0100076f6e652074" +
		"776f0a00eb51e7b43457f96d00012008bb19d9bb1fb6f37d010000000004595a")
	return string(data)
}

func packed(text string, newWriter func(io.Writer) (io.WriteCloser, error)) string {
	var stored strings.Builder
	writer, _ := newWriter(&stored)
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()
	return stored.String()
}

func gzipped(text string) string {
	return packed(text, func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriterLevel(w, gzip.BestSpeed) })
}

func zstded(text string) string {
	return packed(text, func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w) })
}

// tarred takes names and contents in turn, as zipped does.
func tarred(members ...string) string {
	var stored strings.Builder
	archive := tar.NewWriter(&stored)
	for member := range slices.Chunk(members, 2) {
		_ = archive.WriteHeader(&tar.Header{Name: member[0], Size: int64(len(member[1]))})
		_, _ = io.WriteString(archive, member[1])
	}
	_ = archive.Close()
	return stored.String()
}

func zipped(members ...string) string {
	var stored strings.Builder
	archive := zip.NewWriter(&stored)
	for member := range slices.Chunk(members, 2) {
		writer, _ := archive.Create(member[0])
		_, _ = io.WriteString(writer, member[1])
	}
	_ = archive.Close()
	return stored.String()
}

// randomLines is text that does not compress much, so that it is read ahead.
func randomLines(count int) string {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for range count {
		fmt.Fprintf(&text, "%x é\n", random.Uint64())
	}
	return text.String()
}

func TestCompressionIsKnownByContent(t *testing.T) {
	const small = "one two\n"
	big := randomLines(30_000)
	for name, c := range map[string]struct{ stored, want string }{
		"gzip":            {gzipped(big), big},
		"gzip members":    {gzipped(small) + gzipped("") + gzipped(small) + "\x00\x00", small + small},
		"empty gzip":      {gzipped(""), ""},
		"zstd":            {zstded(big), big},
		"zstd frames":     {"\x50\x2a\x4d\x18\x01\x00\x00\x00!" + zstded(small) + zstded(small), small + small},
		"bzip2 streams":   {bzipped() + bzipped(), small + small},
		"xz streams":      {xzed() + xzed(), small + small},
		"joined tars":     {tarred("a", small) + tarred("b", small), small + small},
		"twice":           {gzipped(zstded(big)), big},
		"UTF-16 in gzip":  {gzipped("\xff\xfeh\x00i\x00"), "hi"},
		"only looks like": {"BZh9 PAR1 ustar", "BZh9 PAR1 ustar"},
	} {
		inFolder(t, map[string]string{"file": c.stored})
		plan := listed(t, source.Options{SplitSize: 1000, Copies: 2}, "file")
		if seen := mustRead(t, plan, chunk.Lines); seen.text() != c.want+c.want || seen.advanced != plan.Bytes() {
			t.Errorf("%s: read %.40q and advanced %d of %d", name, seen.text(), seen.advanced, plan.Bytes())
		}
	}
}

func TestDamageIsNeverTakenForTheEnd(t *testing.T) {
	text := randomLines(20)
	t.Chdir(t.TempDir())
	for name, stored := range map[string]string{
		"gzip": gzipped(text), "zstd": zstded(text), "xz": xzed(), "bzip2": bzipped(),
		"tar.gz": gzipped(tarred("a", text)), "zip": zipped("a", text), "big.gz": gzipped(randomLines(30_000)),
	} {
		for length := len(stored) - 1; length >= 10; length -= 1 + len(stored)/600*100 {
			_, err := readAll(listed(t, source.Options{}, write(t, name, stored[:length])), chunk.Lines)
			if err == nil {
				t.Fatalf("%d of the %d bytes of %s were accepted", length, len(stored), name)
			}
			wantError(t, err, "cannot read "+name, "again")
		}
		flipped := []byte(stored)
		flipped[len(flipped)/2] ^= 0x10
		_, err := readAll(listed(t, source.Options{}, write(t, name, string(flipped))), chunk.Lines)
		wantError(t, err, "cannot read "+name)
	}
	for _, length := range []int{1000, 1024, 1100, 1700, 2048} {
		_, err := readAll(listed(t, source.Options{SplitSize: 100}, write(t, "tar", tarred("a", text, "b", text)[:length])), chunk.Lines)
		wantError(t, err, "cannot read tar: the tar data is truncated")
	}
}

func TestMembersAreReadOnceHoweverAnArchiveIsCut(t *testing.T) {
	members := []string{
		"./top.txt", "top\n", "folder/", "", ".hidden", "no", "__MACOSX/x", "no", "picture", "\x89PNG", "empty", "",
		"inner.gz", gzipped("gz\n"), "inner.zip", zipped("deep", "deep\n"), strings.Repeat("long/", 40) + "name", "long\n",
	}
	names := []string{"a/top.txt", "a/empty", "a/inner.gz", "a/inner.zip/deep", "a/" + strings.Repeat("long/", 40) + "name"}
	want := "top\ngz\ndeep\nlong\n"
	for i := range 50 {
		members = append(members, fmt.Sprint(i), randomLines(i))
		names, want = append(names, fmt.Sprint("a/", i)), want+randomLines(i)
	}
	for format, stored := range map[string]string{"tar": tarred(members...), "zip": zipped(members...), "tar.zst": zstded(tarred(members...))} {
		inFolder(t, map[string]string{"a": stored})
		for _, size := range []int64{0, 200, 3000} {
			plan := listed(t, source.Options{SplitSize: size}, "a")
			seen := mustRead(t, plan, chunk.Lines)
			if seen.text() != want || !slices.Equal(seen.names, names) || seen.advanced != plan.Bytes() {
				t.Errorf("%s in splits of %d gives %q", format, size, seen.names)
			}
			if !slices.Equal(seen.warnings, []string{"skipped a/picture: it is an image, not text"}) {
				t.Errorf("%s warns %q", format, seen.warnings)
			}
			if size > 0 && format != "tar.zst" && plan.Splits() < 5 {
				t.Errorf("%s has only %d splits", format, plan.Splits())
			}
		}
	}
}

// FuzzAnyFile demands valid text or an error from any bytes, and the same text
// however the file is cut. Run it with -fuzzminimizetime 10x: Go would otherwise
// spend a minute on shrinking each archive that reaches new code.
func FuzzAnyFile(f *testing.F) {
	for _, seed := range []string{"a\r\nb\xe9", "\xff\xfea\x00\n\x00\x3d\xd8", gzipped(tarred("a", "b")), zipped("a", "b"), tarred("a", "b"), bzipped(), xzed(), zstded("a\nb")} {
		f.Add([]byte(seed), uint8(3))
	}
	path := filepath.Join(f.TempDir(), "file")
	f.Fuzz(func(t *testing.T, stored []byte, size uint8) {
		write(t, path, string(stored))
		read := func(splitSize int) (*result, error) {
			plan, err := source.List(t.Context(), []string{path}, source.Options{SplitSize: int64(splitSize)}, source.Text{}, list.Measure)
			must(t, err)
			return readAll(plan, chunk.Lines)
		}
		whole, err := read(0)
		cut, cutErr := read(len(stored)/16 + int(size))
		if err != nil || cutErr != nil {
			return
		}
		// How many U+FFFD stand for a run of broken surrogates depends on the cuts.
		known := strings.NewReplacer("\ufffd", "").Replace
		if !utf8.ValidString(cut.text()) || known(cut.text()) != known(whole.text()) {
			t.Errorf("read %q whole and %q in pieces", whole.text(), cut.text())
		}
	})
}
