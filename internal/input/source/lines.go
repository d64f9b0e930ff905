package source

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/rankfold/rankfold/internal/input/charset"
	"github.com/rankfold/rankfold/internal/input/chunk"
)

// farOffset is where counting the lines before a piece would hold up a message.
const farOffset = 4 << 30

// lineCounter counts the lines of a part as its chunks go by.
type lineCounter struct {
	enabled       bool
	passed        int64 // line ends in the earlier chunks
	current       int64 // and in the current one
	before        int64 // and before the part, once isBeforeKnown
	isBeforeKnown bool
}

func (l *lineCounter) pass(text []byte) {
	if l.enabled {
		l.passed, l.current = l.passed+l.current, chunk.CountLineEnds(text)
	}
}

// LinesRead returns the line ends in the chunks that the part has given.
func (p *Part) LinesRead() int64 { return p.lines.passed + p.lines.current }

// Where returns FILE:LINE for an offset in the current chunk, which must be
// unchanged up to there. The first call reads all that lies before the piece. The
// line is left out if it is unknown, as it is when the boundary shortens text.
func (p *Part) Where(offset int) string {
	if !p.lines.enabled {
		return p.Name
	}
	return p.WhereLine(p.lines.passed + chunk.CountLineEnds(p.chunk[:offset]) + 1)
}

// WhereLine is Where for a line of the part, counted from 1.
func (p *Part) WhereLine(line int64) string {
	if p.Piece.Start > farOffset && !p.First {
		return fmt.Sprintf("%s, about %d lines after byte %d", p.Name, line, p.Piece.Start)
	}
	if !p.First && !p.lines.isBeforeKnown {
		before, err := p.linesBefore()
		if err != nil {
			return p.Name
		}
		p.lines.before, p.lines.isBeforeKnown = before, true
	}
	return fmt.Sprintf("%s:%d", p.Name, p.lines.before+line)
}

// linesBefore counts the line ends before the part's first chunk.
func (p *Part) linesBefore() (count int64, err error) {
	var (
		text    charset.Decoder
		buffer  = make([]byte, chunk.Size)
		afterCR bool
	)
	countIn := func(start, stop, most int64) error {
		text.Reset(&window{file: p.file, at: start, stop: stop}, &p.charset)
		for most > 0 {
			n, err := text.Read(buffer)
			if read := buffer[:min(int64(n), most)]; len(read) > 0 {
				count += chunk.CountLineEnds(read)
				if afterCR && read[0] == '\n' {
					count--
				}
				afterCR, most = read[len(read)-1] == '\r', most-int64(n)
			}
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return err
			}
		}
		return nil
	}
	if err := countIn(int64(p.charset.Mark), p.origin, math.MaxInt64); err != nil {
		return 0, err
	}
	err = countIn(p.origin, p.size, p.reader.chunker.Skipped())
	return count, err
}
