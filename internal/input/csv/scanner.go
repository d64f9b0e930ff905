package csv

import (
	"bytes"
	"cmp"
	"errors"
	"io"

	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/record"
)

var (
	errUnclosed = errors.New("a quoted cell is never closed")
	errRunaway  = errors.New("a quoted cell runs over line ends and has text after its closing quote")
)

// scanner cuts separated text into rows and cells.
//
// A quote opens a cell only at its start, spaces aside. Inside, two quotes are
// one. If text follows the closing quote, as in «"Hi" she said», the quotes
// were not meant as CSV's, and the cell is taken as it is written.
type scanner struct {
	window
	separator byte
	wanted    targets
	stops     []uint32 // the separators, quotes and line ends in data
	stop      int      // the first of them that is unread
	line      int64    // of the next row
	row       record.Row
	cells     []record.Span // storage for the row
	escaped   []int         // the row's cells that hold doubled quotes
	rowStart  int           // in data
	verbatim  int           // how many cells so far were taken as written
}

func (s *scanner) reset(source io.Reader, separator byte, quotes bool, line int64) {
	s.window.reset(source)
	s.separator, s.wanted = separator, targets{separator, '\n', '\r', '\n'}
	if quotes {
		s.wanted[3] = '"'
	}
	s.stops, s.stop, s.line = s.stops[:0], 0, line
}

// scan reads the next row, blank or not, into s.row.
func (s *scanner) scan() error {
	for {
		s.row.Line, s.rowStart = s.line, s.at
		if whole, err := s.scanRow(); whole {
			return err
		}
		if s.ended {
			return s.end()
		}
		if err := s.slide(); err != nil {
			return err
		}
		s.stops, s.stop, s.row.Data = find(s.stops[:0], s.data, s.at, s.wanted), 0, s.data
	}
}

// scanPlain is a quicker scan for the usual rows. It fills cells with as many
// as come next.
func (s *scanner) scanPlain(cells []record.Span, width int) []record.Span {
	if width == 0 {
		return nil
	}
	rows := plainRows{
		data: s.data, stops: s.stops, cells: cells, width: width, separator: s.separator, at: s.at, stop: s.stop,
	}
	rows.cut()
	s.at, s.stop, s.line = rows.at, rows.stop, s.line+int64(rows.filled/width)
	return cells[:rows.filled]
}

// end is reached when the text holds no further whole row.
func (s *scanner) end() error {
	if s.at == len(s.data) {
		return io.EOF
	}
	s.line += chunk.CountLineEnds(bytes.TrimRight(s.data[s.at:], "\r\n")) + 1
	s.at, s.stop = len(s.data), len(s.stops)
	return errUnclosed
}

// scanRow reads any row, and reports whether the window held all of it.
func (s *scanner) scanRow() (whole bool, err error) {
	data, stops := s.data, s.stops
	cells, start, lines := s.cells[:0], uint32(s.at), int64(1)
	s.escaped = s.escaped[:0]
	for i := s.stop; i < len(stops); i++ {
		cell := record.Span{Start: start, End: stops[i]}
		if data[cell.End] == '"' {
			opens := cell.End == start || onlySpaces(data[start:cell.End])
			inner, linesBefore, doubled := record.Span{Start: cell.End + 1}, lines, false
			if opens {
				for i++; i < len(stops)-1; i++ {
					at := stops[i]
					if c := data[at]; c == '"' {
						if data[at+1] != '"' {
							break
						}
						i, doubled = i+1, true
					} else if chunk.IsLineEnd(c) && !isCRLF(data, int(at)) {
						lines++
					}
				}
				if i >= len(stops)-1 {
					return false, nil
				}
				inner.End = stops[i]
			}
			for data[stops[i]] == '"' {
				i++
				if i == len(stops) {
					return false, nil
				}
			}
			cell.End = stops[i]
			switch {
			case !opens:
			case inner.End+1 == cell.End || onlySpaces(data[inner.End+1:cell.End]):
				cell = inner
				if doubled {
					s.escaped = append(s.escaped, len(cells))
				}
			case lines > linesBefore:
				err = errRunaway
			default:
				s.verbatim++
			}
		}
		cells, start = append(cells, cell), stops[i]+1
		if data[stops[i]] == s.separator {
			continue
		}
		if isCRLF(data, int(stops[i])) {
			i, start = i+1, start+1
		}
		for _, column := range s.escaped {
			cells[column] = undouble(data, cells[column])
		}
		s.row.Cells, s.cells = cells, cells
		s.at, s.stop, s.line = int(start), i+1, s.line+lines
		return true, err
	}
	return false, nil
}

// undouble makes each pair of quotes in a cell one, in place.
func undouble(data []byte, cell record.Span) record.Span {
	end := cell.Start
	for at := cell.Start; at < cell.End; at, end = at+1, end+1 {
		data[end] = data[at]
		if data[at] == '"' {
			at++
		}
	}
	return record.Span{Start: cell.Start, End: end}
}

func onlySpaces(text []byte) bool {
	for _, c := range text {
		if c != ' ' {
			return false
		}
	}
	return true
}

// Splitter cuts single lines into cells. Its zero value cuts at commas.
type Splitter struct {
	Separator byte

	scanner scanner
	cells   [][]byte
}

// Split returns the cells of line without their quotes. They are valid until
// the next call.
func (p *Splitter) Split(line []byte) ([][]byte, error) {
	if len(line) > chunk.LongestRecord {
		return nil, errLongRow
	}
	s := &p.scanner
	s.reset(nil, cmp.Or(p.Separator, ','), true, 1)
	s.data, s.ended = append(append(s.data, line...), '\n'), true
	s.stops, s.row.Data = find(s.stops, s.data, 0, s.wanted), s.data
	if err := s.scan(); err != nil {
		return nil, err
	}
	p.cells = p.cells[:0]
	for i := range s.row.Cells {
		p.cells = append(p.cells, s.row.Cell(i))
	}
	return p.cells, nil
}
