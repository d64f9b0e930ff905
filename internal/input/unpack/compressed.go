package unpack

import (
	"bufio"
	"compress/bzip2"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
)

// largestWindow is what zstd --long=31 needs, and more than any xz file does.
const largestWindow = 2 << 30

// Decompressor keeps its state from one file to the next, since making that costs
// more than reading a small file. Its zero value is ready, and must be closed.
type Decompressor struct {
	input *bufio.Reader
	gzip  *gzipReader
	zstd  *zstd.Decoder
	xz    *xz.Reader
}

// Close frees what the collector would not.
func (d *Decompressor) Close() {
	if d.zstd != nil {
		d.zstd.Close()
	}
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
		if d.zstd == nil {
			d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestWindow))
			if err != nil {
				return nil, err
			}
		}
		return d.zstd, d.zstd.Reset(d.input)
	case Bzip2:
		return bzip2.NewReader(d.input), nil
	default:
		if d.xz == nil {
			d.xz, _ = xz.NewReader(nil, largestWindow)
		}
		return d.xz, d.xz.Reset(d.input)
	}
}
