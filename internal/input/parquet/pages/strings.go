// Package pages reads a Parquet column of strings as a stream. The library holds
// each page two or three times over, and some writers make pages of 100 MB. Only
// the usual encodings and codecs are known here; the rest is left to the library.
package pages

import (
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// oldDictionary is format.RLEDictionary as older writers name it.
const oldDictionary = format.PlainDictionary //nolint:staticcheck // such files are common

var errMalformed = errors.New("a page does not hold what its header says")

// Strings reads the values of one column in one row group.
type Strings struct {
	leaf *parquet.Column
	unpacked
	dictionary dictionary
	isStarted  bool

	next, count              int // the current page's values, nulls too
	repetitions, definitions []byte
	isIndexed                bool
	indexes                  []int32
	nextIndex                int
}

// idle keeps buffers from one row group to the next.
var idle = sync.Pool{New: func() any { return new(Strings) }}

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
	s.start(file, &chunk.MetaData, leaf)
	return s
}

// Close gives the buffers back.
func (s *Strings) Close() {
	s.start(nil, new(format.ColumnMetaData), nil)
	idle.Put(s)
}

func (s *Strings) start(file io.ReaderAt, chunk *format.ColumnMetaData, leaf *parquet.Column) {
	s.leaf, s.next, s.count, s.isStarted = leaf, 0, 0, false
	s.reset(file, chunk)
	s.dictionary.reset(file, chunk)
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
			if n > 0 && !s.holdsText() {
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

func (s *Strings) holdsText() bool {
	if !s.isIndexed {
		return s.holdsValue()
	}
	return s.nextIndex < len(s.indexes) && s.dictionary.holds(s.indexes[s.nextIndex])
}

func (s *Strings) nextText() ([]byte, error) {
	if !s.isIndexed {
		return s.takeWithLength()
	}
	if s.nextIndex >= len(s.indexes) {
		return nil, errMalformed
	}
	s.nextIndex++
	return s.dictionary.entry(s.indexes[s.nextIndex-1])
}

// unexpected keeps the end of a page from passing for the end of the column.
func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
