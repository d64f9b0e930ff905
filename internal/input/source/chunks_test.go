package source_test

import (
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	utf16 "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"pgregory.net/rapid"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/source"
)

var betweenWords = chunk.Between(func(before, after rune) bool {
	return unicode.IsSpace(before) || unicode.Is(unicode.Han, after)
})

// repaired is the plain way to read bytes as UTF-8 with Windows-1252 for the rest.
func repaired(stored string) string {
	var text strings.Builder
	for len(stored) > 0 {
		r, size := utf8.DecodeRuneInString(stored)
		if size == 1 && r == utf8.RuneError {
			r = charmap.Windows1252.DecodeByte(stored[0])
		}
		text.WriteRune(r)
		stored = stored[size:]
	}
	return text.String()
}

// drawText mixes awkward characters with runs that outgrow the search's reach and the buffer.
func drawText(t *rapid.T, isValid bool) string {
	atoms := []string{"word", " ", "\n", "\r", "\r\n", "\n\n", "\n \t\r\n", "é", "中", "😀", "я"}
	if !isValid {
		atoms = append(atoms, "\xe9", "\x92", "\x81", "\xf0\x9f\x98", "\x80\x80\x80\x80\x80")
	}
	repeats := []int{1, 1, 1, 1, 2, 3}
	if rapid.IntRange(0, 3).Draw(t, "long") == 0 {
		repeats = append(repeats, 3000, 70_000)
	}
	var text strings.Builder
	for range rapid.IntRange(0, 30).Draw(t, "atoms") {
		text.WriteString(strings.Repeat(rapid.SampledFrom(atoms).Draw(t, "atom"), rapid.SampledFrom(repeats).Draw(t, "repeats")))
	}
	return text.String()
}

// drawFile stores a text in some encoding, and returns its plan with tiny splits.
func drawFile(t *rapid.T, path string) (plan *source.Plan, text string) {
	wide := rapid.SampledFrom([]encoding.Encoding{
		nil, nil, utf16.UTF8BOM, utf16.UTF16(utf16.LittleEndian, utf16.UseBOM), utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
	}).Draw(t, "encoding")
	stored := drawText(t, wide != nil)
	text = repaired(stored)
	if wide != nil {
		var err error
		stored, err = wide.NewEncoder().String(stored)
		must(t, err)
	}
	size := rapid.IntRange(len(stored)/50+1, len(stored)/2+2).Draw(t, "split size")
	return listed(t, source.Options{SplitSize: int64(size)}, write(t, path, stored)), text
}

func TestPiecesTileTheFileAndEndAtBoundaries(t *testing.T) {
	path := filepath.Join(t.TempDir(), "text")
	cases := map[string]struct {
		boundary chunk.Boundary
		isCut    func(before, after string) bool
	}{
		"whole": {chunk.Whole, func(_, _ string) bool { return false }},
		"lines": {chunk.Lines, func(before, after string) bool {
			return strings.HasSuffix(before, "\n") || strings.HasSuffix(before, "\r") && after[0] != '\n'
		}},
		"words": {betweenWords, func(before, after string) bool {
			next, _ := utf8.DecodeRuneInString(after)
			return strings.ContainsAny(before[len(before)-1:], " \t\r\n") || unicode.Is(unicode.Han, next)
		}},
	}
	for name, c := range cases {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			plan, text := drawFile(t, path)
			seen := mustRead(t, plan, c.boundary)
			if seen.text() != text {
				t.Fatalf("read %d bytes that are not the file's %d", len(seen.text()), len(text))
			}
			at := 0
			for _, chunk := range seen.chunks {
				if at += len(chunk); chunk == "" || at < len(text) && !c.isCut(text[:at], text[at:]) {
					t.Fatalf("a chunk of %d bytes ends at %d, which is no boundary", len(chunk), at)
				}
			}
			if seen.advanced != plan.Bytes() {
				t.Fatalf("advanced %d bytes of %d", seen.advanced, plan.Bytes())
			}
		}))
	}
}

