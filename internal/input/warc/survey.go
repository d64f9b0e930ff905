package warc

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"sync"

	"github.com/rankfold/rankfold/internal/input/format"
)

const (
	none     = -1
	toTheEnd = math.MaxInt64 / 2
)

var scanners = sync.Pool{New: func() any { return new(scanner) }}

// survey guesses where a piece's first record starts, and follows the lengths from
// there to the next piece. Faults are left for the reading to report, since the
// guess may be a header that some record only quotes.
func survey(in *format.Input) (format.Survey, error) {
	found := format.Survey{Bytes: in.Piece.End - in.Piece.Start, FirstRow: none, Overhang: none}
	s := scanners.Get().(*scanner)
	defer scanners.Put(s)
	s.reset(in.Name, in.Bytes(in.Piece.Start), in.Piece.Start, in.Piece.End)
	if !s.findHeader(in.Piece.End) {
		return found, nil
	}
	found.FirstRow = s.offset - in.Piece.Start
	for s.offset < in.Piece.End {
		_, err := s.readHeader()
		if err == nil {
			err = s.seek()
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return found, nil //nolint:nilerr // see above
		}
	}
	found.Overhang = max(s.offset-in.Piece.End, 0)
	return found, nil
}

// findHeader moves to the first thing before an offset that looks like a header.
func (s *scanner) findHeader(before int64) bool {
	const enough = 4 << 10
	for s.offset < before {
		ahead, err := s.from.Peek(enough)
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
			return false
		}
		at := bytes.Index(ahead, []byte(magic))
		switch {
		case at == 0 && isWARC(ahead):
			return true
		case at < 0:
			at = len(ahead) - len(magic)
		}
		if s.skip(int64(max(at, 1))) != nil {
			return false
		}
	}
	return false
}

// settle trusts a piece's guess only if the lengths lead to it from the start of
// the file. From a piece that guessed wrongly on, one thread reads the rest.
func settle(_ *format.Layout, pieces []format.Survey) []format.Cut {
	cuts := make([]format.Cut, len(pieces))
	var next int64 // where the next record starts, from the start of the piece
	for i, piece := range pieces {
		switch {
		case next >= piece.Bytes:
			cuts[i].Empty = true
			next -= piece.Bytes
		case next == piece.FirstRow && piece.Overhang != none:
			cuts[i].Skip, next = next, piece.Overhang
		default:
			cuts[i].Skip, cuts[i].Extra, next = next, toTheEnd, toTheEnd
		}
	}
	return cuts
}
