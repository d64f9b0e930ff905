package dataset

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/table"
	"github.com/rankfold/rankfold/internal/table/celltype"
)

// surveyed is what the quick scan found in one piece.
type surveyed struct {
	File, Piece place
	Survey      table.Survey
	Fields      table.Columns
	Types       []celltype.Type
	AllPreamble bool // the lines above the first row run past the piece
}

func (f *file) needsSurvey() bool { return f.Format != parquet && (!f.InOne || f.Partial) }

// survey scans the text files that are cut into pieces for their quotes and
// lines, and JSON Lines for its fields.
func (d *Dataset) survey(ctx context.Context, files []*file) error {
	wanted := map[int]bool{}
	for _, f := range files {
		if f.needsSurvey() {
			wanted[f.Place.File] = true
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	pieces, err := gather(ctx, d, 0, len(d.plan.Batches), func(parts *source.Reader, split int) (found []surveyed, err error) {
		for part, err := range parts.Open(slices.DeleteFunc(d.firstCopy(split), func(p source.Piece) bool { return !wanted[p.File] })...) {
			if err != nil {
				return nil, err
			}
			if f := d.files[fileOf(part)]; f != nil && f.needsSurvey() {
				piece, err := d.surveyPart(f, part)
				if err != nil {
					return nil, err
				}
				found = append(found, piece)
			}
		}
		return found, nil
	})
	for len(pieces) > 0 {
		end := 1
		for end < len(pieces) && pieces[end].File == pieces[0].File {
			end++
		}
		d.settle(d.files[pieces[0].File], pieces[:end])
		pieces = pieces[end:]
	}
	return err
}

func (d *Dataset) surveyPart(f *file, part *source.Part) (surveyed, error) {
	var surveyor table.Surveyor
	surveyor.Reset(&f.Layout)
	fields := table.NewFields(d.options)
	var above int64
	if part.First {
		above = f.Layout.Above
	}
	for {
		lines, err := part.Next()
		if errors.Is(err, io.EOF) {
			return surveyed{f.Place, pieceOf(part), surveyor.Survey, fields.Names, fields.Types, above > 0}, nil
		}
		if err != nil {
			return surveyed{}, err
		}
		for ; above > 0 && len(lines) > 0; above-- {
			lines = lines[table.SkipLines(lines, 1):]
		}
		surveyor.Add(lines)
		if f.Partial {
			fields.Add(lines)
		}
	}
}

// settle puts the pieces of one file together.
func (d *Dataset) settle(f *file, pieces []surveyed) {
	if f.Partial {
		fields := table.NewFields(d.options)
		fields.Include(f.Layout.Columns, f.Types)
		for _, piece := range pieces {
			fields.Include(piece.Fields, piece.Types)
		}
		f.Layout.Columns, f.Types = fields.Names, fields.Types
	}
	if f.InOne {
		return
	}
	surveys := make([]table.Survey, len(pieces))
	for i, piece := range pieces {
		surveys[i] = piece.Survey
	}
	for i, cut := range table.Cuts(surveys, f.Layout.Above+1) {
		if pieces[0].AllPreamble { // so rare that one thread may read the whole file
			cut = table.Cut{Empty: i > 0, Extra: 1 << 62, Line: f.Layout.Above + 1}
		}
		d.cuts[pieces[i].Piece] = cut
	}
}
