package parquet

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/rankfold/rankfold/internal/input/parquet/pages"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/value/celltype"
	"github.com/rankfold/rankfold/internal/value/decimal"
)

// table reads the rows of one file, with every value as text. A field of a
// struct is the column «struct.field», and a list is a JSON array.
type table struct {
	file     *parquet.File
	stored   io.ReaderAt
	names    record.Columns
	columns  []*column
	selected []int
	start    int64 // the row groups that start in these stored bytes are read
	end      int64
	group    int   // the next row group
	left     int64 // rows in the current one
	row      record.Row
	cells    []record.Span // of a batch of rows
	nulls    []bool
}

// The limits of a batch.
const (
	batchRows  = 128
	batchCells = 16 << 10
	batchBytes = 64 << 10
)

// streamedFrom is the size of a column chunk from which a stream takes less
// memory than whole pages.
const streamedFrom = 512 << 10

// openTable reads the footer of a Parquet file.
func openTable(name string, stored io.ReaderAt, size int64) (p *table, err error) {
	defer explain(name, &err)
	file, err := parquet.OpenFile(stored, size,
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(64<<10))
	if err != nil {
		return nil, err
	}
	p = &table{file: file, stored: stored, end: size}
	p.addColumns(file.Root(), 0)
	for i := range p.columns {
		p.selected = append(p.selected, i)
	}
	p.row = record.Row{File: name, Marks: make([]decimal.Mark, len(p.columns))}
	return p, nil
}

// explain names the file in an error. The library also panics on some
// damaged files.
func explain(name string, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
	if *err != nil {
		*err = fmt.Errorf("cannot read the Parquet file %s, which may be damaged or cut short: %s",
			name, (*err).Error())
	}
}

// addColumns adds the leaves under node. filled is the definition level from
// which the innermost list around them has an element.
func (p *table) addColumns(node *parquet.Column, filled int) {
	for _, child := range node.Columns() {
		level := filled
		if child.Repeated() {
			level = child.MaxDefinitionLevel()
		}
		if !child.Leaf() {
			p.addColumns(child, level)
			continue
		}
		name := strings.Join(child.Path(), ".")
		if child.MaxRepetitionLevel() > 0 {
			name = strings.NewReplacer(".list.element", "", ".list.item", "", ".key_value", "").Replace(name)
		}
		p.names = append(p.names, strings.Trim(name, " \t"))
		p.columns = append(p.columns, &column{leaf: child, filled: level, format: formatFor(child.Type())})
	}
}

// types returns the types of the columns.
func (p *table) types() (types []celltype.Type) {
	for _, column := range p.columns {
		types = append(types, celltype.OfParquet(column.leaf))
	}
	return types
}

// Select leaves the other columns unread, and their cells empty.
func (p *table) Select(columns []int) {
	p.selected = slices.Compact(slices.Sorted(slices.Values(columns)))
}

// setDecimalMark says how numbers are written in the columns that hold text.
func (p *table) setDecimalMark(mark decimal.Mark) {
	for i, column := range p.columns {
		if t := column.leaf.Type(); t.Kind() == parquet.ByteArray && !isDecimal(t) {
			p.row.Marks[i] = mark
		}
	}
}

// asText has a column read for its words: the elements of a list are lines, and
// strings keep their bytes even if they are not UTF-8.
func (p *table) asText(column int) {
	c := p.columns[column]
	if t := c.leaf.Type(); t.Kind() == parquet.ByteArray && !isDecimal(t) {
		c.format = func(dst []byte, v parquet.Value) []byte { return append(dst, v.ByteArray()...) }
	}
	c.asLines = true
}

// limit starts again, and keeps to the row groups that start in a range of the stored bytes.
func (p *table) limit(start, end int64) {
	p.start, p.end, p.group, p.left, p.row.Line = start, end, 0, 0, 0
}

// Next returns the next batch.
func (p *table) Next() (*record.Row, error) {
	for _, i := range p.selected {
		if c := p.columns[i]; c.leaf.MaxRepetitionLevel() > 1 && !c.asLines {
			return nil, fmt.Errorf("%s: the column %q has lists within lists, which cannot be read as cells; "+
				"save the table without it", p.row.File, p.names[i])
		}
	}
	if err := p.advance(); err != nil {
		return nil, err
	}
	if p.left < 0 {
		return nil, io.EOF
	}
	return &p.row, nil
}

// advance reads a batch of rows.
func (p *table) advance() (err error) {
	defer explain(p.row.File, &err)
	for p.left <= 0 && p.group < len(p.file.RowGroups()) {
		p.nextGroup()
	}
	if p.left <= 0 {
		p.left = -1
		return nil
	}
	width := len(p.columns)
	if p.cells == nil {
		size := max(min(batchRows, batchCells/width), 1) * width
		p.cells, p.nulls = make([]record.Span, size), make([]bool, size)
	}
	data, rows := p.row.Data[:0], 0
	for at := 0; at < len(p.cells) && p.left > 0 && len(data) < batchBytes; at += width {
		for _, i := range p.selected {
			start := len(data)
			if data, err = p.columns[i].appendCell(data); err != nil {
				return fmt.Errorf("column %q: %w", p.names[i], err)
			}
			p.cells[at+i] = record.Span{Start: uint32(start), End: uint32(len(data))}
			p.nulls[at+i] = p.columns[i].wasNull
		}
		rows, p.left = rows+1, p.left-1
	}
	p.row.Data, p.row.Cells, p.row.Nulls, p.row.Ahead = data, p.cells[:width], p.nulls[:width], rows-1
	p.row.Line++
	return nil
}

func (p *table) nextGroup() {
	group, chunks := p.file.RowGroups()[p.group], p.file.Metadata().RowGroups[p.group].Columns
	p.group++
	offset := min(max(pages.Start(&chunks[0].MetaData), 0), p.file.Size()-1)
	if offset < p.start || offset >= p.end {
		p.row.Line += group.NumRows()
		return
	}
	p.Close()
	p.left = group.NumRows()
	for _, i := range p.selected {
		column := p.columns[i]
		chunk := &chunks[column.leaf.Index()]
		if chunk.MetaData.TotalUncompressedSize >= streamedFrom && pages.CanRead(chunk) {
			column.values = pages.Open(p.stored, chunk, column.leaf)
		} else {
			column.values = &pagedValues{pages: group.ColumnChunks()[column.leaf.Index()].Pages()}
		}
	}
}

// Close gives the pages back.
func (p *table) Close() {
	for _, column := range p.columns {
		column.close()
	}
}
