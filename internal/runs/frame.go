// Package runs keeps records in sorted runs, in memory or spilled, and searches
// and merges them. Package sortpartition makes Run, List, Store and Merger public,
// so what only the engine needs of them is a function here, and no method.
//
// A run is a list of blocks, and a block is a row of records:
//
//	| key length (uvarint) | value length (uvarint) | key | value | …
//
// Outside memory (on the wire, in a spill file, in a checkpoint) a block is
// wrapped in a frame. Its numbers are little-endian, and its checksum covers
// all that follows it. A block whose two lengths differ is compressed with S2.
//
//	| CRC-32C (4) | stored length (4) | block length (4) | stored bytes |
package runs

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
)

const (
	// blockSize is the most that a block holds, unless it is one large record.
	blockSize = 64 << 10
	// LargestRecord bounds a key and its value together. It leaves room for an
	// input record of 64 MiB that is escaped, or held in both.
	LargestRecord = 256 << 20
	largestBlock  = LargestRecord + 2*binary.MaxVarintLen32
	frameHeader   = 12
)

// ErrDamaged means that frames are not what was written.
var ErrDamaged = errors.New("the data is damaged")

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

func appendRecord(block, key, value []byte) []byte {
	if len(key)|len(value) < 0x80 {
		block = append(block, byte(len(key)), byte(len(value)))
	} else {
		block = binary.AppendUvarint(binary.AppendUvarint(block, uint64(len(key))), uint64(len(value)))
	}
	return append(append(block, key...), value...)
}

// recordAt returns where the key and the value of the record at offset start,
// and where it ends. The block must be well formed.
func recordAt(block []byte, offset int) (key, value, end int) {
	keyLength, valueLength := int(block[offset]), int(block[offset+1])
	key = offset + 2
	if keyLength|valueLength >= 0x80 {
		keyLength, valueLength, key = longLengths(block, offset)
	}
	return key, key + keyLength, key + keyLength + valueLength
}

// longLengths returns a key offset past the block if the lengths are malformed.
func longLengths(block []byte, offset int) (keyLength, valueLength, key int) {
	first, n := binary.Uvarint(block[offset:])
	second, m := binary.Uvarint(block[offset+max(n, 0):])
	if n <= 0 || m <= 0 || first > LargestRecord || second > LargestRecord {
		return 0, 0, len(block) + 1
	}
	return int(first), int(second), offset + n + m
}

// countRecords checks a block that came from outside this process.
func countRecords(block []byte) (int, error) {
	count, offset := 0, 0
	for ; offset+2 <= len(block); count++ {
		_, _, offset = recordAt(block, offset)
	}
	if offset != len(block) || count == 0 {
		return 0, ErrDamaged
	}
	return count, nil
}

func appendFrame(frames, block []byte, compress bool) []byte {
	start := len(frames)
	frames = append(frames, make([]byte, frameHeader)...)
	stored := block
	if compress {
		frames = slices.Grow(frames, s2.MaxEncodedLen(len(block)))
		if packed := s2.Encode(frames[len(frames):cap(frames)], block); len(packed) < len(block) {
			stored = packed
		}
	}
	frames = append(frames, stored...)
	frame := frames[start:]
	binary.LittleEndian.PutUint32(frame[4:], uint32(len(stored)))
	binary.LittleEndian.PutUint32(frame[8:], uint32(len(block)))
	binary.LittleEndian.PutUint32(frame, crc32.Checksum(frame[4:], castagnoli()))
	return frames
}

// openFrame returns the block in the first frame, and the frames after it. A
// compressed block is unpacked into *buffer.
func openFrame(frames []byte, buffer *[]byte) (block, rest []byte, err error) {
	if len(frames) < frameHeader {
		return nil, nil, ErrDamaged
	}
	stored, length := int(binary.LittleEndian.Uint32(frames[4:])), int(binary.LittleEndian.Uint32(frames[8:]))
	end := frameHeader + stored
	if end > len(frames) || length > largestBlock ||
		crc32.Checksum(frames[4:end], castagnoli()) != binary.LittleEndian.Uint32(frames) {
		return nil, nil, ErrDamaged
	}
	block, rest = frames[frameHeader:end], frames[end:]
	if stored == length {
		return block, rest, nil
	}
	if claimed, err := s2.DecodedLen(block); err != nil || claimed != length {
		return nil, nil, ErrDamaged
	}
	*buffer = slices.Grow((*buffer)[:0], length)
	if block, err = s2.Decode(*buffer, block); err != nil {
		return nil, nil, ErrDamaged
	}
	return block, rest, nil
}
