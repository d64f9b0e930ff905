package arrow

import (
	"bytes"
	"io"

	"github.com/pierrec/lz4/v4"
)

const (
	lz4Block = 64 << 10 // also as far back as a copy reaches
	// usualLZ4 starts the frames of Arrow's C++ library: linked blocks of that size, and no checksums.
	usualLZ4 = "\x04\x22\x4d\x18\x40\x40\xc0"
)

// lz4Frames reads LZ4 frames. The library's reader allocates twice the size of the text
// for linked blocks, so the usual frame has its blocks decoded one by one.
type lz4Frames struct {
	from          io.Reader
	library       *lz4.Reader
	stored        []byte
	text          []byte // the history, and then the block
	read, written int
}

func (f *lz4Frames) open(from io.Reader) io.Reader {
	header := readAll(from, int64(len(usualLZ4)), nil)
	if string(header) != usualLZ4 {
		if f.library == nil {
			f.library = lz4.NewReader(nil)
		}
		f.library.Reset(io.MultiReader(bytes.NewReader(header), from))
		return f.library
	}
	if f.text == nil {
		f.text = make([]byte, 4*lz4Block)
	}
	f.from, f.read, f.written = from, 0, 0
	return f
}

func (f *lz4Frames) Read(p []byte) (int, error) {
	if f.read == f.written {
		if err := f.nextBlock(); err != nil {
			return 0, err
		}
	}
	n := copy(p, f.text[f.read:f.written])
	f.read += n
	return n, nil
}

func (f *lz4Frames) nextBlock() (err error) {
	const isPlain = 1 << 31
	f.stored = readAll(f.from, 4, f.stored[:0])
	header := unsigned(f.stored)
	if header == 0 {
		return io.EOF
	}
	expect(header&^isPlain <= lz4Block)
	f.stored = readAll(f.from, int64(header&^isPlain), f.stored[:0])
	if f.written+lz4Block > len(f.text) {
		f.written = copy(f.text, f.text[f.written-lz4Block:f.written])
	}
	history, block := f.text[:f.written], f.text[f.written:f.written+lz4Block]
	var size int
	if header&isPlain != 0 {
		size = copy(block, f.stored)
	} else if size, err = lz4.UncompressBlockWithDict(f.stored, block, history); err != nil {
		return err
	}
	f.read, f.written = f.written, f.written+size
	return nil
}