func TestEveryPieceKnowsItsLineAndCanReadOn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "text")
	lineEnds := strings.NewReplacer("\r\n", "\n", "\r", "\n")
	rapid.Check(t, func(t *rapid.T) {
		plan, text := drawFile(t, path)
		at := 0
		for split := range plan.Splits() {
			for part, err := range partsOf(plan, split, memory.NewBudget(1<<30)) {
				must(t, err)
				chunk, err := part.Next()
				if errors.Is(err, io.EOF) {
					continue
				}
				if got, want := part.Where(0), path+":"+strconv.Itoa(strings.Count(lineEnds.Replace(text[:at]), "\n")+1); got != want {
					t.Fatalf("split %d starts at %s, want %s", split, got, want)
				}
				rest, err := io.ReadAll(part)
				must(t, err)
				at += len(chunk) + len(rest)
				beyond, err := io.ReadAll(part.Beyond())
				must(t, err)
				if string(beyond) != text[at:] {
					t.Fatalf("read %d bytes after split %d, want %d", len(beyond), split, len(text)-at)
				}
			}
		}
	})
}

func TestAHugeWordIsShortenedInASmallBuffer(t *testing.T) {
	boundary := betweenWords
	boundary.Shorten = func(text []byte) []byte { return append(text[:8<<10], text[len(text)-8<<10:]...) }
	inFolder(t, map[string]string{"text": "one two <" + strings.Repeat("a", 4<<20) + "> three"})
	for _, size := range []int64{20_000, 100_000, 1 << 30} {
		plan := listed(t, source.Options{SplitSize: size}, "text")
		seen := mustRead(t, plan, boundary)
		if !regexp.MustCompile(`^one two <a+> three$`).MatchString(seen.text()) || seen.held > 1<<20 {
			t.Errorf("splits of %d: read %d bytes and held %d", size, len(seen.text()), seen.held)
		}
	}
}

func TestTheLongestRecordIsReadAndALongerOneRefusedWithItsPlace(t *testing.T) {
	longest := strings.Repeat("a", chunk.LongestRecord)
	before := strings.Repeat("line\r\n", 100_000)
	inFolder(t, map[string]string{"fits": before + longest + "\r\nend", "over": before + longest + "a\nend"})
	if seen := mustRead(t, listed(t, source.Options{}, "fits"), chunk.Lines); len(seen.text()) != len(before)+len(longest)+5 {
		t.Errorf("read %d bytes", len(seen.text()))
	}
	for _, size := range []int64{0, 1 << 30} {
		_, err := readAll(listed(t, source.Options{SplitSize: size}, "over"), chunk.Lines)
		wantError(t, err, "over:100001: this line is longer than 64M")
	}
	_, err := readAll(listed(t, source.Options{}, "fits"), chunk.Whole)
	wantError(t, err, "fits:1: this document is longer than 64M")
}

func TestASmallBudgetRefusesAHugeRecordAndNamesTheCure(t *testing.T) {
	inFolder(t, map[string]string{"text": strings.Repeat("a", 17<<20)})
	budget := memory.NewBudget(1 << 20)
	for part, err := range partsOf(listed(t, source.Options{}, "text"), 0, budget) {
		must(t, err)
		_, err = part.Next()
		wantError(t, err, "text:1: this line is longer than 16M", "raise --memory")
	}
	if budget.Used() > 19<<20 {
		t.Errorf("it held %d bytes", budget.Used())
	}
}

func TestChunksAreFew(t *testing.T) {
	prose := strings.Repeat("a word ", 100_000)
	inFolder(t, map[string]string{"text": prose + strings.Repeat("a", 400_000) + " " + prose})
	if seen := mustRead(t, listed(t, source.Options{SplitSize: 1 << 30}, "text"), betweenWords); len(seen.chunks) > 20 {
		t.Errorf("%d bytes came in %d chunks", len(seen.text()), len(seen.chunks))
	}
}
