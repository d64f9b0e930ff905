package input

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/segmentio/asm/utf8"

	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/markup"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/input/source"
)

const (
	// joinedSize is about how much text of small records Chunks yields at once.
	joinedSize = 96 << 10
	// worthAChunk is the size from which Chunks yields a text where it lies.
	worthAChunk = 16 << 10
)

// projection makes documents of the records of one part: of each, a text, a name and a group.
type projection struct {
	*Reader
	format  *format.Format
	in      *format.Input
	joins   bool // the texts of several records may be one document
	deliver func() error

	textColumn, idColumn, groupColumn int // -1 where none is asked for
	isSparse                          bool

	row           *record.Row
	number        int64 // of the record in the piece, from 1, counting bad ones
	before        int64 // the records of the earlier pieces, once isBeforeKnown
	isBeforeKnown bool
	failure       error // of name
}

func (p *projection) read() error {
	defer p.text.Shrink()
	p.document.record, p.text.Data = p, p.text.Data[:0]
	loop := rowLoop{choose: p.choose, each: p.take, noun: p.format.Noun}
	if p.in.Request.SkipBadRows {
		loop.skipped = func(err error) {
			p.number++
			p.in.WarnOfEach("bad row", func() string { return "skipped " + err.Error() })
		}
	}
	if err := loop.run(p.files.readerOf(p.format), p.in); err != nil {
		return err
	}
	return p.flush()
}

func (p *projection) choose(layout *format.Layout) (columns []int, err error) {
	p.idColumn, p.groupColumn, p.isSparse = -1, -1, layout.Sparse
	for column, field := range p.in.Request.Fields {
		if !layout.Sparse {
			if column, err = layout.Columns.Find(field.Name); err != nil {
				return nil, fmt.Errorf("%s: %w; name the right one with %s", p.in.Name, err, field.Flag)
			}
		}
		switch field.Flag {
		case idFlag:
			p.idColumn = column
		case groupFlag:
			p.groupColumn = column
		}
		columns = append(columns, column)
	}
	p.textColumn = columns[0]
	return columns, nil
}

func (p *projection) take(row *record.Row) error {
	p.row = row
	p.number++
	if p.format.Numbered {
		p.number = row.Line
	}
	strips := p.in.Request.StripMarkup == format.On
	cell := row.Cells[p.textColumn]
	text := p.valid(row.Data[cell.Start:cell.End])
	if row.Rest != nil {
		return p.yieldLong(text, row.Rest)
	}
	if p.joins && row.IsText && !strips {
		text = row.Data
		row.Skip(row.Ahead)
	}
	// The caller may overwrite the text, and read past it.
	canLend := p.textColumn != p.idColumn && p.textColumn != p.groupColumn && cap(text)-len(text) >= Slack
	switch {
	case strips:
		p.text.Data = markup.Append(p.text.Reserve(p.text.Data, len(text)), text)
	case canLend && (!p.joins || len(text) >= worthAChunk):
		if err := p.flush(); err != nil {
			return err
		}
		return p.yield(text)
	default:
		p.text.Data = append(p.text.Data, text...)
	}
	if p.joins && len(p.text.Data) < joinedSize {
		p.text.Data = append(p.text.Data, '\n')
		return nil
	}
	return p.yieldHeld()
}

// flush yields the texts that wait for more to join them.
func (p *projection) flush() error {
	if len(p.text.Data) == 0 {
		return nil
	}
	return p.yieldHeld()
}

func (p *projection) yieldHeld() error {
	text := slices.Grow(p.text.Data, Slack)
	p.text.Data = text[:0]
	return p.yield(text)
}

func (p *projection) yield(text []byte) error {
	p.document.text, p.document.ID.Record = text, p.number
	if !p.format.Numbered {
		p.document.ID.Record += p.in.Piece.Start
	}
	if !p.joins {
		p.document.Group = p.label(p.groupColumn)
	}
	if err := p.deliver(); err != nil {
		return err
	}
	return p.failure
}

// label returns the cell of a name or a group. Only a value of JSON keeps the spaces around it.
func (p *projection) label(column int) []byte {
	switch {
	case column < 0:
		return nil
	case p.isSparse:
		return p.row.Cell(column)
	}
	return p.valid(p.row.Trimmed(column))
}

// valid repairs a cell of a binary format, whose strings may hold any bytes.
func (p *projection) valid(cell []byte) []byte {
	if !p.in.Binary || utf8.Valid(cell) {
		return cell
	}
	return p.in.Repair(cell)
}

func (p *projection) name() string {
	if name := p.label(p.idColumn); len(name) > 0 {
		return string(name)
	}
	if !p.isBeforeKnown && !p.format.Numbered {
		p.before, p.failure = p.in.CountBefore(p.count)
		p.isBeforeKnown = true
	}
	return printable(p.in.Name) + ":" + strconv.FormatInt(p.before+p.number, 10)
}

// count counts the records of an earlier piece, bad ones too.
func (p *projection) count(part *source.Part) (count int64, _ error) {
	in := p.files.inputOf(part, p.in.Sharing)
	err := rowLoop{
		choose:  func(*format.Layout) ([]int, error) { return nil, nil },
		skipped: func(error) { count++ },
		each: func(*record.Row) error {
			count++
			return nil
		},
	}.run(p.format.NewReader(p.files.budget), &in)
	return count, err
}
