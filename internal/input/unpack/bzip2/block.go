package bzip2

import (
	"encoding/binary"
	"errors"
	"io"
	"sync"
)

const (
	largestBlock = 900_000
	groupSize    = 50 // symbols that share a code
	mostCodes    = 6
)

var (
	errMalformed  = errors.New("a block is malformed")
	errRandomized = errors.New("a block is randomized, as only bzip2 before 0.9.5 did")
)

// block is a stretch of input, and all that it takes to decode it.
type block struct {
	stretch
	decoding sync.WaitGroup
	err      error
	checksum uint32

	codes     [mostCodes]code
	selectors []byte    // the code of each group
	recent    [256]byte // the bytes in use, the latest first
	transform
}

// decode leaves the block's text, with its runs still packed, and stands after the block.
func (b *block) decode() {
	b.at = b.start + magicBits
	if b.at > b.end {
		b.err = io.ErrUnexpectedEOF
		return
	}
	b.checksum = uint32(b.take(32))
	isRandomized := b.take(1) == 1
	origin := uint32(b.take(24))
	err := b.readCodes(b.readBytesInUse() + 2)
	if err == nil {
		err = b.readSymbols()
	}
	switch {
	case b.at > b.end:
		b.err = io.ErrUnexpectedEOF
	case err != nil || origin >= b.size:
		b.err = errMalformed
	case isRandomized:
		b.err = errRandomized
	default:
		b.invert(origin)
		b.err = b.verify()
	}
}

func (b *block) verify() error {
	if checksumOf(runs{packed: b.text[:b.size]}, b.walked[:32<<10]) != b.checksum {
		return errChecksum
	}
	return nil
}

func (b *block) readBytesInUse() (count int) {
	ranges := b.take(16)
	for high := range 16 {
		if ranges>>(15-high)&1 == 0 {
			continue
		}
		used := b.take(16)
		for low := range 16 {
			if used>>(15-low)&1 == 1 {
				b.recent[count] = byte(high<<4 | low)
				count++
			}
		}
	}
	return count
}

func (b *block) readCodes(symbols int) error {
	codes, groups := int(b.take(3)), int(b.take(15))
	if symbols < 3 || codes < 2 || codes > mostCodes {
		return errMalformed
	}
	order := [mostCodes]byte{0, 1, 2, 3, 4, 5}
	b.selectors = b.selectors[:0]
	for range groups {
		place := 0
		for place < codes && b.take(1) == 1 {
			place++
		}
		if place == codes {
			return errMalformed
		}
		chosen := order[place]
		copy(order[1:], order[:place])
		order[0], b.selectors = chosen, append(b.selectors, chosen)
	}
	for i := range codes {
		if err := b.codes[i].read(&b.stretch, symbols); err != nil {
			return err
		}
	}
	return nil
}

// readSymbols undoes the Huffman codes, the runs of zeros and the moves to the front.
func (b *block) readSymbols() error {
	clear(b.counts[:])
	data := b.data[:cap(b.data)]
	var size, run, weight uint32 = 0, 0, 1
	for _, selector := range b.selectors {
		if b.at > b.end {
			break
		}
		code, at := &b.codes[selector], b.at
		for range groupSize {
			next := binary.BigEndian.Uint64(data[at/8:]) << (at % 8)
			found := code.short[next>>(64-shortCode)]
			if found == 0 {
				found = code.findLong(next)
			}
			at += uint(found & lengthMask)
			symbol := uint32(found >> lengthBits)
			if symbol < 2 { // a digit of the length of a run
				run, weight = run+weight<<symbol, 2*weight
				if size+run <= largestBlock {
					continue
				}
				b.at = at
				return errMalformed
			}
			size = b.addRun(size, b.recent[0], run)
			weight = 1
			if symbol >= code.last || size == largestBlock {
				b.at, b.size = at, size
				if symbol != code.last {
					return errMalformed
				}
				return nil
			}
			b.moveToFront(byte(symbol - 1))
			run = 1
		}
		b.at = at
	}
	return errMalformed
}

// moveToFront shifts words, since most places are near the front and copy is a call.
func (b *block) moveToFront(place byte) {
	carried := uint64(b.recent[place])
	rest := b.recent[:]
	for ; place >= 8; place, rest = place-8, rest[8:] {
		word := binary.LittleEndian.Uint64(rest)
		binary.LittleEndian.PutUint64(rest, word<<8|carried)
		carried = word >> 56
	}
	word, kept := binary.LittleEndian.Uint64(rest), ^uint64(0xFF)<<(8*place&63)
	binary.LittleEndian.PutUint64(rest, word&kept|(word<<8|carried)&^kept)
}
