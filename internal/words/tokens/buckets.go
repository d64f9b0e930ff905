package tokens

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/runs"
)

const (
	// smallSize is the longest token that a bucket holds. Most tokens are no longer.
	smallSize  = 12
	lanes      = 4
	bucketSize = 64
	// burst is how many buckets the assembly asks for at a time. It may read so many keys before the first.
	burst = 16
	// fewestBuckets leaves room for any one batch.
	fewestBuckets = 2 * pieceSize / lanes
	mostBuckets   = (1 << 32) / bucketSize // a hash has 32 bits
	// quadrupleBelow is the number of buckets from which a table only doubles.
	quadrupleBelow = 1 << 19
	// alwaysGrowsBelow is the number of buckets from which a table must earn its growth.
	alwaysGrowsBelow = 1 << 17
	// patience is how many tokens for each bucket are drained before the table grows anyway:
	// they may repeat at a greater distance.
	patience = 64
)

// smallKey is a token of up to smallSize bytes, padded with zeros, and its hash.
type smallKey struct {
	parts [3]uint32
	hash  uint32
}

// bucket is one cache line. It holds its tokens in columns, so that vector code
// finds and counts one without a branch that depends on its lane.
type bucket struct {
	parts  [3][lanes]uint32
	counts [lanes]uint32 // 0 in an empty lane; lanes fill from the first
}

// taken returns how many lanes are in use, without a branch.
func (b *bucket) taken() int {
	const carry = math.MaxUint32
	return int((uint64(b.counts[0])+carry)>>32 + (uint64(b.counts[1])+carry)>>32 +
		(uint64(b.counts[2])+carry)>>32 + (uint64(b.counts[3])+carry)>>32)
}

func (b *bucket) put(lane int, parts [3]uint32, count uint32) {
	b.parts[0][lane], b.parts[1][lane], b.parts[2][lane] = parts[0], parts[1], parts[2]
	b.counts[lane] = count
}

// bucketTable counts small tokens. A token whose bucket is full goes to the next.
// At most half of the lanes are taken, so the tokens can be sorted where they are.
type bucketTable struct {
	budget  *memory.Budget
	buckets []bucket
	tokens  int
	total   uint64 // at least that of the counts
	drained uint64 // the earlier totals
	keys    [burst + pieceSize]smallKey
}

func newBucketTable(budget *memory.Budget) *bucketTable {
	return &bucketTable{budget: budget, buckets: memory.Alloc[bucket](budget, fewestBuckets)}
}

// mask selects the byte offset of a bucket from a hash.
func (t *bucketTable) mask() uint64 { return uint64(len(t.buckets)-1) * bucketSize }

// count counts the small tokens among the first count starts of a cutter, which it
// leaves with a batch of the others. There must be room for them all.
func (t *bucketTable) count(c *cutter, count int) {
	others, added := countSmall(c, count, &t.keys[burst], &t.buckets[0], t.mask())
	c.keyCount, c.longCount = others, packKeys(c, others)
	t.tokens += added
	t.total += uint64(count)
}

// makeRoom reports whether so many more keys fit, once the table has grown if it must and can.
func (t *bucketTable) makeRoom(keys int) bool {
	if t.total+uint64(keys) > math.MaxUint32 {
		return false
	}
	return t.tokens+keys <= len(t.buckets)*lanes/2 || t.shouldGrow() && t.grow()
}

// shouldGrow weighs a larger table against emptying this one. When few tokens repeat,
// sorted runs hold them in less memory.
func (t *bucketTable) shouldGrow() bool {
	return len(t.buckets) < alwaysGrowsBelow || t.total >= 2*uint64(t.tokens) || t.drained >= patience*uint64(len(t.buckets))
}

// grow moves the tokens to a larger table, if the budget allows. A bucket's tokens
// go to a few known places, so both tables are passed through in order.
func (t *bucketTable) grow() bool {
	// Half of what is left stays for the runs that a flush makes.
	largest := min(t.budget.Available()/2/bucketSize, mostBuckets)
	size := 2 * len(t.buckets)
	if int64(size) > largest {
		return false
	}
	if size < quadrupleBelow && int64(2*size) <= largest {
		size *= 2
	}
	old, keys := t.buckets, &t.keys
	t.buckets = memory.Alloc[bucket](t.budget, size)
	var counts [moveBatch * lanes]uint32
	for from := 0; from < len(old); from += moveBatch {
		held := 0
		for i := range moveBatch {
			b := &old[from+i]
			for lane := range lanes {
				key := &keys[held+lane]
				key.parts[0], key.parts[1], key.parts[2] = b.parts[0][lane], b.parts[1][lane], b.parts[2][lane]
				counts[held+lane] = b.counts[lane]
			}
			held += b.taken()
		}
		hashSmall(&keys[0], held)
		for i := range held {
			t.place(&keys[i], counts[i])
		}
	}
	memory.Free(t.budget, old)
	return true
}

// place adds a token that the table does not hold.
func (t *bucketTable) place(key *smallKey, count uint32) {
	for at := key.hash; ; at += bucketSize {
		b := &t.buckets[uint64(at)&t.mask()/bucketSize]
		if lane := b.taken(); lane < lanes {
			b.put(lane, key.parts, count)
			return
		}
	}
}

// drain removes every token. It offers each to keep, and then gives those that
// were kept to visit, in order.
func (t *bucketTable) drain(keep func(token *slot) bool, visit func(token []byte, n uint64)) {
	if t.tokens == 0 {
		return
	}
	// An entry takes as much room as a lane: the token as a big-endian number, then its count.
	room := unsafe.Slice((*runs.Entry)(unsafe.Pointer(&t.buckets[0])), len(t.buckets)*lanes)
	held := 0
	for i := range t.buckets {
		b := t.buckets[i]
		for lane := range lanes {
			room[held+lane] = runs.Entry{
				Window: bits.ReverseBytes64(uint64(b.parts[0][lane]) | uint64(b.parts[1][lane])<<32),
				Ref:    uint64(bits.ReverseBytes32(b.parts[2][lane]))<<32 | uint64(b.counts[lane]),
			}
		}
		held += b.taken()
	}
	var token slot
	kept := room[:0]
	for _, entry := range room[:held] {
		token.setEntry(entry)
		if keep(&token) {
			kept = append(kept, entry)
		}
	}
	runs.SortNumbers(kept, room[len(kept):])
	for _, entry := range kept {
		token.setEntry(entry)
		padding := bits.TrailingZeros32(uint32(entry.Ref >> 32))
		padding += padding / 32 * bits.TrailingZeros64(entry.Window)
		visit(token.key[:smallSize-padding/8], token.value)
	}
	clear(t.buckets)
	t.tokens, t.total, t.drained = 0, 0, t.drained+t.total
}

func (s *slot) setEntry(entry runs.Entry) {
	binary.BigEndian.PutUint64(s.key[:], entry.Window)
	binary.BigEndian.PutUint64(s.key[8:], entry.Ref&^math.MaxUint32)
	s.value = entry.Ref & math.MaxUint32
}

func (t *bucketTable) free() {
	memory.Free(t.budget, t.buckets)
	t.buckets = nil
}
