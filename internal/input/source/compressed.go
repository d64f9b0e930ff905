package source

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
)

const (
	// readAheadFrom is the stored size from which a goroutine repays its start.
	readAheadFrom = 128 << 10
	// largestWindow is what zstd --long=31 needs, and more than any xz file does.
	largestWindow = 2 << 30
)

// unpacker keeps decompressors from one file to the next, since making one costs
// more than reading a small file.
type unpacker struct {
	input *bufio.Reader
	gzip  gzipMembers
	zstd  *zstd.Decoder
	xz    *xz.Reader
}

// unpackers has one for each depth of nesting.
type unpackers [deepestNesting + 1]*unpacker

func (u *unpackers) close() {
	for depth, idle := range u {
		if idle != nil && idle.zstd != nil {
			idle.zstd.Close()
		}
		u[depth] = nil
	}
}

func (r *Reader) readCompressed(c content, format kind, stream io.Reader) error {
	if r.unpackers[c.depth] == nil {
		r.unpackers[c.depth] = &unpacker{input: bufio.NewReaderSize(nil, 64<<10)}
	}
	unpacked, err := r.unpackers[c.depth].open(format, stream)
	if err != nil {
		return damaged(c.name, format, err)
	}
	unpacked = checked{unpacked, c.name, format}
	// Only the outermost layer reads ahead: inner ones share the reader's state.
	if c.depth == 0 && c.size >= readAheadFrom {
		ahead := startReadAhead(unpacked, r.budget)
		if c.mayBlock {
			r.unpackers[0], r.heads[0] = nil, nil // the goroutine may outlive this call
		}
		defer ahead.stop(!c.mayBlock)
		unpacked = ahead
	}
	c.file = nil
	c.depth++
	return r.readStream(c, unpacked)
}

func (u *unpacker) open(format kind, stream io.Reader) (_ io.Reader, err error) {
	u.input.Reset(stream)
	switch format {
	case kindGzip:
		u.gzip.input, u.gzip.ended = u.input, false
		return &u.gzip, u.gzip.nextMember()
	case kindZstd:
		if u.zstd == nil {
			if u.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestWindow)); err != nil {
				return nil, err
			}
		}
		return u.zstd, u.zstd.Reset(u.input)
	case kindBzip2:
		return bzip2.NewReader(u.input), nil
	default:
		if u.xz == nil {
			u.xz, _ = xz.NewReader(nil, largestWindow)
		}
		return u.xz, u.xz.Reset(u.input)
	}
}

// gzipMembers reads one member after another and, as gzip does, allows the
// zeros with which tapes and some archivers pad a file.
type gzipMembers struct {
	input  *bufio.Reader
	member gzip.Reader
	ended  bool
}

// skipZeros stops before the next other byte, or returns io.EOF.
func skipZeros(input *bufio.Reader) error {
	for {
		if next, err := input.ReadByte(); err != nil {
			return err
		} else if next != 0 {
			return input.UnreadByte()
		}
	}
}

func (g *gzipMembers) nextMember() error {
	if err := skipZeros(g.input); err != nil {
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
