package output

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/klauspost/compress/snappy"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rankfold/rankfold/internal/value/celltype"
)

// parquet-go's writer wants a whole file to itself, but here every thread of
// every rank writes row groups of one file. So this file lays out the pages, in
// the simplest form that every reader knows (nullable columns, plain values,
// Snappy, one page a column chunk), and the library encodes the metadata.

const (
	rowGroupBytes = 2 << 20 // of values, which a thread holds in memory
	longestBound  = 256     // longer text is left out of the statistics
)

type parquetColumn struct {
	Column
	values  []byte
	present []byte // a bit for each row
	nulls   int64
	copied  int // the bytes of values that are in the table's cells
}

// parquetTable collects one row group.
type parquetTable struct {
	columns []parquetColumn
	rows    int
	size    int
	page    []byte
	packed  []byte

	// A row group's bytes depend on where it ends, so a digest is of the cells.
	digest *digest // or nil
	cells  []byte  // row by row
}

func newParquetTable(columns []Column) *parquetTable {
	t := &parquetTable{columns: make([]parquetColumn, len(columns))}
	for i, column := range columns {
		t.columns[i].Column = column
	}
	return t
}

func (t *parquetTable) mark(c *parquetColumn, bit byte) {
	for len(c.present) <= t.rows/8 {
		c.present = append(c.present, 0)
	}
	c.present[t.rows/8] |= bit << (t.rows % 8)
	t.size += 8
	if t.digest != nil {
		t.cells = append(append(t.cells, bit), c.values[c.copied:]...)
		c.copied = len(c.values)
	}
}

func (t *parquetTable) addNull(column int) {
	t.columns[column].nulls++
	t.mark(&t.columns[column], 0)
}

func (t *parquetTable) addBits(c *parquetColumn, bits uint64) {
	c.values = binary.LittleEndian.AppendUint64(c.values, bits)
	t.mark(c, 1)
}

func (t *parquetTable) addString(c *parquetColumn, text []byte) {
	c.values = append(binary.LittleEndian.AppendUint32(c.values, uint32(len(text))), text...)
	t.size += len(text)
	t.mark(c, 1)
}

func (t *parquetTable) addText(column int, text []byte) error {
	c := &t.columns[column]
	switch {
	case c.Type != Text:
		return fmt.Errorf("the column %q holds numbers, but was given the text %q", c.Name, string(text))
	case !c.Kept.IsText() && (c.Kept.Kind != celltype.JSON || len(text) == 0):
		return t.addValue(column, text)
	case len(text) > 1<<28:
		return fmt.Errorf("a cell of the column %q has %d bytes, too many for Parquet; write another format",
			c.Name, len(text))
	case !utf8.Valid(text): // readers refuse the whole file over one such byte
		t.addString(c, bytes.ToValidUTF8(text, []byte("\uFFFD")))
	default:
		t.addString(c, text)
	}
	return nil
}

// addValue adds text to a column that keeps its type from the input.
func (t *parquetTable) addValue(column int, text []byte) error {
	c := &t.columns[column]
	if len(text) == 0 && c.Kept.Kind != celltype.Float {
		t.addNull(column)
		return nil
	}
	values, fits := c.Kept.AppendParquet(c.values, text)
	if !fits {
		return fmt.Errorf("%.60q does not fit the Parquet type of the column %q; write another format",
			string(text), c.Name)
	}
	c.values = values
	t.mark(c, 1)
	return nil
}

func (t *parquetTable) addInt(column int, value int64) error {
	switch c := &t.columns[column]; c.Type {
	case Int:
		t.addBits(c, uint64(value))
	case Float:
		t.addBits(c, math.Float64bits(float64(value)))
	case Text:
		return t.addText(column, strconv.AppendInt(make([]byte, 0, 32), value, 10))
	}
	return nil
}

