package parquet

import (
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"

	"github.com/rankfold/rankfold/internal/input/columnar"
	"github.com/rankfold/rankfold/internal/input/parquet/pages"
)

// column reads one leaf, one row group after another. It is the columnar.Speller of
// the chunks that flat does not read.
type column struct {
	leaf    *parquet.Column
	filled  int // the definition level from which the innermost list has an element
	format  valueFormat
	asLines bool

	cells  columnar.Cells
	flat   *flat
	values valueReader
	buffer []parquet.Value
	ready  []parquet.Value
}

// valueReader gives at least one value, or an error.
type valueReader interface {
	parquet.ValueReader
	Close()
}

// streamedFrom is the size of a column chunk from which a stream takes less
// memory than whole pages, unless it is little more than indexes.
const streamedFrom = 512 << 10

func (c *column) open(chunk *chunk) columnar.Column {
	size, values := chunk.about.MetaData.TotalUncompressedSize, chunk.about.MetaData.NumValues
	isFlat := !c.asLines && canBeFlat(c.leaf)
	switch {
	case size >= streamedFrom && pages.CanRead(chunk.about) && (!isFlat || size/4 > values):
		c.values = pages.Open(chunk.stored, chunk.about, c.leaf)
	case isFlat:
		if c.flat == nil {
			c.flat = newFlat(c.leaf, c.format)
		}
		c.flat.open(chunk)
		return c.flat
	default:
		c.values = &pagedValues{chunk: chunk}
	}
	c.cells.Speller = c
	c.cells.Drop()
	return &c.cells
}

func (c *column) close() {
	if c.values != nil {
		c.values.Close()
	}
	if c.flat != nil {
		c.flat.close()
	}
	c.values, c.ready = nil, nil
}

// fill makes at least one value ready, or returns io.EOF.
func (c *column) fill() error {
	if len(c.ready) > 0 {
		return nil
	}
	if c.buffer == nil {
		c.buffer = make([]parquet.Value, 256)
	}
	n, err := c.values.ReadValues(c.buffer)
	c.ready = c.buffer[:n]
	return err
}

func (c *column) AppendCell(dst []byte) (_ []byte, isNull bool, err error) {
	if err := c.fill(); err != nil {
		return dst, false, err
	}
	value := c.ready[0]
	switch {
	case value.RepetitionLevel() > 0:
		return dst, false, errors.New("a row starts inside a list")
	case c.filled > 0 && c.asLines:
		dst, err = c.appendLines(dst)
	case c.filled > 0:
		dst, err = c.appendList(dst)
	case value.IsNull():
		c.ready = c.ready[1:]
		return dst, true, nil
	default:
		dst, c.ready = c.format(dst, value), c.ready[1:]
	}
	return dst, value.DefinitionLevel() < c.filled-1, err
}

func (c *column) Skip(rows int64) error {
	stream, isStreamed := c.values.(*pages.Strings)
	for ; rows > 0; rows-- {
		if isStreamed && len(c.ready) == 0 && c.filled == 0 {
			skipped, err := stream.SkipPages(rows - 1)
			if err != nil {
				return err
			}
			rows -= skipped
		}
		err := c.fill()
		if err == nil && c.filled == 0 {
			c.ready = c.ready[1:]
		}
		for more := c.filled > 0; more && err == nil; {
			more, err = c.nextElement()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *column) appendList(dst []byte) ([]byte, error) {
	if level := c.ready[0].DefinitionLevel(); level < c.filled {
		c.ready = c.ready[1:]
		if level < c.filled-1 {
			return dst, nil
		}
		return append(dst, "[]"...), nil
	}
	for before := byte('['); ; before = ',' {
		dst = appendJSON(append(dst, before), c.ready[0], c.format)
		if more, err := c.nextElement(); !more {
			return append(dst, ']'), err
		}
	}
}

func (c *column) appendLines(dst []byte) ([]byte, error) {
	for {
		if !c.ready[0].IsNull() {
			dst = append(c.format(dst, c.ready[0]), '\n')
		}
		if more, err := c.nextElement(); !more {
			return dst, err
		}
	}
}

// nextElement moves on one value, and reports whether that is in the same row.
func (c *column) nextElement() (bool, error) {
	c.ready = c.ready[1:]
	if err := c.fill(); errors.Is(err, io.EOF) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return c.ready[0].RepetitionLevel() > 0, nil
}
