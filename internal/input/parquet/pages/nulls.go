package pages

import (
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"
)

// Nulls reads the pages of version 2 that store levels and nothing else. Spark writes
// them where all values are null, and the library fails to decompress the nothing.
type Nulls struct {
	levels Strings
	count  int // of the data pages so far
}

// OpenNulls returns a reader for a column chunk of any type.
func OpenNulls(file io.ReaderAt, chunk *format.ColumnChunk, leaf *parquet.Column) *Nulls {
	n := &Nulls{levels: Strings{leaf: leaf}}
	n.levels.page.reset(file, &chunk.MetaData)
	return n
}

// Page returns the data page with a number from 1, or nil if it is not such a page.
// The numbers must rise.
func (n *Nulls) Page(number int) parquet.Page {
	page := &n.levels.page
	for n.count < number {
		if page.advance() != nil {
			return nil
		}
		if page.header.Type != format.DictionaryPage {
			n.count++
		}
	}
	header := &page.header.DataPageHeaderV2.V
	if page.header.Type != format.DataPageV2 || header.NumValues < 0 || header.NumNulls != header.NumValues ||
		page.header.CompressedPageSize != header.RepetitionLevelsByteLength+header.DefinitionLevelsByteLength {
		return nil
	}
	if page.verify() != nil || n.levels.readLevels(header) != nil {
		return nil
	}
	return &nullPage{levels: &n.levels, count: int(header.NumValues)}
}

// nullPage has those methods of a page that reading needs.
type nullPage struct {
	parquet.Page
	levels      *Strings
	next, count int
}

func (p *nullPage) NumValues() int64               { return int64(p.count) }
func (p *nullPage) NumNulls() int64                { return int64(p.count) }
func (p *nullPage) DefinitionLevels() []byte       { return p.levels.definitions }
func (p *nullPage) Dictionary() parquet.Dictionary { return nil }
func (p *nullPage) Data() encoding.Values          { return encoding.Values{} }
func (p *nullPage) Values() parquet.ValueReader    { return p }

func (p *nullPage) ReadValues(values []parquet.Value) (n int, err error) {
	for ; n < len(values) && p.next < p.count; n, p.next = n+1, p.next+1 {
		repetition, definition := levelAt(p.levels.repetitions, p.next), levelAt(p.levels.definitions, p.next)
		values[n] = parquet.NullValue().Level(repetition, definition, p.levels.leaf.Index())
	}
	if p.next == p.count {
		return n, io.EOF
	}
	return n, nil
}
