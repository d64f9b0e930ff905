package source

import (
	"context"
	"errors"
	"io"
	"math"
	"runtime"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/input/table"
)

// RowSurvey is what a quick scan finds in a piece of a table. A piece does not
// show whether it starts inside a quoted cell, so RowCuts needs them all.
type RowSurvey struct {
	Survey      table.Survey
	AllPreamble bool // the lines above the first row run past the piece
}

// SurveyRows reads the part, and shows each stretch of whole lines to look.
func (p *Part) SurveyRows(layout *table.Layout, look func(lines []byte)) (RowSurvey, error) {
	surveyor := &p.reader.surveyor
	surveyor.Reset(layout)
	var above int64
	if p.First {
		above = layout.Above
	}
	for {
		lines, err := p.Next()
		if errors.Is(err, io.EOF) {
			return RowSurvey{surveyor.Survey, above > 0}, nil
		} else if err != nil {
			return RowSurvey{}, err
		}
		for ; above > 0 && len(lines) > 0; above-- {
			lines = lines[table.SkipLines(lines, 1):]
		}
		surveyor.Add(lines)
		look(lines)
	}
}

// RowCuts gives each row of a file to the piece in which it starts.
func RowCuts(layout *table.Layout, pieces []RowSurvey) []table.Cut {
	surveys := make([]table.Survey, len(pieces))
	for i := range pieces {
		surveys[i] = pieces[i].Survey
	}
	cuts := table.Cuts(surveys, layout.Above+1)
	if pieces[0].AllPreamble { // so rare that one thread may read the whole file
		for i := range cuts {
			cuts[i] = table.Cut{Empty: i > 0, Extra: math.MaxInt64, Line: layout.Above + 1}
		}
	}
	return cuts
}

// RowText returns the text of the rows that belong to the part.
func (p *Part) RowText(cut table.Cut) (io.Reader, error) {
	text := io.MultiReader(p, io.LimitReader(p.Beyond(), cut.Extra))
	if cut.Empty {
		return io.LimitReader(text, 0), nil
	}
	_, err := io.CopyN(io.Discard, text, cut.Skip)
	return text, err
}

// CutTable is what the pieces of a SeparatedValues file need to know of the rest.
type CutTable struct {
	Layout table.Layout
	Cuts   map[int64]table.Cut // by the start of the piece
}

// OpenSeparated returns the rows of a part whose format is SeparatedValues.
func (p *Part) OpenSeparated() (*table.Separated, error) {
	plan := p.reader.plan
	if p.First && p.Last {
		return table.Open(p.Name, p, plan.Options.tableOptions())
	}
	whole := plan.Tables[p.Piece.File]
	cut, rows := whole.Cuts[p.Piece.Start], &p.reader.separated
	text, err := p.RowText(cut)
	if rows.Reset(p.Name, text, &whole.Layout, cut.Line); p.First {
		rows.SkipPreamble()
	}
	return rows, err
}

func (o *Options) tableOptions() table.Options {
	options := o.Table
	options.Need = []string{o.TextField()}
	return options
}

// isWorthSurveying reports whether a file is so much of the input that the others
// cannot keep the threads busy. The listing rank surveys it alone.
func (p *Plan) isWorthSurveying(file File) bool { return file.Size > p.Bytes()/4 }

// surveyTable scans the pieces of a file, which start at 0 and at the cut points.
func (p *Plan) surveyTable(ctx context.Context, file int, cutPoints []int64) (*CutTable, error) {
	ends := append(append([]int64{0}, cutPoints...), p.File(file).Size)
	readers := make([]*Reader, runtime.GOMAXPROCS(0))
	for i := range readers {
		readers[i] = NewReader(p, memory.NewBudget(math.MaxInt64), nil)
		defer readers[i].Close()
	}
	whole := &CutTable{Cuts: map[int64]table.Cut{}}
	err := readers[0].visit(Piece{File: file, End: ends[1]}, func(part *Part) error {
		head, err := table.ReadHead(io.MultiReader(part, part.Beyond()))
		if err != nil {
			return err
		}
		layout, err := table.Detect(part.Name, head, p.Options.tableOptions())
		if err == nil {
			whole.Layout = *layout
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	surveys := make([]RowSurvey, len(ends)-1)
	err = parallel.Each(ctx, len(readers), len(surveys), func(_ context.Context, thread, i int) error {
		return readers[thread].visit(Piece{File: file, Start: ends[i], End: ends[i+1]}, func(part *Part) (err error) {
			surveys[i], err = part.SurveyRows(&whole.Layout, func([]byte) {})
			return err
		})
	})
	for i, cut := range RowCuts(&whole.Layout, surveys) {
		whole.Cuts[ends[i]] = cut
	}
	return whole, err
}
