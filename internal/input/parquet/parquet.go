// Package parquet reads Parquet files. A row group belongs to the piece in which it
// starts, unless it is so large that the pieces over it share its rows.
package parquet

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/columnar"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/value/decimal"
)

// Format is Parquet, whatever the file is called.
var Format = format.Format{
	Name: "parquet",
	Signature: func(head []byte) bool {
		return bytes.HasPrefix(head, []byte("PAR1")) && bytes.IndexByte(head, 0) >= 0 || isEncrypted(head)
	},
	Recognize: func(*source.Part, *format.Request) format.Match {
		return format.Match{Evidence: format.ByContent, Sharing: format.Anywhere}
	},
	IsRevised: isRevised,
	NewReader: func(*memory.Budget) format.Reader { return new(reader) },
	Numbered:  true,
}

// isEncrypted tells the magic from a word such as PARENT by the bytes that no text has.
func isEncrypted(head []byte) bool {
	return bytes.HasPrefix(head, []byte(encryptedMagic)) && bytes.IndexByte(head[:min(len(head), 8)], 0) >= 0
}

// isRevised allows for any column whose cells may have had another text in release 1.0.0.
func isRevised(part *source.Part) bool {
	stored, err := part.Stored("Parquet")
	if err != nil {
		return false
	}
	found, err := readFooter(part.Name, stored, stored.Size())
	return errors.Is(err, errEncrypted) || slices.ContainsFunc(found.columns, func(c *column) bool {
		return isBinary(c.leaf.Type()) || c.leaf.Type().Kind() == parquet.Int96
	})
}

// reader keeps the footer of a cut file for its next piece of it.
type reader struct {
	table
	opened  struct{ io.ReaderAt } // the file, as the current piece has opened it
	current int                   // its index
	isCut   bool
	isTable bool
}

func (r *reader) Open(in *format.Input) (*format.Layout, error) {
	stored, err := in.Stored("Parquet")
	if err != nil {
		return nil, err
	}
	r.opened.ReaderAt = stored
	if !r.isCut || r.current != in.Piece.File {
		r.isCut = false
		if err := r.open(in.Name, &r.opened, stored.Size()); err != nil {
			return nil, err
		}
	}
	r.current, r.isCut, r.isTable = in.Piece.File, !in.First || !in.Last, in.Request.IsTable
	if r.isCut {
		r.limit(columnar.Piece{Start: in.Piece.Start, End: in.Piece.End, IsMuch: in.IsMuch})
	}
	r.where = in.Request.Where
	r.setDecimalMark(decimal.Mark(in.Request.Decimal))
	return &format.Layout{Columns: r.names, Types: r.types}, nil
}

func (r *reader) Select(columns []int) {
	if len(columns) == 0 {
		r.where = nil
	} else if !r.isTable {
		r.asText(columns[0])
	}
	r.rows.Select(columns)
}
