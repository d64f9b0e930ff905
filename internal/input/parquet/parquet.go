// Package parquet reads Parquet files. A row group belongs to the piece in which it starts.
package parquet

import (
	"bytes"
	"io"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/value/decimal"
)

// Format is Parquet, whatever the file is called.
var Format = format.Format{
	Name: "parquet",
	Signature: func(head []byte) bool {
		return bytes.HasPrefix(head, []byte("PAR1")) && bytes.IndexByte(head, 0) >= 0
	},
	Recognize: func(*source.Part, *format.Request) format.Match {
		return format.Match{Evidence: format.ByContent, Sharing: format.Anywhere}
	},
	NewReader: func(*memory.Budget) format.Reader { return new(reader) },
	Numbered:  true,
}

// reader keeps the footer of a cut file for its next piece of it.
type reader struct {
	*table
	opened  struct{ io.ReaderAt } // the file, as the current piece has opened it
	file    int
	isCut   bool
	isTable bool
}

func (r *reader) Open(in *format.Input) (*format.Layout, error) {
	stored, err := in.Stored("Parquet")
	if err != nil {
		return nil, err
	}
	r.opened.ReaderAt = stored
	if !r.isCut || r.file != in.Piece.File {
		r.isCut = false
		if r.table, err = openTable(in.Name, &r.opened, stored.Size()); err != nil {
			return nil, err
		}
	}
	r.file, r.isCut, r.isTable = in.Piece.File, !in.First || !in.Last, in.Request.IsTable
	if r.isCut {
		r.limit(in.Piece.Start, in.Piece.End)
	}
	r.setDecimalMark(decimal.Mark(in.Request.Decimal))
	return &format.Layout{Columns: r.names, Types: r.types()}, nil
}

func (r *reader) Select(columns []int) {
	if !r.isTable {
		r.asText(columns[0])
	}
	r.table.Select(columns)
}
