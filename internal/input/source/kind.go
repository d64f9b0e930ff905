package source

import (
	"bytes"
	"strings"
)

// headSize is how much of a file is read to tell what it is.
const headSize = 4 << 10

// kind is what a file is, going by its first bytes.
type kind string

const (
	kindText    kind = "text" // or anything without a signature
	kindGzip    kind = "gzip"
	kindZstd    kind = "zstd"
	kindBzip2   kind = "bzip2"
	kindXz      kind = "xz"
	kindTar     kind = "tar"
	kindZip     kind = "zip"
	kindParquet kind = "Parquet"
)

func kindOf(head []byte) kind {
	has := func(at int, signature string) bool {
		return len(head) >= at+len(signature) && string(head[at:at+len(signature)]) == signature
	}
	switch {
	case has(257, "ustar\x00"), has(257, "ustar  \x00"):
		return kindTar
	case has(0, "\x1f\x8b"):
		return kindGzip
	case has(0, "\x28\xb5\x2f\xfd"), has(1, "\x2a\x4d\x18") && head[0]>>4 == 5: // or a skippable frame
		return kindZstd
	case has(0, "BZh") && (has(4, "1AY&SY") || has(4, "\x17\x72\x45\x38\x50\x90")):
		return kindBzip2
	case has(0, "\xfd7zXZ\x00"):
		return kindXz
	case has(0, "PK\x03\x04"), has(0, "PK\x05\x06"):
		return kindZip
	case has(0, "PAR1") && bytes.IndexByte(head, 0) >= 0:
		return kindParquet
	}
	return kindText
}

// Unreadable is the reason why a file holds no text to read. It fails the job
// if the file was named, and otherwise the file is skipped with a warning.
type Unreadable string

func (u Unreadable) Error() string { return string(u) }

const (
	officeDocument Unreadable = "it is an office document or an e-book, not text; save it as text or CSV"
	image          Unreadable = "it is an image, not text"
	otherPacking   Unreadable = "it is packed in a format other than gzip, zstd, bzip2, xz, tar and zip; unpack it first"
	binaryData     Unreadable = "it is binary data, not text; if it is text, name its --encoding"
)

var foreignFormats = [...]struct {
	signature string
	reason    Unreadable
}{
	{"%PDF-", "it is a PDF, not text; convert it with pdftotext"},
	{"{\\rtf1", officeDocument},
	{"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", officeDocument},
	{"\x89PNG", image},
	{"\xff\xd8\xff", image},
	{"GIF87a", image},
	{"GIF89a", image},
	{"II*\x00", image},
	{"MM\x00*", image},
	{"7z\xbc\xaf\x27\x1c", otherPacking},
	{"Rar!\x1a\x07", otherPacking},
	{"\x04\x22\x4d\x18", otherPacking}, // LZ4
	{"\x1f\x9d", otherPacking},         // compress
	{"LZIP\x01", otherPacking},
	{"\x7fELF", "it is a program, not text"},
	{"SQLite format 3\x00", "it is an SQLite database, not text; export it as CSV"},
	{"version https://git-lfs.github.com/spec/", "it is a Git LFS pointer, not the file itself; run git lfs pull"},
}

// foreignFormat names the well-known formats that are not text.
func foreignFormat(head []byte) error {
	for _, format := range foreignFormats {
		if len(head) >= len(format.signature) && string(head[:len(format.signature)]) == format.signature {
			return format.reason
		}
	}
	return nil
}

// extensionOf returns a name's extension in lower case, under those of compression.
func extensionOf(name string) string {
	for {
		dot := strings.LastIndexAny(name, "./")
		if dot < 0 || name[dot] == '/' {
			return ""
		}
		switch extension := strings.ToLower(name[dot:]); extension {
		case ".gz", ".gzip", ".bgz", ".zst", ".zstd", ".bz2", ".xz":
			name = name[:dot]
		default:
			return extension
		}
	}
}
