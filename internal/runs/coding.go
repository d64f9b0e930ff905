package runs

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/klauspost/compress/huff0"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
)

// Coding is how a frame stores its block. A block that a coding does not shrink is
// stored Plain.
type Coding uint32

// The codings. Frames hold these numbers.
const (
	// Plain is the block as it is.
	Plain Coding = iota
	// FrontCoded is the block's three columns, each after its length (4 bytes). The
	// heads are in a Huffman code, after their own length (4), unless that is 0.
	FrontCoded
	// Compressed is the three columns, each in zstd after its length, for slow links.
	Compressed
	// spillCoded is S2, which needs no records in the block.
	spillCoded
)

// coder holds what one goroutine needs to code blocks.
type coder struct {
	columns
	headsOut, headsIn huff0.Scratch
	encoder           *zstd.Encoder
	decoder           *zstd.Decoder
}

var coders = sync.Pool{New: func() any { return new(coder) }}

// suited keeps a block of one large record out of columns, which would hold it once more.
func (c Coding) suited(block []byte) Coding {
	switch {
	case len(block) <= blockSize:
		return c
	case c == Compressed || c == spillCoded:
		return spillCoded
	}
	return Plain
}

// appendCoded appends nothing if the coding gains too little.
func appendCoded(stored, block []byte, coding Coding) []byte {
	if coding == spillCoded {
		stored = slices.Grow(stored, s2.MaxEncodedLen(len(block)))
		return stored[:len(stored)+len(s2.Encode(stored[len(stored):cap(stored)], block))]
	}
	if coding == Plain {
		return stored
	}
	c := coders.Get().(*coder)
	defer coders.Put(c)
	if !c.split(block, coding == Compressed) {
		return stored
	}
	for _, column := range c.all() {
		start := len(stored) + 4
		stored = append(stored, 0, 0, 0, 0)
		switch {
		case coding == Compressed:
			stored = c.compress(stored, *column)
		case column == &c.heads:
			stored = c.appendHeads(stored)
		default:
			stored = append(stored, *column...)
		}
		binary.LittleEndian.PutUint32(stored[start-4:], uint32(len(stored)-start))
	}
	return stored
}

// block returns the frame's block, in *buffer unless it is Plain.
func (f frame) block(buffer *[]byte) ([]byte, error) {
	if f.coding == Plain {
		return f.stored, nil
	}
	if claimed, err := s2.DecodedLen(f.stored); err != nil || claimed != f.length || f.coding != spillCoded {
		return nil, ErrDamaged
	}
	*buffer = slices.Grow((*buffer)[:0], f.length)
	block, err := s2.Decode(*buffer, f.stored)
	if err != nil {
		return nil, ErrDamaged
	}
	return block, nil
}

// records is block for any coding. It checks the records, and counts them.
func (f frame) records(buffer *[]byte) (block []byte, count int, err error) {
	stored, coding, length := f.stored, f.coding, f.length
	if coding != FrontCoded && coding != Compressed {
		if block, err = f.block(buffer); err == nil {
			count, err = countRecords(block)
		}
		return block, count, err
	}
	var found columns
	for _, column := range found.all() {
		if len(stored) < 4 || int(binary.LittleEndian.Uint32(stored)) > len(stored)-4 {
			return nil, 0, ErrDamaged
		}
		end := 4 + int(binary.LittleEndian.Uint32(stored))
		*column, stored = stored[4:end], stored[end:]
	}
	if len(stored) > 0 || length > blockSize {
		return nil, 0, ErrDamaged
	}
	c := coders.Get().(*coder)
	defer coders.Put(c)
	if coding == FrontCoded {
		if found.heads, err = c.readHeads(found.heads); err != nil {
			return nil, 0, ErrDamaged
		}
		return found.join(buffer, length)
	}
	for i, column := range c.all() {
		if *column, err = c.decompress((*column)[:0], *found.all()[i]); err != nil {
			return nil, 0, ErrDamaged
		}
	}
	return c.join(buffer, length)
}

// longestColumn allows for heads, which can be longer than their block.
const longestColumn = 4 * blockSize

func (c *coder) appendHeads(stored []byte) []byte {
	c.headsOut.Reuse = huff0.ReusePolicyNone
	coded, _, err := huff0.Compress4X(c.heads, &c.headsOut)
	if err != nil { // they are too few, or would not shrink
		return append(binary.LittleEndian.AppendUint32(stored, 0), c.heads...)
	}
	return append(binary.LittleEndian.AppendUint32(stored, uint32(len(c.heads))), coded...)
}

func (c *coder) readHeads(stored []byte) ([]byte, error) {
	if len(stored) < 4 || binary.LittleEndian.Uint32(stored) > longestColumn {
		return nil, ErrDamaged
	}
	length, coded := int(binary.LittleEndian.Uint32(stored)), stored[4:]
	if length == 0 {
		return coded, nil
	}
	table, coded, err := huff0.ReadTable(coded, &c.headsIn)
	if err != nil {
		return nil, err
	}
	c.heads = slices.Grow(c.heads[:0], length)
	return table.Decoder().Decompress4X(c.heads[:0:length], coded)
}

func (c *coder) compress(stored, column []byte) []byte {
	if c.encoder == nil {
		c.encoder, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
			zstd.WithWindowSize(longestColumn), zstd.WithEncoderCRC(false), zstd.WithAllLitEntropyCompression(true))
	}
	return c.encoder.EncodeAll(column, stored)
}

func (c *coder) decompress(column, stored []byte) ([]byte, error) {
	if c.decoder == nil {
		c.decoder, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(longestColumn))
	}
	return c.decoder.DecodeAll(stored, column)
}
