package unpack

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
)

var (
	errGzipHeader = errors.New("a member has a wrong header")
	errChecksum   = errors.New("the checksum is wrong")
)

// gzipReader reads one member (RFC 1952) after another and, as gzip does, allows
// the zeros with which tapes and some archivers pad a file.
type gzipReader struct {
	inMember       bool
	checksum, size uint32
	member         inflater
}

func (g *gzipReader) reset(stream io.Reader) {
	g.member.reset(stream)
	g.inMember = false
}

func (g *gzipReader) Read(p []byte) (int, error) {
	return g.member.deliver(p, deflateHistory, g.decode)
}

func (g *gzipReader) decode() error {
	if !g.inMember {
		return g.readHeader()
	}
	before := g.member.written
	err := g.member.decode()
	made := g.member.data[before:g.member.written]
	g.checksum, g.size = crc32.Update(g.checksum, crc32.IEEETable, made), g.size+uint32(len(made))
	if !errors.Is(err, io.EOF) {
		return err
	}
	trailer, err := g.member.take(8)
	if err == nil && binary.LittleEndian.Uint64(trailer) != uint64(g.size)<<32|uint64(g.checksum) {
		return errChecksum
	}
	g.inMember = false
	return err
}

func (g *gzipReader) readHeader() error {
	const hasChecksum, hasExtra, hasName, hasComment = 2, 4, 8, 16
	if err := g.skipPadding(); err != nil {
		return err
	}
	header, err := g.member.take(10)
	if err != nil {
		return err
	} else if string(header[:3]) != "\x1f\x8b\x08" {
		return errGzipHeader
	}
	flags := header[3]
	if flags&hasExtra != 0 {
		err = g.skipExtra()
	}
	for _, flag := range [...]byte{hasName, hasComment} {
		if flags&flag != 0 && err == nil {
			err = g.skipText()
		}
	}
	if flags&hasChecksum != 0 && err == nil {
		_, err = g.member.take(2)
	}
	g.inMember, g.checksum, g.size = true, 0, 0
	g.member.start()
	return err
}

// skipPadding stops before the next member, or returns io.EOF.
func (g *gzipReader) skipPadding() error {
	for input := &g.member.workspace; ; input.at++ {
		if _, err := input.refill(); err != nil {
			return err
		} else if input.at == input.end {
			return io.EOF
		} else if input.data[input.at] != 0 {
			return nil
		}
	}
}

func (g *gzipReader) skipExtra() error {
	size, err := g.member.take(2)
	if err != nil {
		return err
	}
	for left := binary.LittleEndian.Uint16(size); left > 0 && err == nil; left-- {
		_, err = g.member.take(1)
	}
	return err
}

func (g *gzipReader) skipText() error {
	for {
		if next, err := g.member.take(1); err != nil || next[0] == 0 {
			return err
		}
	}
}
