package source_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/source"
)

func encoded(t *testing.T, as encoding.Encoding, text string) string {
	t.Helper()
	stored, err := as.NewEncoder().String(text)
	must(t, err)
	return stored
}

func TestWideTextWithoutAMarkIsRecognised(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, text := range []string{
		"hi", "The cat sat.\r\n", "Кошка сидит на ковре", "बिल्ली चटाई पर बैठी है", "แมวนั่งอยู่บนเสื่อ\n", "القطة تجلس", "고양이가 앉아 있다\n",
		"猫坐在垫子上，狗在门口看着它。", "猫がマットの上に座っています。", strings.Repeat("smile 😀 ", 600),
	} {
		for _, wide := range []encoding.Encoding{
			unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
			utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM),
		} {
			seen, err := readAll(listed(t, source.Options{SplitSize: 101}, write(t, "file", encoded(t, wide, text))), chunk.Lines)
			if err != nil || seen.text() != text || len(seen.warnings) != 1 || !strings.Contains(seen.warnings[0], "no byte order mark") {
				t.Errorf("%.30s in %v: read %.30q with %q, %v", text, wide, seen.text(), seen.warnings, err)
			}
		}
	}
}

func TestEncodings(t *testing.T) {
	russian, page := strings.Repeat("Кошка сидит\n", 50), "<?xml version='1.0' encoding='KOI8-R'?>"
	t.Chdir(t.TempDir())
	for name, c := range map[string]struct{ encoding, stored, want, warning string }{
		"fallback":         {"", strings.Repeat("caf\xe9 \x93é\x94\n", 9), strings.Repeat("café “é”\n", 9), "file has bytes that are not UTF-8"},
		"cut character":    {"", "ab\xe4\xb8", "abä¸", "Windows-1252"},
		"stray zeros":      {"", "one\x00two three\x00\x00\x00\x00\x00\x00\x00\x00", "one\x00two three\x00\x00\x00\x00\x00\x00\x00\x00", ""},
		"only a mark":      {"", "\xef\xbb\xbf", "", ""},
		"single bytes":     {"KOI8_R", encoded(t, charmap.KOI8R, russian), russian, ""},
		"several bytes":    {"shift-jis", encoded(t, japanese.ShiftJIS, strings.Repeat("表と猫\n", 9)), strings.Repeat("表と猫\n", 9), ""},
		"wrong bytes":      {"shift_jis", "a\x81", "a\ufffd", "not shift_jis"},
		"Python's name":    {"latin-1", "\xe9", "é", ""},
		"DOS":              {"cp850", "\x82", "é", ""},
		"named order":      {"utf-16be", "\x4e\x2d", "中", ""},
		"found order":      {"utf-16", "\x00h\x00i", "hi", ""},
		"the mark decides": {"koi8-r", "\xef\xbb\xbfé", "é", ""},
		"declared":         {"", page + encoded(t, charmap.KOI8R, russian), page + russian, ""},
		"stale":            {"", page + russian, page + russian, ""},
	} {
		seen := mustRead(t, listed(t, source.Options{Encoding: c.encoding, SplitSize: 7}, write(t, "file", c.stored)), chunk.Lines)
		if seen.text() != c.want || len(seen.warnings) != min(len(c.warning), 1) || !strings.Contains(strings.Join(seen.warnings, ""), c.warning) {
			t.Errorf("%s: read %.40q with %q", name, seen.text(), seen.warnings)
		}
	}
}

func TestWhatIsNotTextFailsIfNamedAndIsSkippedIfFound(t *testing.T) {
	noise := make([]byte, 5000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for stored, reason := range map[string]string{
		"%PDF-1.7\nplain for a while": "it is a PDF",
		"\xff\xd8\xff\xe0":            "it is an image",
		string(noise):                 "it is binary data",
		string(noise[:200]):           "it is binary data",
		strings.Repeat("\x00", 5000):  "it is binary data",
		zipped("[Content_Types].xml", "<a/>", "word/document.xml", "<a/>"): "it is an office document",
	} {
		inFolder(t, map[string]string{"c/odd": stored, "c/text": "text"})
		options := source.Options{SplitSize: 100}
		_, err := readAll(listed(t, options, "c/odd"), chunk.Lines)
		wantError(t, err, "cannot read c/odd: "+reason)
		seen := mustRead(t, listed(t, options, "c"), chunk.Lines)
		if seen.text() != "text" || len(seen.warnings) != 1 || !strings.HasPrefix(seen.warnings[0], "skipped c/odd: "+reason) {
			t.Errorf("read %.20q with %q", seen.text(), seen.warnings)
		}
	}
}

func TestRawBytesPassUnchanged(t *testing.T) {
	const stored = "%PDF-\x00\x01\x02\xe9\r\n\x80\x80\x80\x80\n\xff"
	inFolder(t, map[string]string{"a": stored, "b": gzipped("\xef\xbb\xbf" + stored)})
	seen := mustRead(t, listed(t, source.Options{Raw: true, SplitSize: 2}, "a", "b"), chunk.Lines)
	if seen.text() != stored+stored || !slices.Equal(seen.warnings, nil) {
		t.Errorf("read %q with %q", seen.text(), seen.warnings)
	}
}
