package unpack

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
)

// largestWindow is what zstd --long=31 needs, and more than any xz file does.
const largestWindow = 2 << 30

// Decompressor keeps its state from one file to the next, since making that costs
// more than reading a small file. Its zero value is ready, and must be closed.
type Decompressor struct {
	input *bufio.Reader
	gzip  gzipMembers
	zstd  *zstd.Decoder
	xz    *xz.Reader
}

// Close frees what the collector would not.
func (d *Decompressor) Close() {
	if d.zstd != nil {
		d.zstd.Close()
	}
}

// Open returns what a compressed file holds. Its errors name the file.
func (d *Decompressor) Open(name string, format Kind, stream io.Reader) (io.Reader, error) {
	unpacked, err := d.open(format, stream)
	if err != nil {
		return nil, Damaged(name, format, err)
	}
	return Checked(name, format, unpacked), nil
}

func (d *Decompressor) open(format Kind, stream io.Reader) (_ io.Reader, err error) {
	if d.input == nil {
		d.input = bufio.NewReaderSize(nil, 64<<10)
	}
	d.input.Reset(stream)
	switch format {
	case Gzip:
		d.gzip.input, d.gzip.ended = d.input, false
		return &d.gzip, d.gzip.nextMember()
	case Zstd:
		if d.zstd == nil {
			if d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestWindow)); err != nil {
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

// gzipMembers reads one member after another and, as gzip does, allows the
// zeros with which tapes and some archivers pad a file.
type gzipMembers struct {
	input  *bufio.Reader
	member gzip.Reader
	ended  bool
}

// SkipZeros stops before the next other byte, or returns io.EOF.
func SkipZeros(input *bufio.Reader) error {
	for {
		if next, err := input.ReadByte(); err != nil {
			return err
		} else if next != 0 {
			return input.UnreadByte()
		}
	}
}

func (g *gzipMembers) nextMember() error {
	if err := SkipZeros(g.input); err != nil {
		g.ended = errors.Is(err, io.EOF)
		return err
	}
	err := g.member.Reset(g.input)
	g.member.Multistream(false)
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (g *gzipMembers) Read(p []byte) (int, error) {
	if g.ended {
		return 0, io.EOF
	}
	n, err := g.member.Read(p)
	if errors.Is(err, io.EOF) {
		err = g.nextMember()
	}
	return n, err
}
