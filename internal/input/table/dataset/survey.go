package dataset

import (
	"context"
	"slices"

	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/input/table"
	"github.com/rankfold/rankfold/internal/value/celltype"
)

// surveyed is what the quick scan found in one piece.
type surveyed struct {
	File, Piece place
	Rows        source.RowSurvey
	Fields      table.Columns
	Types       []celltype.Type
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
	fields := table.NewFields(d.options)
	rows, err := part.SurveyRows(&f.Layout, func(lines []byte) {
		if f.Partial {
			fields.Add(lines)
		}
	})
	return surveyed{f.Place, pieceOf(part), rows, fields.Names, fields.Types}, err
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
	surveys := make([]source.RowSurvey, len(pieces))
	for i, piece := range pieces {
		surveys[i] = piece.Rows
	}
	for i, cut := range source.RowCuts(&f.Layout, surveys) {
		d.cuts[pieces[i].Piece] = cut
	}
}
