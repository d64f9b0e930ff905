package source

import "fmt"

// Unreadable is the reason why a file holds no text to read. It fails the job
// if the file was named, and otherwise the file is skipped with a warning.
type Unreadable string

func (u Unreadable) Error() string { return string(u) }

const (
	officeDocument Unreadable = "it is an office document or an e-book, not text; save it as text or CSV"
	image          Unreadable = "it is an image, not text"
	otherPacking   Unreadable = "it is packed in a format other than gzip, zstd, bzip2, xz, tar and zip; " +
		"unpack it first"
	binaryData Unreadable = "it is binary data, not text; if it is text, name its --encoding"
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
	{"PAR1\x15", "it is a Parquet file, not text"},
	{"\x7fELF", "it is a program, not text"},
	{"SQLite format 3\x00", "it is an SQLite database, not text; export it as CSV"},
	{lfsPointer, "it is a Git LFS pointer, not the file itself; run git lfs pull"},
}

// foreignFormat names the well-known formats that are not text, and returns "" for others.
func foreignFormat(head []byte) Unreadable {
	for _, format := range foreignFormats {
		if len(head) >= len(format.signature) && string(head[:len(format.signature)]) == format.signature {
			return format.reason
		}
	}
	return ""
}

func (r *Reader) refuse(name string, named bool, reason Unreadable) error {
	if named {
		return fmt.Errorf("cannot read %s: %w", name, reason)
	}
	r.warn("not text", name, func() string { return fmt.Sprintf("skipped %s: %s", name, reason) })
	if name == r.file.Name() {
		r.noteSkip(Skip{Path: name, Reason: string(reason), IsWhole: true})
	}
	return nil
}

// Refuse returns the error for a part that cannot be read for the given reason
// if the user named it. Otherwise it warns that the part is skipped and returns nil.
func (p *Part) Refuse(reason Unreadable) error {
	return p.reader.refuse(p.Name, p.Named, reason)
}