func (t *parquetTable) addFloat(column int, value float64) error {
	switch c := &t.columns[column]; c.Type {
	case Int:
		return fmt.Errorf("the column %q holds integers, but was given %v", c.Name, value)
	case Float:
		t.addBits(c, math.Float64bits(value))
	case Text:
		return t.addText(column, AppendFloat(make([]byte, 0, 32), value))
	}
	return nil
}

// appendGroup encodes the collected rows and starts afresh.
func (t *parquetTable) appendGroup(to []byte) ([]byte, rowGroup, error) {
	group := rowGroup{Rows: int64(t.rows)}
	defer func() { t.rows, t.size = 0, 0 }()
	if t.digest != nil {
		t.digest.add(t.cells)
		t.cells = t.cells[:0]
	}
	for i := range t.columns {
		c := &t.columns[i]
		// The definition levels are one bit-packed run, with its length in front.
		t.page = binary.AppendUvarint(append(t.page[:0], 0, 0, 0, 0), uint64(len(c.present))<<1|1)
		t.page = append(t.page, c.present...)
		binary.LittleEndian.PutUint32(t.page, uint32(len(t.page)-4))
		t.page = c.appendValues(t.page)
		t.packed = snappy.Encode(t.packed[:cap(t.packed)], t.page)
		header, err := thrift.Marshal(new(thrift.CompactProtocol), &format.PageHeader{
			Type:                 format.DataPage,
			UncompressedPageSize: int32(len(t.page)),
			CompressedPageSize:   int32(len(t.packed)),
			CRC:                  int32(crc32.ChecksumIEEE(t.packed)),
			DataPageHeader: thrift.New(format.DataPageHeader{
				NumValues:               int32(t.rows),
				Encoding:                format.Plain,
				DefinitionLevelEncoding: format.RLE,
				RepetitionLevelEncoding: format.RLE,
				Statistics:              format.Statistics{NullCount: c.nulls},
			}),
		})
		if err != nil {
			return to, group, err
		}
		to = append(append(to, header...), t.packed...)
		chunk := columnChunk{
			Size: int64(len(header) + len(t.packed)), PlainSize: int64(len(header) + len(t.page)), Nulls: c.nulls,
		}
		if least, most := c.bounds(); len(least) > 0 && max(len(least), len(most)) <= longestBound {
			chunk.Least, chunk.Most = slices.Clone(least), slices.Clone(most)
		}
		group.Chunks = append(group.Chunks, chunk)
		c.values, c.present, c.nulls, c.copied = c.values[:0], c.present[:0], 0, 0
	}
	return to, group, nil
}

// appendValues packs booleans, which are collected a byte each, into bits.
func (c *parquetColumn) appendValues(page []byte) []byte {
	if c.Kept.Kind != celltype.Bool {
		return append(page, c.values...)
	}
	for i, bit := range c.values {
		if i%8 == 0 {
			page = append(page, 0)
		}
		page[len(page)-1] |= bit << (i % 8)
	}
	return page
}

// bounds returns the least and greatest value, by which a reader skips row
// groups. Floats have none, as NaN has no place in their order.
func (c *parquetColumn) bounds() (least, most []byte) {
	size := c.cellType().SignedBytes()
	signed := func(value []byte) int64 {
		if size == 4 {
			return int64(int32(binary.LittleEndian.Uint32(value)))
		}
		return int64(binary.LittleEndian.Uint64(value))
	}
	for rest := c.values; len(rest) > 0 && size > 0; rest = rest[size:] {
		if least == nil || signed(rest) < signed(least) {
			least = rest[:size]
		}
		if most == nil || signed(rest) > signed(most) {
			most = rest[:size]
		}
	}
	for rest, isText := c.values, c.cellType().IsText(); len(rest) > 0 && isText; {
		text := rest[4:][:binary.LittleEndian.Uint32(rest)]
		if least == nil || bytes.Compare(text, least) < 0 {
			least = text
		}
		if bytes.Compare(text, most) > 0 {
			most = text
		}
		rest = rest[4+len(text):]
	}
	return least, most
}
