package overlap

import (
	"bytes"

	"github.com/rankfold/rankfold/internal/base/memory"
)

// filter is a Bloom filter that has both bits of a hash in one cell.
type filter []uint64

const hashesPerCell = 4

func newFilter(budget *memory.Budget, hashes int) filter {
	return memory.Alloc[uint64](budget, hashes/hashesPerCell+1024)
}

func (f filter) add(hash uint64) { f[scale(hash, len(f))] |= 1<<(hash>>26&63) | 1<<(hash>>20&63) }

// propose appends the indexes of the hashes that the filter may have. Nothing in its first
// loop waits for a cell, so the processor fetches many at once.
func (f filter) propose(indexes []uint32, hashes []uint64, verdicts []byte) []uint32 {
	verdicts = verdicts[:len(hashes)]
	for i, hash := range hashes {
		cell := f[scale(hash, len(f))]
		verdicts[i] = byte(cell >> (hash >> 26 & 63) & (cell >> (hash >> 20 & 63)) & 1)
	}
	for i := 0; ; i++ {
		next := bytes.IndexByte(verdicts[i:], 1)
		if next < 0 {
			return indexes
		}
		i += next
		indexes = append(indexes, uint32(i))
	}
}
