package json

import (
	"fmt"
	"slices"

	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/value/decimal"
)

// columnReader makes cells of a record's members. A null, a NaN or an absent field
// is a null cell, and an array or object is its JSON.
type columnReader struct {
	names  record.Columns
	index  map[string]int
	wanted []bool
	paths  []field
	marks  []decimal.Mark
	inner  Scanner // of what a path leads to
}

func (c *columnReader) reset(names record.Columns, selected []int, request *format.Request) {
	c.names, c.index = names, make(map[string]int, len(names))
	c.wanted, c.marks = make([]bool, len(names)), make([]decimal.Mark, len(names))
	for i, name := range names {
		c.index[name] = i
	}
	for _, column := range selected {
		c.wanted[column] = true
	}
	c.paths = slices.DeleteFunc(pathsAmong(request.Need), func(path field) bool {
		return !slices.Contains(names, path.Name)
	})
}

func (r *reader) readColumns(data []byte) ([]byte, error) {
	s, c, first := &r.scanner, &r.columns, len(r.cells)
	empty := record.Span{Start: uint32(len(data)), End: uint32(len(data))}
	for range c.names {
		r.cells, r.nulls = append(r.cells, empty), append(r.nulls, true)
	}
	take := func(from *Scanner, column int) {
		start, isString := len(data), from.IsString()
		c.marks[column] = decimal.Unknown
		if isString {
			data, c.marks[column] = from.AppendString(data), decimal.Mark(r.in.Request.Decimal)
		} else if value := from.Value(); string(value) != "null" && string(value) != "NaN" {
			data = append(data, value...)
		}
		r.cells[first+column] = record.Span{Start: uint32(start), End: uint32(len(data))}
		r.nulls[first+column] = !isString && len(data) == start
	}
	for column := 0; s.NextMember(); column++ {
		// Fields mostly come in the same order, which saves looking them up.
		isKnown := column < len(c.names) && c.names[column] == string(s.Name())
		if !isKnown {
			column, isKnown = c.index[string(record.Trim(s.Name()))]
		}
		if isKnown && c.wanted[column] {
			take(s, column)
			continue
		}
		s.Value()
		if !isKnown && !r.in.Request.Only && s.Err() == nil {
			return data, fmt.Errorf("the file has more than %d different fields, too many for columns", mostColumns)
		}
	}
	for i := 0; i < len(c.paths) && s.Err() == nil; i++ {
		if value := c.paths[i].lookUp(s.text[s.start:]); value != nil {
			c.inner.Reset(value)
			take(&c.inner, c.index[c.paths[i].Name])
		}
	}
	return data, s.Err()
}
