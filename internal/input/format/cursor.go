package format

import (
	"errors"
	"io"

	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/source"
)

// Cursor walks through the text of a part, and on past its end to finish a record.
type Cursor struct {
	Rest   []byte // of the current chunk; the caller takes from its front
	IsPast bool   // Rest lies after the part

	part *source.Part
	size int // of the current chunk
}

// NewCursor begins a part, with chunks that end at the boundary.
func NewCursor(part *source.Part, boundary chunk.Boundary) Cursor {
	part.Begin(source.Reading{Boundary: boundary})
	return Cursor{part: part}
}

// Fill gives Rest some text, or returns io.EOF: inside a record at the end of the
// file, and otherwise at the end of the part.
func (c *Cursor) Fill(isInRecord bool) (err error) {
	if len(c.Rest) == 0 && !c.IsPast {
		c.Rest, err = c.part.Next()
		c.size, c.IsPast = len(c.Rest), errors.Is(err, io.EOF)
	}
	switch {
	case !c.IsPast:
		return err
	case !isInRecord:
		return io.EOF
	case len(c.Rest) > 0:
		return nil
	case c.part.Last:
		return io.EOF
	}
	c.Rest, err = c.part.Extend()
	c.size = len(c.Rest)
	return err
}

// Where returns FILE:LINE for the start of Rest. It suits record.Row.Locate.
func (c *Cursor) Where(int64) string { return c.part.Where(c.size - len(c.Rest)) }
