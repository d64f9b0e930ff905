package tokens

import (
	"math/bits"

	"golang.org/x/sys/cpu"
)

var useVectors = cpu.X86.HasAVX2 && cpu.X86.HasAES && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

var useAVX512 = useVectors && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI2

// vectorState is what the assembly passes from one step to the next.
type vectorState struct {
	lowered [pieceSize + blockSize]byte //nolint:unused // only the assembly uses it
	ends    [pieceSize/64 + 1]uint64    // a bit for the byte after each token
	padded  [pieceSize + blockSize]byte
	setBits [256][8]byte // where each byte has its ones
}

func (v *vectorState) init() {
	for mask := range v.setBits {
		for i, rest := 0, uint(mask); rest != 0; i, rest = i+1, rest&(rest-1) {
			v.setBits[mask][i] = byte(bits.TrailingZeros(rest))
		}
	}
}

// cutVector takes the tokens that end in the first pieceSize bytes, or one that
// is longer than that.
func (c *cutter) cutVector(text []byte) (used int) {
	count, used := c.mark(text)
	if count > 0 {
		c.keyCount, c.longCount = count, packKeys(c, count)
	}
	return used
}

// mark is the first half of cutVector. It leaves count tokens to be packed.
func (c *cutter) mark(text []byte) (count, used int) {
	c.piece, c.keyCount, c.longCount = text, 0, 0
	source, size := text, pieceSize
	if len(text) <= pieceSize {
		// markTokens reads whole blocks and one byte more.
		source, size = c.vector.padded[:], min(len(text)/blockSize*blockSize+blockSize, pieceSize)
		*(*[blockSize]byte)(source[copy(source, text):]) = [blockSize]byte{}
	}
	mark := markTokens
	switch {
	case c.atSpaces:
		mark = markSpaced
	case c.verbatim:
		mark = markVerbatim
	case useAVX512:
		mark = markTokens512
	}
	count, unfinished := mark(c, &source[0], size)
	used = min(len(text), size)
	if unfinished {
		count--
		used = int(c.starts[count])
	}
	if used == 0 {
		used = c.tokenEnd(0)
		c.add(text[:used], 0)
	}
	return count, used
}

// endOfToken is tokenEnd for a token of the batch.
func (c *cutter) endOfToken(start int) int {
	if !useVectors || start == 0 {
		return c.tokenEnd(start)
	}
	for at := start + 1; ; at += 64 - at%64 {
		if ends := c.vector.ends[at/64] >> (at % 64); ends != 0 {
			return at + bits.TrailingZeros64(ends)
		}
	}
}

// markTokens fills c.starts, c.vector.ends and c.vector.lowered from size bytes
// of text. It returns the number of starts, and whether the last has no end.
//
//go:noescape
func markTokens(c *cutter, text *byte, size int) (count int, unfinished bool)

//go:noescape
func markTokens512(c *cutter, text *byte, size int) (count int, unfinished bool)

// markSpaced is markTokens for --words space. A zero byte counts as a space.
//
//go:noescape
func markSpaced(c *cutter, text *byte, size int) (count int, unfinished bool)

// markVerbatim is markTokens for --words verbatim. A zero byte counts as a space.
//
//go:noescape
func markVerbatim(c *cutter, text *byte, size int) (count int, unfinished bool)

// packKeys fills c.keys and c.long for the first count starts.
//
//go:noescape
func packKeys(c *cutter, count int) (longCount int)

// countSmall counts the small tokens among the first count starts, at least one,
// and leaves only the others in c.starts. Keys is its scratch.
//
//go:noescape
func countSmall(c *cutter, count int, keys *smallKey, buckets *bucket, mask uint64) (others, added int)

// hashSmall hashes count keys, or one if that is 0.
//
//go:noescape
func hashSmall(keys *smallKey, count int)

//go:noescape
func hashAES(key *slot) uint64

// countKeys is table.countPortable. It reads lookAhead keys past the last.
//
//go:noescape
func countKeys(slots *slot, mask uint64, keys *slot, count int, used *uint32) (added int)

//go:noescape
func prefetchSlots(slots *slot, mask uint64, keys *slot, count int)
