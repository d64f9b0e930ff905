package source

import (
	"errors"
	"io"
	"sync"
)

type pieceKey struct {
	file  int
	start int64
}

// CountBefore returns the sum of count over the chunks of Lines in the file's
// earlier pieces. Each piece is read for this once in a process, so count must
// be the same function in every call.
func (p *Part) CountBefore(count func(chunk []byte) int64) (total int64, err error) {
	if p.First {
		return 0, nil
	}
	plan := p.reader.plan
	for _, batch := range plan.Batches {
		if batch.First != p.Piece.File || batch.Start >= p.Piece.Start {
			continue
		}
		key := pieceKey{batch.First, batch.Start}
		counted, ok := plan.counted.Load(key)
		if !ok {
			counted, _ = plan.counted.LoadOrStore(key, sync.OnceValues(func() (int64, error) {
				return p.reader.countIn(Piece{File: batch.First, Start: batch.Start, End: batch.End}, count)
			}))
		}
		n, err := counted.(func() (int64, error))()
		if err != nil {
			return 0, err
		}
		total += n
	}
	return total, nil
}

func (r *Reader) countIn(piece Piece, count func(chunk []byte) int64) (total int64, err error) {
	reader := NewReader(r.plan, r.budget, nil)
	defer reader.Close()
	for part, err := range reader.Open(piece) {
		for err == nil {
			var chunk []byte
			chunk, err = part.Next()
			total += count(chunk)
		}
		if !errors.Is(err, io.EOF) {
			return 0, err
		}
	}
	return total, nil
}
