package unpack

import (
	"encoding/binary"
	"errors"
	"io"
	"unsafe"

	"github.com/rankfold/rankfold/internal/input/chunk"
)

// The layout of a workspace: input, its padding, output, and room to overshoot.
const (
	inputEnd    = 32 << 10
	padding     = 1 << 10 // more than the longest header of a deflate block
	outputStart = inputEnd + 2*padding
	outputEnd   = 256 << 10
	overshoot   = 512
	// inWorkspace masks an offset, which shows the compiler that it is in bounds.
	inWorkspace = outputEnd - 1
)

// workspace is the memory of a decompressor that copies from its earlier output.
// Input that has ended goes on in zeros, and copies may run over, so the inner
// loops have no slow path for either end.
type workspace struct {
	from    io.Reader
	at, end uint // the input that is not decoded yet
	ended   bool // no more input follows

	read, written uint // the output that is not handed out yet
	err           error
	data          [outputEnd + overshoot]byte
}

func (w *workspace) reset(from io.Reader) {
	w.from, w.at, w.end, w.ended = from, 0, 0, false
	w.read, w.written, w.err = outputStart, outputStart, nil
}

// refill makes at least padding bytes of input readable. It returns the offset up
// to which a loop may start to decode another symbol.
func (w *workspace) refill() (limit uint, _ error) {
	if !w.ended && w.end-w.at < padding {
		kept := copy(w.data[:], w.data[w.at:w.end])
		n, err := chunk.Fill(w.from, w.data[kept:inputEnd])
		w.at, w.end = 0, uint(kept+n)
		if errors.Is(err, io.EOF) {
			w.ended = true
			clear(w.data[w.end : w.end+2*padding])
		} else if err != nil {
			return 0, err
		}
	}
	if w.ended {
		return w.end + 8, w.overrun()
	}
	return w.end - 128, nil
}

// overrun returns an error if the padding has been taken for input.
func (w *workspace) overrun() error {
	if w.at > w.end {
		return io.ErrUnexpectedEOF
	}
	return nil
}

// take returns the next few bytes of input.
func (w *workspace) take(size uint) ([]byte, error) {
	if _, err := w.refill(); err != nil {
		return nil, err
	}
	w.at += size
	return w.data[w.at-size : w.at], w.overrun()
}

// pass moves up to size bytes from the input to the output, and returns how many are left.
func (w *workspace) pass(size uint) (left uint, _ error) {
	if _, err := w.refill(); err != nil {
		return 0, err
	}
	if size > 0 && w.at == w.end {
		return 0, io.ErrUnexpectedEOF
	}
	n := uint(copy(w.data[w.written:outputEnd], w.data[w.at:min(w.at+size, w.end)]))
	w.at, w.written = w.at+n, w.written+n
	return size - n, nil
}

// deliver hands out output. When there is none, it keeps so much history and has
// decode make more.
func (w *workspace) deliver(p []byte, history uint, decode func() error) (int, error) {
	for w.read == w.written && w.err == nil {
		if w.written > outputEnd-inputEnd {
			copy(w.data[outputStart:], w.data[w.written-history:w.written])
			w.read, w.written = outputStart+history, outputStart+history
		}
		w.err = decode()
		if w.err != nil && w.err != io.EOF { //nolint:errorlint // only a bare io.EOF is a clean end
			w.written = w.read
		}
	}
	n := copy(p, w.data[w.read:w.written])
	w.read += uint(n)
	if w.read < w.written {
		return n, nil
	}
	return n, w.err
}

func (w *workspace) word(at uint) uint64 {
	at &= inWorkspace
	return binary.LittleEndian.Uint64(w.data[at : at+8])
}

// move16 goes through registers, where copy would be a call.
func (w *workspace) move16(to, from uint) {
	source := (*[2]uint64)(unsafe.Pointer(&w.data[from&inWorkspace]))
	target := (*[2]uint64)(unsafe.Pointer(&w.data[to&inWorkspace]))
	target[0], target[1] = source[0], source[1]
}

// repeat copies earlier output, which may run on into the copy.
func (w *workspace) repeat(to, distance, length uint) {
	for from, end := to-distance, to+length; to < end; {
		w.move16(to, from)
		if to-from < 16 { // only so much was right, which doubles the pattern
			to += to - from
		} else {
			to, from = to+16, from+16
		}
	}
}
