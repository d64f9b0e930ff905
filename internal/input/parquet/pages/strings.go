// Package pages reads a Parquet column of strings as a stream. The library holds
// each page two or three times over, and some writers make pages of 100 MB. Only
// the usual encodings and codecs are known here; the rest is left to the library.
package pages

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// bufferSize bounds the values that are read without a copy of their own.
const bufferSize = 64 << 10

// oldDictionary is format.RLEDictionary as older writers name it.
const oldDictionary = format.PlainDictionary //nolint:staticcheck // such files are common

var errMalformed = errors.New("a page does not hold what its header says")

// Strings reads the values of one column in one row group.
type Strings struct {
	leaf *parquet.Column
	page pageReader
	text *bufio.Reader // the current page, unpacked
	long []byte        // holds what does not fit its buffer

	dictionary []byte
	starts     []int32 // of the dictionary's entries, at their lengths

	next, count              int // the current page's values, nulls too
	repetitions, definitions []byte
	isIndexed                bool
	indexes                  []int32
	nextIndex                int
}

// idle keeps buffers from one row group to the next.
var idle = sync.Pool{New: func() any { return &Strings{text: bufio.NewReaderSize(nil, bufferSize)} }}

// CanRead reports whether Open may be called for a column chunk.
func CanRead(chunk *format.ColumnChunk) bool {
	encodings := []format.Encoding{format.Plain, oldDictionary, format.RLEDictionary, format.RLE, format.BitPacked}
	codecs := []format.CompressionCodec{format.Uncompressed, format.Snappy, format.Gzip, format.Zstd}
	about := &chunk.MetaData
	isOther := func(e format.Encoding) bool { return !slices.Contains(encodings, e) }
	return about.Type == format.ByteArray && slices.Contains(codecs, about.Codec) &&
		len(about.Encoding) > 0 && !slices.ContainsFunc(about.Encoding, isOther)
}

// Open returns a reader of a column chunk, which must be closed.
func Open(file io.ReaderAt, chunk *format.ColumnChunk, leaf *parquet.Column) *Strings {
	s := idle.Get().(*Strings)
	s.leaf, s.next, s.count = leaf, 0, 0
	s.page.reset(file, &chunk.MetaData)
	s.text.Reset(bytes.NewReader(nil))
	return s
}

// Close gives the buffers back.
func (s *Strings) Close() {
	s.leaf, s.long, s.dictionary, s.starts = nil, nil, nil, nil
	s.text.Reset(nil)
	s.page.reset(nil, new(format.ColumnMetaData))
	idle.Put(s)
}

// ReadValues is a parquet.ValueReader. The values last until the next call.
func (s *Strings) ReadValues(values []parquet.Value) (n int, err error) {
	for s.next == s.count {
		if err := s.nextPage(); err != nil {
			return 0, err
		}
	}
	for filled := s.leaf.MaxDefinitionLevel(); n < len(values) && s.next < s.count; n++ {
		var value parquet.Value
		definition := levelAt(s.definitions, s.next)
		if definition == filled {
			if n > 0 && !s.isIndexed && !s.holdsPlain() {
				break // reading on would overwrite the earlier values
			}
			text, err := s.nextText()
			if err != nil {
				return 0, unexpected(err)
			}
			value = parquet.ByteArrayValue(text)
		}
		values[n] = value.Level(levelAt(s.repetitions, s.next), definition, s.leaf.Index())
		s.next++
	}
	return n, nil
}

func levelAt(levels []byte, index int) int {
	if len(levels) == 0 {
		return 0
	}
	return int(levels[index])
}

func (s *Strings) holdsPlain() bool {
	held, _ := s.text.Peek(s.text.Buffered())
	return len(held) >= 4 && int(binary.LittleEndian.Uint32(held)) <= len(held)-4
}

func (s *Strings) nextText() ([]byte, error) {
	if !s.isIndexed {
		return s.takeWithLength()
	}
	if s.nextIndex >= len(s.indexes) || uint(s.indexes[s.nextIndex]) >= uint(len(s.starts)) {
		return nil, errMalformed
	}
	entry := s.dictionary[s.starts[s.indexes[s.nextIndex]]:]
	s.nextIndex++
	return entry[4 : 4+binary.LittleEndian.Uint32(entry)], nil
}

func (s *Strings) takeWithLength() ([]byte, error) {
	length, err := s.take(4)
	if err != nil {
		return nil, err
	}
	return s.take(int(binary.LittleEndian.Uint32(length)))
}

// take returns the page's next bytes, until the buffer is next filled.
func (s *Strings) take(size int) ([]byte, error) {
	switch {
	case size > int(s.page.header.UncompressedPageSize):
		return nil, errMalformed
	case size > bufferSize:
		s.long = slices.Grow(s.long[:0], size)[:size]
		_, err := io.ReadFull(s.text, s.long)
		return s.long, err
	}
	taken, err := s.text.Peek(size)
	_, _ = s.text.Discard(len(taken))
	return taken, err
}

// unexpected keeps the end of a page from passing for the end of the column.
func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
