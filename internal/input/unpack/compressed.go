package unpack

import (
	"bufio"
	"io"
	"runtime"

	"github.com/mikelolasagasti/xz"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/unpack/bzip2"
)

// largestWindow is what zstd --long=31 needs, and more than any xz file does.
const largestWindow = 2 << 30

// Decompressor keeps its state from one file to the next, since making that costs
// more than reading a small file. Its zero value is ready, and must be closed.
type Decompressor struct {
	Budget *memory.Budget // a thread's; it borrows for long zstd windows, and bounds bzip2's blocks

	input *bufio.Reader
	gzip  *gzipReader
	zstd  zstdReader
	xz    *xz.Reader
	bzip2 *bzip2.Reader
}

// Finish ends the reading of what Open returned. Other threads may wait for it.
func (d *Decompressor) Finish() {
	d.zstd.endFrame()
	if d.bzip2 != nil {
		d.bzip2.Close()
	}
}

// Close frees what the collector would not.
func (d *Decompressor) Close() {
	d.Finish()
	d.zstd.close()
}

// Open returns what compressed data holds.
func (d *Decompressor) Open(format Kind, stream io.Reader) (_ io.Reader, err error) {
	if format == Gzip {
		if d.gzip == nil {
			d.gzip = new(gzipReader)
		}
		d.gzip.reset(stream)
		return d.gzip, nil
	}
	if d.input == nil {
		d.input = bufio.NewReaderSize(nil, 64<<10)
	}
	d.input.Reset(stream)
	switch format {
	case Zstd:
		d.zstd.reset(d.input, d.Budget)
		return &d.zstd, nil
	case Bzip2:
		d.Finish()
		d.bzip2 = bzip2.NewReader(d.input, d.bzip2Width())
		return d.bzip2, nil
	default:
		if d.xz == nil {
			d.xz, _ = xz.NewReader(nil, largestWindow)
		}
		return d.xz, d.xz.Reset(d.input)
	}
}

// bzip2Width returns how many blocks the rank may decode at once: one for each
// thread, within half of the threads' memory.
func (d *Decompressor) bzip2Width() int {
	threads := int64(runtime.GOMAXPROCS(0))
	if d.Budget == nil {
		return 1
	}
	return int(threads * min(d.Budget.Limit()/2, bzip2.BlockMemory) / bzip2.BlockMemory)
}
