// Package unpack recognises compressed files and archives by their first bytes,
// decompresses gzip, zstd, bzip2, xz and Snappy as streams, and puts their faults in words.
package unpack

// Kind is what a file is, going by its first bytes.
type Kind string

// The kinds.
const (
	Text  Kind = "text" // or anything without a signature
	Gzip  Kind = "gzip"
	Zstd  Kind = "zstd"
	Bzip2 Kind = "bzip2"
	Xz    Kind = "xz"
	Tar   Kind = "tar"
	Zip   Kind = "zip"
)

// KindOf returns the kind of a file that starts with head.
func KindOf(head []byte) Kind {
	has := func(at int, signature string) bool {
		return len(head) >= at+len(signature) && string(head[at:at+len(signature)]) == signature
	}
	switch {
	case has(257, "ustar\x00"), has(257, "ustar  \x00"):
		return Tar
	case has(0, "\x1f\x8b"):
		return Gzip
	case has(0, "\x28\xb5\x2f\xfd"), has(1, "\x2a\x4d\x18") && head[0]>>4 == 5: // or a skippable frame
		return Zstd
	case has(0, "BZh") && (has(4, "1AY&SY") || has(4, "\x17\x72\x45\x38\x50\x90")):
		return Bzip2
	case has(0, "\xfd7zXZ\x00"):
		return Xz
	case has(0, "PK\x03\x04"), has(0, "PK\x05\x06"):
		return Zip
	}
	return Text
}
