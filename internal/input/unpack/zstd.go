package unpack

import (
	"bufio"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/klauspost/compress/zstd"

	"github.com/rankfold/rankfold/internal/base/memory"
)

// usualWindow is the most that zstd takes without --long or --ultra.
const usualWindow = 8 << 20

// windowError is the error of sound data whose window cannot be held.
type windowError struct {
	window      int64
	problem, or string
}

func (e windowError) Error() string {
	return fmt.Sprintf("%s its zstd window of %v; %s, or pack it again with zstd --long=23",
		e.problem, memory.Size(e.window), e.or)
}

// zstdReader reads frame by frame, so that it sees each window before a decoder makes it.
type zstdReader struct {
	budget  *memory.Budget // may be nil
	frame   zstdFrame
	decoder *zstd.Decoder
	inFrame bool

	window   int64 // of the frame
	borrowed int64 // for a long window
	given    int64 // of the frame
}

func (z *zstdReader) reset(input *bufio.Reader, budget *memory.Budget) {
	z.endFrame()
	z.frame, z.budget = zstdFrame{input: input}, budget
}

func (z *zstdReader) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		if !z.inFrame {
			if err := z.startFrame(); err != nil {
				return 0, err
			}
		}
		n, err = z.decoder.Read(p)
		z.given += int64(n)
		// A frame that was packed from a pipe declares its whole window however short it
		// is, and only what it fills takes memory.
		if 0 < z.borrowed && z.borrowed < min(z.window, z.given) {
			return 0, z.tooLong()
		}
		if err == io.EOF { //nolint:errorlint // only a bare io.EOF is a clean end
			z.endFrame()
			err = nil
		}
	}
	return n, err
}

func (z *zstdReader) tooLong() error {
	enough := memory.Size(z.window * 5 / 2) // windows may take over two fifths of it
	return windowError{z.window, "--memory has no room for", fmt.Sprintf("give --memory %v", enough)}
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
	z.window, z.given, z.inFrame = int64(window), 0, true
	if window > usualWindow && z.budget != nil {
		z.borrowed = z.budget.Borrow(z.window)
		if z.borrowed < z.window && header.HasFCS && header.FrameContentSize > uint64(z.borrowed) {
			return z.tooLong()
		}
	}
	// Go's heap ends the program when the system refuses it.
	if window > usualWindow && !memory.IsObtainable(z.window*9/8) {
		return windowError{z.window, "the system refused the memory for", "raise ulimit -v"}
	}
	if z.decoder == nil {
		z.decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestWindow))
		if err != nil {
			return err
		}
	}
	return z.decoder.Reset(&z.frame)
}

// endFrame frees a long window.
func (z *zstdReader) endFrame() {
	z.inFrame = false
	if z.borrowed > 0 {
		z.close()
		debug.FreeOSMemory()
		z.budget.Repay(z.borrowed)
		z.borrowed = 0
	}
}

func (z *zstdReader) close() {
	if z.decoder != nil {
		z.decoder.Close()
		z.decoder = nil
	}
}
