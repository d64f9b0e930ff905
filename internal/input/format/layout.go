package format

import (
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/value/celltype"
	"github.com/rankfold/rankfold/internal/value/decimal"
)

// Layout is what must be known to read a file from any record on. It travels between ranks.
type Layout struct {
	Columns record.Columns  // none if the file has no records at all
	Types   []celltype.Type // by column; nil if the format has only text
	// Sparse says that each record names its own fields, so that none is missing from
	// the file. For documents, the columns then are the request's fields.
	Sparse bool
	// Doubt, if not empty, tells the user of a line that may be data and is not
	// read as such.
	Doubt string
	Above int64 // lines above the first record

	// Of separated text:
	Separator byte
	NoQuotes  bool
	Marks     []decimal.Mark // by column
	Widest    int            // the most cells in a row, counting empty ones past the columns
}

// Survey is what a quick scan finds in one piece of a file, which is whole lines.
type Survey struct {
	Bytes, Lines int64
	AllPreamble  bool // the lines above the first record run past the piece
	// EndsQuoted says whether the piece ends inside a quoted cell, if it starts
	// outside one (0) or inside one (1).
	EndsQuoted [2]bool
	// FirstRow and LinesBefore place the first row that starts in the piece, or
	// at its end, if the piece starts inside a cell. FirstRow is 0 if none does.
	FirstRow, LinesBefore int64
	// Overhang is how far past the piece its last record ends, in a format that states lengths.
	Overhang int64

	Columns record.Columns // that a Sparse format has met in the piece
	Types   []celltype.Type
}

// Cut says where the records that belong to a piece lie.
type Cut struct {
	Empty bool  // no record belongs to it, and it is not opened
	Skip  int64 // bytes at its start that end an earlier record
	Extra int64 // bytes past its end that end its last record
	Line  int64 // the line on which its first record starts
}
