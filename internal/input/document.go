package input

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/value/decimal"
)

// ID tells documents apart and orders them as the input does. The pieces of one
// document share it, and each copy has its own.
type ID struct {
	File, Member int64
	Record       int64 // rises through a file of records; it is not their count
}

// Append adds the ID to a key, in a form that sorts as IDs do and is never a
// prefix of another.
func (id ID) Append(key []byte) []byte {
	for _, number := range [...]int64{id.File, id.Member, id.Record} {
		var digits [8]byte
		binary.BigEndian.PutUint64(digits[:], uint64(number))
		length := (bits.Len64(uint64(number)) + 7) / 8
		key = append(append(key, byte(length)), digits[8-length:]...)
	}
	return key
}

// CutID returns the ID that Append has put at the start of a key, and the rest of the key.
func CutID(key []byte) (id ID, rest []byte) {
	for _, number := range [...]*int64{&id.File, &id.Member, &id.Record} {
		for _, digit := range key[1 : 1+key[0]] {
			*number = *number<<8 | int64(digit)
		}
		key = key[1+key[0]:]
	}
	return id, key
}

// Document is a document, or the piece of one that lies in a split. It is valid
// until its iterator moves on.
type Document struct {
	ID       ID
	File     int // an index into Plan.Files
	Argument int // the index of the argument that it came from
	// First and Last say whether this piece holds the document's start and end.
	// A piece that is not both may be empty.
	First, Last bool
	Group       []byte       // the value of Options.GroupField, which the caller must not change
	GroupMark   decimal.Mark // how its file writes numbers

	part   *source.Part
	record *projection // nil unless the document is a record
	text   []byte      // what is left of the record

	id               string         // the value of Options.IDField in the path of a text
	hasWords, isRead bool           // of a piece of text
	long             *chunk.Chunker // in place of text, for a record that is a stream
}

// Next returns the next chunk, or io.EOF after the last. A chunk is valid UTF-8
// unless Options.Raw is set, is never empty, ends at a boundary or at the end of
// the document, and has Slack bytes of capacity after it. The caller may
// overwrite it, and has it until the next call.
func (d *Document) Next() ([]byte, error) {
	if d.record == nil {
		text, err := d.part.Next()
		d.hasWords, d.isRead = d.hasWords || hasWords(text), errors.Is(err, io.EOF)
		return text, err
	}
	if d.long != nil {
		return d.nextOfLong()
	}
	text := d.text
	d.text = nil
	if len(text) == 0 {
		return nil, io.EOF
	}
	return text, nil
}

// Extend returns the next chunk of the document after this piece, once Next has
// returned io.EOF, and io.EOF at the document's end. Its first chunks are small.
func (d *Document) Extend() ([]byte, error) {
	if d.Last {
		return nil, io.EOF
	}
	return d.part.Extend()
}

// Shortened returns how many bytes of overlong words Next has left out of this piece.
func (d *Document) Shortened() int64 {
	switch {
	case d.record == nil:
		return d.part.Shortened()
	case d.long != nil:
		return d.long.Shortened()
	}
	return 0
}

// Name returns the document's path, ARCHIVE/MEMBER, FILE:RECORD or the value of
// Options.IDField. Bytes of a path that are not UTF-8 are written as \xNN.
// Numbering a record of a big JSON Lines file reads the file up to there, once in
// each process, so call it only where the name is needed.
func (d *Document) Name() string {
	if d.record != nil {
		return d.record.name()
	}
	return cmp.Or(d.id, printable(d.part.Name))
}

// Where returns FILE:LINE for an offset in the current chunk, for a message. For
// a record it is the record's place.
func (d *Document) Where(offset int) string {
	if d.record != nil {
		return d.record.row.Where()
	}
	return d.part.Where(offset)
}

func printable(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	var text strings.Builder
	for len(name) > 0 {
		r, size := utf8.DecodeRuneInString(name)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&text, `\x%02X`, name[0])
		} else {
			text.WriteString(name[:size])
		}
		name = name[size:]
	}
	return text.String()
}
