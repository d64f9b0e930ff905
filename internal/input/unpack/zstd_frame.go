package unpack

import (
	"bufio"
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"
)

// zstdFrame reads the stored bytes of one frame, whose end it finds from the headers
// of its blocks (RFC 8878).
type zstdFrame struct {
	input        *bufio.Reader
	left         int // before the next block's header
	isLastBlock  bool
	checksumSize int
}

// start moves to the next frame that has content, or returns io.EOF.
func (f *zstdFrame) start() (header zstd.Header, _ error) {
	for {
		const longestHeader = 18
		head, err := f.input.Peek(longestHeader)
		if len(head) == 0 || err != nil && !errors.Is(err, io.EOF) {
			return header, err
		}
		if err := header.Decode(head); err != nil {
			return header, err
		}
		if !header.Skippable {
			break
		}
		if _, err := f.input.Discard(header.HeaderSize + int(header.SkippableSize)); err != nil {
			return header, cutShort(err)
		}
	}
	*f = zstdFrame{input: f.input, left: header.HeaderSize}
	if header.HasCheckSum {
		f.checksumSize = 4
	}
	return header, nil
}

// shrinkWindow makes the unread header, which must have a window descriptor, declare
// no more than the first size bytes of the content need. It returns that window.
func (f *zstdFrame) shrinkWindow(size int64) (window int64) {
	const descriptor, largestBlock = 5, 128 << 10
	head, _ := f.input.Peek(descriptor + 1) // start has seen it
	for code := byte(0); ; code++ {
		window = int64(8+code&7) << (7 + code>>3)
		// The block that crosses that size is decoded whole.
		if window >= size+largestBlock || code == head[descriptor] {
			head[descriptor] = code
			return window
		}
	}
}

func (f *zstdFrame) Read(p []byte) (int, error) {
	if f.left == 0 {
		if err := f.startBlock(); err != nil {
			return 0, err
		}
	}
	n, err := f.input.Read(p[:min(len(p), f.left)])
	f.left -= n
	if n > 0 && errors.Is(err, io.EOF) {
		err = nil
	}
	return n, cutShort(err)
}

func (f *zstdFrame) startBlock() error {
	const headerSize, oneByteRepeated = 3, 1
	if f.isLastBlock {
		return io.EOF
	}
	head, err := f.input.Peek(headerSize)
	if err != nil {
		return cutShort(err)
	}
	header := int(head[0]) | int(head[1])<<8 | int(head[2])<<16
	f.left, f.isLastBlock = headerSize+header>>3, header&1 != 0
	if header>>1&3 == oneByteRepeated {
		f.left = headerSize + 1
	}
	if f.isLastBlock {
		f.left += f.checksumSize
	}
	return nil
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
