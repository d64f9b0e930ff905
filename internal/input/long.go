package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/charset"
	"github.com/rankfold/rankfold/internal/input/chunk"
)

// yieldLong yields a record whose text goes on in a stream, in chunks.
func (p *projection) yieldLong(start []byte, rest io.Reader) error {
	if err := p.flush(); err != nil {
		return err
	}
	var text charset.Decoder // which gives whole characters
	text.Reset(io.MultiReader(bytes.NewReader(start), rest), &charset.UTF8)
	chunker := chunk.NewChunker(p.files.budget)
	chunker.Reset(text.Read, p.boundary, true)
	p.document.long = chunker
	defer func() {
		chunker.Release()
		p.document.long = nil
	}()
	return p.yield(nil)
}

func (d *Document) nextOfLong() ([]byte, error) {
	text, err := d.long.Next()
	if errors.Is(err, chunk.ErrTooLong) {
		longest := memory.Size(chunk.Longest(d.record.files.budget))
		return nil, fmt.Errorf("%s: this %s is %w %s; break it up", d.Where(0), d.record.boundary.Unit, err, longest)
	}
	return text, err
}
