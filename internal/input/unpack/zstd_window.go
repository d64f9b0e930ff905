package unpack

import (
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/rankfold/rankfold/internal/base/memory"
)

// usualWindow is the most that zstd takes without --long or --ultra.
const usualWindow = 8 << 20

// windowError is the error of sound data whose window cannot be held.
type windowError struct {
	window        int64
	problem, cure string
}

func (e windowError) Error() string {
	return fmt.Sprintf("%s its zstd window of %v; %s, or pack it again with zstd --long=23",
		e.problem, memory.Size(e.window), e.cure)
}

func overBudget(window int64) error {
	enough := memory.Size(window * 5 / 2) // windows may take over two fifths of it
	return windowError{window, "--memory has no room for", fmt.Sprintf("give --memory %v", enough)}
}

func newZstdDecoder() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestWindow))
}

// longDecoder has a long window, which passes from thread to thread. A new one would
// be cleared, and so take all its memory, however little of it a frame fills.
type longDecoder struct {
	*zstd.Decoder
	window int64
}

var idleDecoders struct {
	sync.Mutex
	list []longDecoder
}

func takeLongDecoder(window int64) (taken longDecoder, err error) {
	idle := &idleDecoders
	idle.Lock()
	defer idle.Unlock()
	if at := slices.IndexFunc(idle.list, func(d longDecoder) bool { return d.window == window }); at >= 0 {
		taken = idle.list[at]
		idle.list = slices.Delete(idle.list, at, at+1)
		return taken, nil
	}
	if len(idle.list) > 0 { // their memory is what has been lent again
		idle.list = nil
		debug.FreeOSMemory()
	}
	// Go's heap ends the program when the system refuses it.
	if !memory.IsObtainable(window + heapGrowth) {
		return taken, windowError{window, "the system refused the memory for", "raise ulimit -v"}
	}
	decoder, err := newZstdDecoder()
	return longDecoder{decoder, window}, err
}

// heapGrowth is what Go's heap may map beyond a request.
const heapGrowth = 128 << 20

func (d longDecoder) putBack() {
	idleDecoders.Lock()
	defer idleDecoders.Unlock()
	idleDecoders.list = slices.Insert(idleDecoders.list, 0, d)
}
