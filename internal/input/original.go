package input

import (
	"cmp"
	"errors"

	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/json"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/input/source"
)

// Original is the start of a file or member, unread, for a job that copies it.
type Original struct {
	*source.Part
	Format *format.Format
	// IsIndented says that it is JSON, but not with one record a line.
	IsIndented bool
}

// Original calls use for the file that has these pieces, or for the first member of an
// archive, unless a reader of documents passes over it.
func (r *Reader) Original(pieces []source.Piece, use func(Original) error) error {
	return unlessStopped(r.files.visit(pieces, func(f *format.Format, in *format.Input) error {
		original := Original{Part: in.Part, Format: f}
		original.IsIndented = isRelined(f, in) && !json.MayBeLines(in.Part)
		if original.IsIndented {
			reader := r.files.readerOf(f)
			if layout, err := reader.Open(in); layout == nil {
				return err
			}
			reader.Close()
		}
		return cmp.Or(use(original), errStopped)
	}))
}

func unlessStopped(err error) error {
	if errors.Is(err, errStopped) {
		return nil
	}
	return err
}

func isRelined(f *format.Format, in *format.Input) bool {
	return f == &json.Format && in.Sharing == format.Unshared
}

// RecordLines is where a record lies in its file.
type RecordLines struct {
	Record       int64 // as in its ID
	First, Count int64 // the first line of a file is 1
}

// RecordLines calls each for the records of a file of JSON Lines or CSV, whatever
// --where says of them, until it returns false. It is given all the file's pieces.
func (r *Reader) RecordLines(pieces []source.Piece, each func(RecordLines) bool) error {
	var linesBefore int64
	return unlessStopped(r.files.visit(pieces, func(f *format.Format, in *format.Input) error {
		number, showsLines := in.Piece.Start, in.Sharing == format.Anywhere
		loop := rowLoop{
			choose:  func(*format.Layout) ([]int, error) { return nil, nil },
			skipped: func(error) { number++ },
			each: func(row *record.Row) error {
				number++
				at := RecordLines{Record: number, First: linesBefore + row.Line, Count: 1}
				for column := 0; column < row.Len() && f != &json.Format; column++ {
					at.Count += chunk.CountLineEnds(row.Cell(column))
				}
				if !each(at) {
					return errStopped
				}
				return nil
			},
		}
		if isRelined(f, in) { // its lines are its records only if each can be read
			in.Sharing = format.Anywhere
			loop.choose, loop.skipped = func(*format.Layout) ([]int, error) { return []int{0}, nil }, nil
		}
		err := loop.run(r.files.readerOf(f), in)
		if record.IsBadRow(err) {
			return ErrNotLines
		}
		if showsLines {
			linesBefore += in.LinesRead()
		}
		return err
	}))
}

// ErrNotLines says that a file of JSON only started as JSON Lines does.
var ErrNotLines = errors.New("it does not have one record on each line")
