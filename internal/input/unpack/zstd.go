package unpack

import (
	"bufio"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/rankfold/rankfold/internal/base/memory"
)

// zstdReader reads frame by frame, so that it sees each window before a decoder makes it.
type zstdReader struct {
	budget  *memory.Budget // may be nil
	frame   zstdFrame
	decoder *zstd.Decoder // usual or long; nil between frames
	usual   *zstd.Decoder
	long    longDecoder

	window   int64 // that the frame declares
	borrowed int64 // for a long window
	given    int64 // of the frame
}

func (z *zstdReader) reset(input *bufio.Reader, budget *memory.Budget) {
	z.endFrame()
	z.frame, z.budget = zstdFrame{input: input}, budget
}

func (z *zstdReader) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		if z.decoder == nil {
			if err := z.startFrame(); err != nil {
				return 0, err
			}
		}
		n, err = z.decoder.Read(p)
		z.given += int64(n)
		if 0 < z.borrowed && z.borrowed < min(z.window, z.given) {
			return 0, overBudget(z.window)
		}
		if err == io.EOF { //nolint:errorlint // only a bare io.EOF is a clean end
			z.endFrame()
			err = nil
		}
	}
	return n, err
}

func (z *zstdReader) startFrame() error {
	header, err := z.frame.start()
	if err != nil {
		return err
	}
	window := header.WindowSize
	if header.SingleSegment {
		window = header.FrameContentSize
	}
	if window > largestWindow {
		return zstd.ErrWindowSizeExceeded
	}
	z.window, z.given = int64(window), 0
	if window > usualWindow && z.budget != nil {
		err = z.borrowWindow(header)
		z.decoder = z.long.Decoder
	} else {
		if z.usual == nil {
			z.usual, err = newZstdDecoder()
		}
		z.decoder = z.usual
	}
	if err != nil {
		return err
	}
	return z.decoder.Reset(&z.frame)
}

func (z *zstdReader) borrowWindow(header zstd.Header) (err error) {
	window := z.window
	z.borrowed = memory.Borrow(z.budget, window)
	if z.borrowed < window {
		if header.HasFCS && header.FrameContentSize > uint64(z.borrowed) {
			return overBudget(window)
		}
		// What was packed from a pipe declares the whole window, however short it is.
		window = z.frame.shrinkWindow(z.borrowed)
	}
	z.long, err = takeLongDecoder(window)
	return err
}

func (z *zstdReader) endFrame() {
	if z.long.Decoder != nil {
		z.long.putBack()
	}
	if z.borrowed > 0 {
		memory.Repay(z.budget, z.borrowed)
	}
	z.decoder, z.long, z.borrowed = nil, longDecoder{}, 0
}

func (z *zstdReader) close() {
	if z.usual != nil {
		z.usual.Close()
	}
}
