package table

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/rankfold/rankfold/internal/input/parquet/pages"
	"github.com/rankfold/rankfold/internal/value/celltype"
	"github.com/rankfold/rankfold/internal/value/decimal"
)

// Parquet reads the rows of a Parquet file, with every value as text. A field
// of a struct is the column «struct.field», and a list is a JSON array.
type Parquet struct {
	file     *parquet.File
	stored   io.ReaderAt
	names    Columns
	columns  []*parquetColumn
	selected []int
	start    int64 // the row groups that start in these stored bytes are read
	end      int64
	group    int   // the next row group
	left     int64 // rows in the current one
	row      Row
	cells    []Span // of a batch of rows
	nulls    []bool
}

// streamedFrom is the size of a column chunk from which a stream takes less
// memory than whole pages.
const streamedFrom = 512 << 10

// OpenParquet reads the footer of a Parquet file.
func OpenParquet(name string, stored io.ReaderAt, size int64) (p *Parquet, err error) {
	defer explainParquet(name, &err)
	file, err := parquet.OpenFile(stored, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(64<<10))
	if err != nil {
		return nil, err
	}
	p = &Parquet{file: file, stored: stored, end: size}
	p.addColumns(file.Root(), 0)
	for i := range p.columns {
		p.selected = append(p.selected, i)
	}
	p.row = Row{file: name, marks: make([]decimal.Mark, len(p.columns))}
	return p, nil
}

// explainParquet names the file in an error. The library also panics on some
// damaged files.
func explainParquet(name string, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
	if *err != nil {
		*err = fmt.Errorf("cannot read the Parquet file %s, which may be damaged or cut short: %s", name, (*err).Error())
	}
}

// addColumns adds the leaves under node. filled is the definition level from
// which the innermost list around them has an element.
func (p *Parquet) addColumns(node *parquet.Column, filled int) {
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
		p.columns = append(p.columns, &parquetColumn{leaf: child, filled: level, format: formatFor(child.Type())})
	}
}

// Columns returns the names of the columns.
func (p *Parquet) Columns() Columns { return p.names }

// Types returns the types of the columns.
func (p *Parquet) Types() (types []celltype.Type) {
	for _, column := range p.columns {
		types = append(types, celltype.OfParquet(column.leaf))
	}
	return types
}

// Select leaves the other columns unread, and their cells empty.
func (p *Parquet) Select(columns []int) {
	p.selected = slices.Compact(slices.Sorted(slices.Values(columns)))
}

// SetDecimalMark says how numbers are written in the columns that hold text.
func (p *Parquet) SetDecimalMark(mark decimal.Mark) {
	for i, column := range p.columns {
		if t := column.leaf.Type(); t.Kind() == parquet.ByteArray && !isDecimal(t) {
			p.row.marks[i] = mark
		}
	}
}

// AsText has a column read for its words: the elements of a list are lines, and
// strings keep their bytes even if they are not UTF-8.
func (p *Parquet) AsText(column int) {
	c := p.columns[column]
	if t := c.leaf.Type(); t.Kind() == parquet.ByteArray && !isDecimal(t) {
		c.format = func(dst []byte, v parquet.Value) []byte { return append(dst, v.ByteArray()...) }
	}
	c.asLines = true
}

// Limit starts again, and keeps to the row groups that start in a range of the stored bytes.
func (p *Parquet) Limit(start, end int64) {
	p.start, p.end, p.group, p.left, p.row.line = start, end, 0, 0, 0
}

// Next returns the next row.
func (p *Parquet) Next() (*Row, error) {
	if p.row.ahead > 0 {
		p.row.Skip(1)
		return &p.row, nil
	}
	for _, i := range p.selected {
		if c := p.columns[i]; c.leaf.MaxRepetitionLevel() > 1 && !c.asLines {
			return nil, fmt.Errorf("%s: the column %q has lists within lists, which cannot be read as cells; save the table without it", p.row.file, p.names[i])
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
func (p *Parquet) advance() (err error) {
	defer explainParquet(p.row.file, &err)
	for p.left <= 0 && p.group < len(p.file.RowGroups()) {
		p.nextGroup()
	}
	if p.left <= 0 {
		p.left = -1
		return nil
	}
	width := len(p.columns)
	if p.cells == nil {
		size := max(min(batchRows, windowSize/4/width), 1) * width
		p.cells, p.nulls = make([]Span, size), make([]bool, size)
	}
	data, rows := p.row.data[:0], 0
	for at := 0; at < len(p.cells) && p.left > 0 && len(data) < windowSize; at += width {
		for _, i := range p.selected {
			start := len(data)
			if data, err = p.columns[i].appendCell(data); err != nil {
				return fmt.Errorf("column %q: %w", p.names[i], err)
			}
			p.cells[at+i], p.nulls[at+i] = Span{uint32(start), uint32(len(data))}, p.columns[i].wasNull
		}
		rows, p.left = rows+1, p.left-1
	}
	p.row.data, p.row.cells, p.row.nulls, p.row.ahead = data, p.cells[:width], p.nulls[:width], rows-1
	p.row.line++
	return nil
}

func (p *Parquet) nextGroup() {
	group, chunks := p.file.RowGroups()[p.group], p.file.Metadata().RowGroups[p.group].Columns
	p.group++
	offset := min(max(pages.Start(&chunks[0].MetaData), 0), p.file.Size()-1)
	if offset < p.start || offset >= p.end {
		p.row.line += group.NumRows()
		return
	}
	p.Close()
	p.left = group.NumRows()
	for _, i := range p.selected {
		column := p.columns[i]
		if chunk := &chunks[column.leaf.Index()]; chunk.MetaData.TotalUncompressedSize >= streamedFrom && pages.CanRead(chunk) {
			column.values = pages.Open(p.stored, chunk, column.leaf)
		} else {
			column.values = &pagedValues{pages: group.ColumnChunks()[column.leaf.Index()].Pages()}
		}
	}
}

// Close gives the pages back.
func (p *Parquet) Close() {
	for _, column := range p.columns {
		column.close()
	}
}
