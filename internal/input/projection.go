package input

import (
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

	textColumn         int
	moreColumns        []int // of Options.MoreFields
	id, group          labelSource
	filter             *filter
	isSparse, isChosen bool
	hasWords           bool

	row           *record.Row
	number        int64 // of the record in the piece, from 1, counting bad ones
	before        int64 // the records of the earlier pieces, once isBeforeKnown
	isBeforeKnown bool
	failure       error // of name
}

// labelSource is where a record's name or group comes from.
type labelSource struct {
	column   int    // -1 if the records do not have it
	fromPath []byte // for those that do not
}

func (p *projection) read() error {
	defer p.text.Shrink()
	p.document.record, p.text.Data = p, p.text.Data[:0]
	loop := rowLoop{choose: p.choose, chosen: p.offer, each: p.take, noun: p.format.Noun}
	if p.in.Request.SkipBadRows {
		loop.skipped = func(err error) {
			p.number++
			p.in.WarnOfEach("bad row", func() string { return "skipped " + err.Error() })
		}
	}
	if err := loop.run(p.files.readerOf(p.format), p.in); err != nil {
		return err
	}
	if err := p.flush(); err != nil || !p.isChosen {
		return err
	}
	if !p.joins && p.filter == nil && !p.format.Numbered {
		p.in.NoteCount(p.number)
	}
	isEmptyTable := p.number == 0 && p.in.First && p.in.Last && !p.format.Extracts
	p.noteWords(p.in, p.hasWords || p.filter != nil || isEmptyTable)
	return nil
}

func (p *projection) choose(layout *format.Layout) (columns []int, err error) {
	p.id.column, p.group.column, p.isSparse = -1, -1, layout.Sparse
	for _, field := range p.in.Request.Fields {
		column, err := findColumn(p.in, layout, field)
		if err != nil {
			return nil, err
		}
		inPath, _ := p.files.path.get(field.Name)
		switch field.Flag {
		case p.plan.Options.flag(textFlag):
			if len(columns) > 0 && column >= 0 {
				p.moreColumns = append(p.moreColumns, column)
			}
		case p.plan.Options.flag(idFlag):
			p.id = labelSource{column, []byte(inPath.Value)}
		case groupFlag:
			p.group = labelSource{column, []byte(inPath.Value)}
		}
		if column >= 0 {
			columns = append(columns, column)
		}
	}
	p.textColumn = columns[0]
	if p.filter, err = newFilter(p.in, layout, p.files.path); err != nil {
		return nil, err
	}
	if columns, err = p.filter.selecting(columns); err == nil {
		p.isChosen = true
		countFile(p.format, p.in)
	}
	return columns, err
}

// offer lets the unpacker have text that needs nothing done to it. It takes records out of
// order, which would change what is read of a file before its damage is forgiven.
func (p *projection) offer(from format.Reader) error {
	offerer, canOffer := from.(format.Offerer)
	if !canOffer || p.unpacker == nil || !p.joins || p.filter != nil ||
		p.in.Request.StripMarkup == format.On || p.plan.Options.SkipBadFiles {
		return nil
	}
	records, err := offerer.Offer(p.unpacker)
	p.in.Tally.Documents += records
	p.hasWords = records > 0
	return err
}

func (p *projection) take(row *record.Row) error {
	p.row = row
	p.number++
	if p.format.Numbered {
		p.number = row.Line
	}
	if p.filter != nil && !p.filter.passes(row) {
		p.in.Tally.Documents--
		return nil
	}
	strips := p.in.Request.StripMarkup == format.On
	cell := row.Cells[p.textColumn]
	text := p.valid(row.Data[cell.Start:cell.End])
	if row.Rest != nil {
		return p.yieldLong(text, row.Rest)
	}
	if p.moreColumns != nil {
		text = p.withMoreFields(text)
	}
	if p.joins && row.IsText && !strips && p.filter == nil {
		text = row.Data
		row.Skip(row.Ahead)
	}
	// The caller may overwrite the text, and read past it.
	canLend := p.textColumn != p.id.column && p.textColumn != p.group.column && cap(text)-len(text) >= Slack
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

func (p *projection) withMoreFields(text []byte) []byte {
	text = slices.Clone(text)
	for _, column := range p.moreColumns {
		text = append(append(text, '\n'), p.valid(p.row.Cell(column))...)
	}
	return text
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
	p.hasWords = p.hasWords || p.document.long != nil || hasWords(text)
	if !p.joins {
		p.document.Group = p.label(p.group)
		if p.group.column >= 0 {
			p.document.GroupMark = markOf(p.row, p.group.column)
		}
	}
	if err := p.deliver(); err != nil {
		return err
	}
	return p.failure
}

// label returns the cell of a name or a group. Only a value of JSON keeps the spaces around it.
func (p *projection) label(from labelSource) []byte {
	switch {
	case from.column < 0, p.isSparse && p.row.IsNull(from.column):
		return from.fromPath
	case p.isSparse:
		return p.row.Cell(from.column)
	}
	return p.valid(p.row.Trimmed(from.column))
}

// valid repairs a cell of a binary format, whose strings may hold any bytes.
func (p *projection) valid(cell []byte) []byte {
	if !p.in.Binary || utf8.Valid(cell) {
		return cell
	}
	return p.in.Repair(cell)
}

func (p *projection) name() string {
	if name := p.label(p.id); len(name) > 0 {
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
