package parquet

import (
	"fmt"
	"io"
	"math"

	"github.com/parquet-go/parquet-go/format"

	"github.com/rankfold/rankfold/internal/input/columnar"
	"github.com/rankfold/rankfold/internal/input/parquet/pages"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/input/where"
	"github.com/rankfold/rankfold/internal/value/decimal"
)

// table reads the rows of one file after another. A list is a JSON array.
type table struct {
	footer
	name   string
	stored io.ReaderAt
	rows   columnar.Rows
	where  []*where.Condition

	piece     columnar.Piece
	isTaken   map[int]bool // the row groups that Offer has handed over
	group     int          // the next row group
	before    int64        // the rows of those before it
	openGroup int          // the one that the columns read, or -1
	openEnd   int64        // the row after its last
}

// open reads the footer of a file.
func (p *table) open(name string, stored io.ReaderAt, size int64) (err error) {
	p.closeGroup()
	p.name, p.stored = name, stored
	if p.footer, err = readFooter(name, stored, size); err != nil {
		return err
	}
	p.rows.Reset(name, p.names)
	p.limit(columnar.Piece{End: math.MaxInt64})
	return nil
}

// setDecimalMark says how numbers are written in the columns that hold text.
func (p *table) setDecimalMark(mark decimal.Mark) {
	for i, column := range p.columns {
		if holdsStrings(column.leaf.Type()) {
			p.rows.Marks[i] = mark
		}
	}
}

// asText has a column read for its words: the elements of a list are lines, and
// strings keep their bytes even if they are not UTF-8.
func (p *table) asText(column int) {
	c := p.columns[column]
	if holdsStrings(c.leaf.Type()) {
		c.format = appendBytes
	}
	c.asLines = true
}

// limit starts again, and keeps to the rows of a piece.
func (p *table) limit(piece columnar.Piece) {
	p.piece, p.group, p.before, p.isTaken = piece, 0, 0, map[int]bool{}
}

// Next returns the next batch.
func (p *table) Next() (*record.Row, error) {
	for _, i := range p.rows.Selected {
		if c := p.columns[i]; c.leaf.MaxRepetitionLevel() > 1 && !c.asLines {
			return nil, columnar.NestedLists(p.name, p.names[i])
		}
	}
	row, err := p.advance()
	if err != nil {
		p.closeGroup()
	} else if row == nil {
		return nil, io.EOF
	}
	return row, err
}

func (p *table) advance() (_ *record.Row, err error) {
	defer explain(p.name, &err)
	for p.rows.IsDone() {
		if p.group == len(p.file.RowGroups()) {
			return nil, nil
		}
		if err := p.nextGroup(); err != nil {
			return nil, err
		}
	}
	return p.rows.Next()
}

func (p *table) nextGroup() error {
	number, before := p.group, p.before
	group := &p.file.Metadata().RowGroups[number]
	rows := max(group.NumRows, 0)
	p.group, p.before = number+1, before+rows
	first, end := p.ownRows(group)
	if first == end || p.isTaken[number] || !p.mayPass(group) {
		return nil
	}
	if p.openGroup != number || !p.rows.CanKeep(before+first) {
		if err := p.openColumns(number); err != nil {
			return err
		}
		p.rows.Start(before)
	}
	return p.rows.Keep(before+first, before+end)
}

// ownRows returns which of a group's rows belong to the piece.
func (p *table) ownRows(group *format.RowGroup) (first, end int64) {
	offset := min(max(pages.Start(&group.Columns[0].MetaData), 0), p.file.Size()-1)
	return p.piece.Rows(offset, min(storedSize(group), p.file.Size()-offset), max(group.NumRows, 0))
}

func storedSize(group *format.RowGroup) (size int64) {
	for i := range group.Columns {
		size += group.Columns[i].MetaData.TotalCompressedSize
	}
	return size
}

func (p *table) openColumns(group int) error {
	p.closeGroup()
	for _, i := range p.rows.Selected {
		leaf := p.columns[i].leaf
		about := &p.file.Metadata().RowGroups[group].Columns[leaf.Index()]
		if about.CryptoMetadata.Value != nil {
			return fmt.Errorf("the column %q %w", p.names[i], errEncrypted)
		}
		library := p.file.RowGroups()[group].ColumnChunks()[leaf.Index()]
		p.rows.Columns[i] = p.columns[i].open(&chunk{stored: p.stored, about: about, leaf: leaf, library: library})
	}
	p.openGroup, p.openEnd = group, p.before
	return nil
}

// Close gives the pages back, unless the next piece may go on in them.
func (p *table) Close() {
	if !p.rows.CanKeep(p.openEnd - 1) {
		p.closeGroup()
	}
}

func (p *table) closeGroup() {
	for _, column := range p.columns {
		column.close()
	}
	p.openGroup = -1
	p.rows.Start(0)
}
