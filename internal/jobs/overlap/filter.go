package overlap

import "github.com/rankfold/rankfold/internal/base/memory"

// multiplier makes the hash of words w₁ … wₙ, which is w₁·mⁿ + … + wₙ·m of their numbers plus 1.
const multiplier = 0x9E3779B97F4A7C15

func weight(word uint32) uint64 { return uint64(word) + 1 }

func hashOf(words []uint32) (hash uint64) {
	for _, word := range words {
		hash = (hash + weight(word)) * multiplier
	}
	return hash
}

// scale maps a hash to one of so many places, by its upper half.
func scale(hash uint64, places int) int { return int(hash >> 32 * uint64(places) >> 32) }

// filter is a Bloom filter that has both bits of a hash in one cell.
type filter []uint64

const hashesPerCell = 4

func newFilter(budget *memory.Budget, hashes int) filter {
	return memory.Alloc[uint64](budget, hashes/hashesPerCell+1024)
}

func (f filter) add(hash uint64) { f[scale(hash, len(f))] |= 1<<(hash>>26&63) | 1<<(hash>>20&63) }

// mayHave returns 1 or 0, so that its caller needs no branch.
func (f filter) mayHave(hash uint64) int {
	cell := f[scale(hash, len(f))]
	return int(cell >> (hash >> 26 & 63) & (cell >> (hash >> 20 & 63)) & 1)
}
