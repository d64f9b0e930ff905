package source

import (
	"slices"
	"sync"
)

type pieceKey struct {
	file  int
	start int64
}

// CountBefore returns the sum of count over the file's earlier pieces. Each is
// read for this once in a process, so count must be the same in every call.
func (p *Part) CountBefore(count func(*Part) (int64, error)) (total int64, err error) {
	if p.First {
		return 0, nil
	}
	plan, cache := p.reader.plan, p.reader.cache
	// From the nearest back, so that threads in one file count different pieces at once.
	for _, extent := range slices.Backward(plan.Extents) {
		if extent.First != p.Piece.File || extent.Start >= p.Piece.Start {
			continue
		}
		key := pieceKey{extent.First, extent.Start}
		counted, ok := cache.counted.Load(key)
		if !ok {
			counted, _ = cache.counted.LoadOrStore(key, sync.OnceValues(func() (int64, error) {
				return p.reader.countIn(Piece{File: extent.First, Start: extent.Start, End: extent.End}, count)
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

// NoteCount spares CountBefore the reading of this piece.
func (p *Part) NoteCount(count int64) {
	if !p.Last {
		p.reader.cache.counted.LoadOrStore(pieceKey{p.Piece.File, p.Piece.Start}, func() (int64, error) { return count, nil })
	}
}

func (r *Reader) countIn(piece Piece, count func(*Part) (int64, error)) (total int64, err error) {
	reader := NewReader(r.plan, r.formats, r.cache, r.budget, nil)
	defer reader.Close()
	err = reader.Visit([]Piece{piece}, func(part *Part) (err error) {
		total, err = count(part)
		return err
	})
	return total, err
}
