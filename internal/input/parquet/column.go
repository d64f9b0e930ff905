package parquet

import (
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"
)

// column reads one leaf of one row group.
type column struct {
	leaf    *parquet.Column
	filled  int
	format  valueFormat
	asLines bool
	values  valueReader
	buffer  []parquet.Value
	ready   []parquet.Value
	wasNull bool // the last cell
}

// valueReader gives at least one value, or an error.
type valueReader interface {
	parquet.ValueReader
	Close()
}

// pagedValues has the library decode one whole page after another.
type pagedValues struct {
	pages  parquet.Pages
	page   parquet.Page
	values parquet.ValueReader
}

func (v *pagedValues) ReadValues(into []parquet.Value) (n int, err error) {
	for n == 0 && err == nil {
		if v.values == nil {
			parquet.Release(v.page)
			if v.page, err = v.pages.ReadPage(); err != nil {
				return 0, err
			}
			v.values = v.page.Values()
		}
		if n, err = v.values.ReadValues(into); errors.Is(err, io.EOF) {
			v.values, err = nil, nil
		}
	}
	return n, err
}

func (v *pagedValues) Close() {
	parquet.Release(v.page)
	_ = v.pages.Close() // it only frees buffers
}

func (c *column) close() {
	if c.values != nil {
		c.values.Close()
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

func (c *column) appendCell(dst []byte) ([]byte, error) {
	if len(c.ready) == 0 {
		if err := c.fill(); err != nil {
			return dst, err
		}
	}
	c.wasNull = c.ready[0].DefinitionLevel() < c.filled-1 // if it is a list
	if c.filled > 0 && c.asLines {
		return c.appendLines(dst)
	} else if c.filled > 0 {
		return c.appendList(dst)
	}
	value := c.ready[0]
	c.ready, c.wasNull = c.ready[1:], value.IsNull()
	if c.wasNull {
		return dst, nil
	}
	return c.format(dst, value), nil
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
