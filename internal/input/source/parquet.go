package source

import (
	"io"

	"github.com/rankfold/rankfold/internal/input/table"
	"github.com/rankfold/rankfold/internal/input/unpack"
)

// parquetCache keeps the footer of a cut file for a reader's next piece of it.
type parquetCache struct {
	io.ReaderAt // the file, as the current piece has opened it
	file        int
	rows        *table.Parquet
}

// OpenParquet returns the rows of a Parquet part, which must be closed. A row
// group belongs to the piece in which it starts.
func (p *Part) OpenParquet() (_ *table.Parquet, err error) {
	if p.file == nil {
		held, err := hold(p.Name, unpack.Parquet, &p.replay)
		if err != nil {
			return nil, err
		}
		return table.OpenParquet(p.Name, held, held.Size())
	}
	if p.First && p.Last {
		return table.OpenParquet(p.Name, p.file, p.size)
	}
	cache := &p.reader.parquet
	if cache.ReaderAt = p.file; cache.rows == nil || cache.file != p.Piece.File {
		cache.file = p.Piece.File
		if cache.rows, err = table.OpenParquet(p.Name, cache, p.size); err != nil {
			return nil, err
		}
	}
	cache.rows.Limit(p.Piece.Start, p.Piece.End)
	return cache.rows, nil
}
