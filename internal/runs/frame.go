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
// all that follows it. The top three bits of the block's length are its [Coding].
//
//	| CRC-32C (4) | stored length (4) | block length (4) | stored bytes |
package runs

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"sync"
)

const (
	// blockSize is the most that a block holds, unless it is one large record.
	blockSize = 64 << 10
	// LargestRecord bounds a key and its value together. It leaves room for an
	// input record of 64 MiB that is escaped, or held in both.
	LargestRecord = 256 << 20
	largestBlock  = LargestRecord + 2*binary.MaxVarintLen32
	frameHeader   = 12
	lengthBits    = 29
)

// ErrDamaged means that frames are not what was written.
var ErrDamaged = errors.New("the data is damaged")

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

func appendRecord(block, key, value []byte) []byte {
	return append(append(appendLengths(block, len(key), len(value)), key...), value...)
}

func appendLengths(block []byte, key, value int) []byte {
	if key|value < 0x80 {
		return append(block, byte(key), byte(value))
	}
	return binary.AppendUvarint(binary.AppendUvarint(block, uint64(key)), uint64(value))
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

func appendFrame(frames, block []byte, coding Coding) []byte {
	start := len(frames)
	coding = coding.suited(block)
	frames = appendCoded(append(frames, make([]byte, frameHeader)...), block, coding)
	if stored := len(frames) - start - frameHeader; stored == 0 || stored >= len(block) {
		frames, coding = append(frames[:start+frameHeader], block...), Plain
	}
	frame := frames[start:]
	binary.LittleEndian.PutUint32(frame[4:], uint32(len(frame)-frameHeader))
	binary.LittleEndian.PutUint32(frame[8:], uint32(len(block))|uint32(coding)<<lengthBits)
	binary.LittleEndian.PutUint32(frame, crc32.Checksum(frame[4:], castagnoli()))
	return frames
}

// frame is one whose checksum is right.
type frame struct {
	stored []byte
	coding Coding
	length int
}

// cutFrame returns the first frame, and those after it.
func cutFrame(frames []byte) (first frame, rest []byte, err error) {
	if len(frames) < frameHeader {
		return frame{}, nil, ErrDamaged
	}
	end, word := frameHeader+int(binary.LittleEndian.Uint32(frames[4:])), binary.LittleEndian.Uint32(frames[8:])
	if end > len(frames) || crc32.Checksum(frames[4:end], castagnoli()) != binary.LittleEndian.Uint32(frames) {
		return frame{}, nil, ErrDamaged
	}
	first = frame{frames[frameHeader:end], Coding(word >> lengthBits), int(word & (1<<lengthBits - 1))}
	if first.length > largestBlock || first.coding == Plain && first.length != len(first.stored) {
		return frame{}, nil, ErrDamaged
	}
	return first, frames[end:], nil
}
