package parquet

import (
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rankfold/rankfold/internal/input/parquet/pages"
)

// chunk has the library decode one whole page of a column chunk after another.
type chunk struct {
	stored  io.ReaderAt
	about   *format.ColumnChunk
	leaf    *parquet.Column
	library parquet.ColumnChunk

	pages parquet.Pages
	page  parquet.Page
	count int // of the data pages so far
	nulls *pages.Nulls
}

// next returns a page that lasts until the next call.
func (c *chunk) next() (_ parquet.Page, err error) {
	if c.pages == nil {
		c.pages = c.library.Pages()
	}
	parquet.Release(c.page)
	c.page, err = c.pages.ReadPage()
	c.count++
	if err == nil || errors.Is(err, io.EOF) {
		return c.page, err
	}
	if c.nulls == nil {
		c.nulls = pages.OpenNulls(c.stored, c.about, c.leaf)
	}
	if page := c.nulls.Page(c.count); page != nil {
		return page, nil
	}
	return nil, err
}

func (c *chunk) Close() {
	parquet.Release(c.page)
	if c.pages != nil {
		_ = c.pages.Close() // it only frees buffers
	}
}

// pagedValues gives the values of a chunk's pages.
type pagedValues struct {
	*chunk
	values parquet.ValueReader
}

func (v *pagedValues) ReadValues(into []parquet.Value) (n int, err error) {
	for n == 0 && err == nil {
		if v.values == nil {
			page, err := v.next()
			if err != nil {
				return 0, err
			}
			v.values = page.Values()
		}
		if n, err = v.values.ReadValues(into); errors.Is(err, io.EOF) {
			v.values, err = nil, nil
		}
	}
	return n, err
}
