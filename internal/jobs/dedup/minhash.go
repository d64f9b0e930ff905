package dedup

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/zeebo/xxh3"
)

// The hashes in this file are stated in docs/dedup.md, and results depend on every bit of them.

// banding is the shape of a signature: bands × rows hashes of the runs of ngram words.
type banding struct{ ngram, bands, rows int }

var fineWeb = banding{ngram: 5, bands: 14, rows: 8}

const golden = 0x9E3779B97F4A7C15

// mix is the last step of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}

func hashWord(word []byte) uint64 { return xxh3.Hash(word) }

// blockSize is how many hashes the vector code holds in its registers.
const blockSize = 56

// signer makes the MinHash signature of one document after another.
type signer struct {
	banding
	multipliers []uint32 // whole blocks of them
	least       []uint32
	outgoing    uint64 // the weight of a word as it leaves a run

	words   int      // of the document so far
	recent  []uint64 // the hashes of its last ngram words, after zeros if it has fewer
	rolling uint64   // of those
	runs    []uint64
	encoded []byte
}

func newSigner(b banding) *signer {
	hashes := (b.bands*b.rows + blockSize - 1) / blockSize * blockSize
	s := &signer{banding: b, least: make([]uint32, hashes), recent: make([]uint64, b.ngram), outgoing: 1}
	for i := range uint64(hashes) {
		s.multipliers = append(s.multipliers, uint32(mix((i+1)*golden)))
	}
	for range b.ngram {
		s.outgoing *= golden
	}
	return s
}

// begin starts a document.
func (s *signer) begin() {
	s.words, s.rolling = 0, 0
	clear(s.recent)
	for i := range s.least {
		s.least[i] = math.MaxUint32
	}
}

// add takes the document's next words, as indexes into hashes.
func (s *signer) add(words []uint32, hashes []uint64) {
	all := slices.Grow(s.recent, len(words))[:s.ngram+len(words)]
	incoming := all[s.ngram:]
	for i, word := range words { // in a loop of their own, the cache misses overlap
		incoming[i] = hashes[word]
	}
	runs, rolling, outgoing := slices.Grow(s.runs, len(words))[:len(incoming)], s.rolling, s.outgoing
	for i, word := range incoming {
		rolling = rolling*golden + (word - all[i]*outgoing)
		runs[i] = mix(rolling)
	}
	unfinished := min(max(s.ngram-1-s.words, 0), len(runs))
	lower(s.least, s.multipliers, runs[unfinished:])
	s.recent, s.runs = all[:copy(all, all[len(words):])], runs[:0]
	s.words, s.rolling = s.words+len(words), rolling
}

// end completes the signature. A document of too few words is one run.
func (s *signer) end() {
	if s.words < s.ngram {
		lower(s.least, s.multipliers, append(s.runs, mix(s.rolling)))
	}
}

// band returns a hash that stands for one band of the signature, and for no other band.
func (s *signer) band(band int) xxh3.Uint128 {
	s.encoded = binary.LittleEndian.AppendUint32(s.encoded[:0], uint32(band))
	for _, hash := range s.least[band*s.rows:][:s.rows] {
		s.encoded = binary.LittleEndian.AppendUint32(s.encoded, hash)
	}
	return xxh3.Hash128(s.encoded)
}

// lowerPlainly lowers each of least to the least hash that its multiplier makes of the
// runs. Both halves of a run count, or short documents would collide by the million.
func lowerPlainly(least, multipliers []uint32, runs []uint64) {
	for i, multiplier := range multipliers {
		lowest := least[i]
		for _, run := range runs {
			lowest = min(lowest, multiplier*uint32(run)+uint32(run>>32))
		}
		least[i] = lowest
	}
}
