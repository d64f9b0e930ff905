package arrow

import (
	"errors"
	"io"
	"math"
	"sync"

	"github.com/rankfold/rankfold/internal/input/unpack"
)

const windowSize = 64 << 10

// buffer reads one buffer of a batch through a window that moves forward. If it must
// go back in compressed data, it holds all of that.
type buffer struct {
	stored              io.ReaderAt
	stream              io.Reader // in the place of stored, from the buffer's start
	offset, size        int64     // as stored
	isCompressed, isLZ4 bool
	mayGoBack           bool

	from      io.Reader // what follows the window; nil until the first read, and after close
	length    int64     // once unpacked
	window    []byte
	start     int64 // of the window
	spare     *spare
	isChecked bool
}

// spare is what costs more to make than a small buffer does to read.
type spare struct {
	window [windowSize]byte
	lz4    lz4Frames
	zstd   unpack.Decompressor
}

var spares = sync.Pool{New: func() any { return new(spare) }}

// at returns some bytes until the next call.
func (b *buffer) at(offset, size int64) []byte {
	if size == 0 {
		return nil
	}
	if offset < b.start || size > int64(len(b.window))-(offset-b.start) {
		b.move(offset, size)
	}
	return b.window[offset-b.start:][:size]
}

func (b *buffer) integer(index, width int64) int64 { return signed(b.at(index*width, width)) }

func (b *buffer) bit(index int64) bool { return b.at(index/8, 1)[0]>>(index%8)&1 == 1 }

func (b *buffer) move(offset, size int64) {
	goesBack := offset < b.start
	expect(b.size > 0)
	if b.from == nil {
		b.open()
	}
	expect(offset >= 0 && size > 0 && size <= b.length-offset)
	seeker, canSeek := b.from.(io.Seeker)
	ahead := int64(windowSize)
	switch end := b.start + int64(len(b.window)); {
	case b.length <= windowSize || goesBack && !canSeek:
		b.hold()
		return
	case offset >= b.start && offset <= end:
		b.window = append(b.window[:0], b.window[offset-b.start:]...)
	case canSeek:
		_, err := seeker.Seek(offset-end, io.SeekCurrent)
		check(err)
		b.window, ahead = b.window[:0], 0 // the next value may be as far off
	default:
		_, err := io.CopyN(io.Discard, b.from, offset-end)
		check(err)
		b.window = b.window[:0]
	}
	b.start = offset
	b.window = readAll(b.from, min(max(size, ahead), b.length-offset)-int64(len(b.window)), b.window)
	if b.start+int64(len(b.window)) == b.length && !b.isChecked {
		b.checkEnd()
	}
}

// checkEnd lets a decompressor come to its checksum.
func (b *buffer) checkEnd() {
	b.isChecked = true
	if b.length == 0 {
		return
	}
	if _, err := io.CopyN(io.Discard, b.from, 1); !errors.Is(err, io.EOF) {
		check(err)
		panic(errMalformed)
	}
}

// open goes to the buffer's start.
func (b *buffer) open() {
	if b.spare == nil {
		b.spare = spares.Get().(*spare)
	}
	b.from, b.length, b.window, b.start = b.stream, b.size, b.spare.window[:0], 0
	if b.stream == nil {
		b.from = io.NewSectionReader(b.stored, b.offset, b.size)
	}
	if !b.isCompressed || b.size == 0 {
		return
	}
	const leftAsItIs = -1
	b.length = signed(readAll(b.from, 8, b.window))
	switch {
	case b.length == leftAsItIs:
		b.length = b.size - 8
	case b.isLZ4:
		b.from = b.spare.lz4.open(b.from)
	default:
		var err error
		b.from, err = b.spare.zstd.Open(unpack.Zstd, b.from)
		check(err)
	}
}

// hold puts all of the buffer in the window.
func (b *buffer) hold() {
	if b.size == 0 {
		return
	}
	if b.from == nil || b.start > 0 || len(b.window) > 0 {
		expect(b.from == nil || b.stream == nil)
		b.open()
	}
	all := readAll(b.from, b.length, nil)
	b.checkEnd()
	b.close()
	b.window, b.stored, b.stream, b.size = all, nil, nil, 0 // nothing is left to read
}

func (b *buffer) close() {
	if b.spare != nil {
		b.spare.zstd.Finish()
		spares.Put(b.spare)
		b.from, b.window, b.spare = nil, nil, nil
	}
}

// rest is for a buffer of views, of which a batch may have hundreds, when the values
// move on to another. It closes one that was read to its end.
func (b *buffer) rest() {
	if b.spare != nil && b.start+int64(len(b.window)) == b.length {
		b.close()
		b.start = math.MaxInt64 // any further read goes back
	}
}
