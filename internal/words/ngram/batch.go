package ngram

import (
	"math/bits"
	"slices"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/runs"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

// Batch is a stretch of words whose n-grams are ready to be read.
//
// Its words are ranked alphabetically from 1, and 0 ends a context. Each place goes to
// the bucket of its word, as an Occurrence: the ranks of the next few words, packed
// above the place. Sorting those as integers sorts the n-grams. For "b a b c":
//
//	ranks      2 1 2 3 0
//	bucket a   (2 3, at 1)
//	bucket b   (1 2, at 0) (3 0, at 2)
//	bucket c   (0 0, at 3)
//
// Where a longer n-gram has used up the packed words, the next few are loaded.
type Batch struct {
	// InOrder says that Each gives the n-grams in the order of their bytes. It does not
	// if a word holds a character that sorts below the space between two words.
	InOrder bool
	// GoesOn says that the last document is the next batch's first as well.
	GoesOn bool

	budget  *memory.Budget
	lexicon *numbers.Lexicon
	lengths Lengths
	ranks   []uint32
	starts  int // the places at which n-grams may start

	spellings   []spelling // by rank
	bucketEnds  []uint32   // by rank
	occurrences []Occurrence
	sorter      sorter

	rankBits, placeBits uint
	packed              int // how many ranks an occurrence holds

	documents []uint32 // where each starts
	nearest   []uint32 // the document at each placesPerMark-th place
}

// Occurrence is one place of an n-gram in a batch.
type Occurrence uint64

const placesPerMark = 32

// spelling holds a short word itself, so that one cache line gives it.
type spelling struct {
	letters [15]byte
	size    uint8 // longSpelling if letters holds the word's number
}

const longSpelling = 0xFF

func newBatch(c *Counter, goesOn bool) *Batch {
	b := &Batch{
		InOrder: true, GoesOn: goesOn, budget: c.task.Memory(), lexicon: c.lexicon, lengths: c.Lengths,
		ranks: c.words, starts: c.settled, documents: c.documents,
	}
	b.rankWords()
	b.rankBits, b.placeBits = uint(bits.Len(uint(len(b.spellings)))), uint(bits.Len(uint(max(len(b.ranks), 1)-1)))
	b.packed = min(int((64-b.placeBits)/b.rankBits), b.lengths.longestExtra)
	b.fillBuckets()
	b.markDocuments()
	return b
}

// rankWords replaces the numbers by ranks, and sizes the buckets.
func (b *Batch) rankWords() {
	const present = 1 << 31
	// Each word has how often it starts an n-gram, and then its rank. The last is for breaks.
	byNumber := memory.Alloc[uint32](b.budget, b.lexicon.Len()+1)
	defer memory.Free(b.budget, byNumber)
	last := uint32(b.lexicon.Len())
	for i := b.starts; i < len(b.ranks); i++ {
		b.ranks[i] |= noStart
	}
	for _, number := range b.ranks {
		held := &byNumber[min(number&^noStart, last)]
		*held = (*held + 1 - number>>31) | present
	}
	room := memory.Alloc[runs.Entry](b.budget, 2*int(last))
	defer memory.Free(b.budget, room)
	entries := room[:0]
	for number, held := range byNumber[:last] {
		if held != 0 {
			entries = append(entries, runs.Entry{Window: runs.KeyWindow(b.lexicon.Word(uint32(number))), Ref: uint64(number)})
		}
	}
	runs.Sort(entries, room[last:], func(number uint64) []byte { return b.lexicon.Word(uint32(number)) })

	b.spellings, b.bucketEnds = memory.Alloc[spelling](b.budget, len(entries)+1), memory.Alloc[uint32](b.budget, len(entries)+1)
	for i, entry := range entries {
		b.bucketEnds[i+1] = b.bucketEnds[i] + byNumber[entry.Ref]&^present
		byNumber[entry.Ref] = uint32(i + 1)
	}
	byNumber[last] = 0
	for number, rank := range byNumber {
		if rank != 0 {
			b.spell(rank, uint32(number))
		}
	}
	for i, number := range b.ranks {
		b.ranks[i] = byNumber[min(number&^noStart, last)] | number&noStart
	}
}

func (b *Batch) spell(rank, number uint32) {
	word, s := b.lexicon.Word(number), &b.spellings[rank]
	if len(word) <= len(s.letters) {
		s.size = uint8(copy(s.letters[:], word))
	} else {
		*s = spelling{[15]byte{byte(number), byte(number >> 8), byte(number >> 16), byte(number >> 24)}, longSpelling}
	}
	for _, letter := range word {
		if letter <= ' ' && b.lengths.Longest() > 1 {
			b.InOrder = false
		}
	}
}

// fillBuckets goes backwards, so that each occurrence's words follow from the last one's.
func (b *Batch) fillBuckets() {
	next := memory.Append(b.budget, nil, b.bucketEnds...)
	defer memory.Free(b.budget, next)
	b.occurrences = memory.Alloc[Occurrence](b.budget, int(next[len(next)-1]))
	ranks, occurrences, rankBits, placeBits := b.ranks, b.occurrences, b.rankBits&63, b.placeBits&63
	top, all := uint(b.packed-1)*rankBits&63, uint64(1)<<(uint(b.packed)*rankBits)-1
	var following uint64
	// A block's destinations are found first, so that the misses of each loop overlap.
	var destinations [256]uint32
	for end := len(ranks); end > 0; end -= len(destinations) {
		start := max(end-len(destinations), 0)
		block := ranks[start:end]
		for i, rank := range slices.Backward(block) {
			if rank < noStart {
				next[rank]--
				destinations[uint8(i)] = next[rank]
			}
		}
		for i, rank := range slices.Backward(block) {
			if rank < noStart {
				occurrences[destinations[uint8(i)]] = Occurrence(following<<placeBits | uint64(start+i))
			}
			following = (following>>rankBits | uint64(rank&^noStart)<<top) & all
			if rank == noStart {
				following = 0
			}
		}
	}
}

func (b *Batch) markDocuments() {
	if len(b.documents) == 0 {
		return
	}
	b.nearest = memory.Alloc[uint32](b.budget, len(b.ranks)/placesPerMark+1)
	var document uint32
	for mark := range b.nearest {
		document = b.documentFrom(document, uint32(mark*placesPerMark))
		b.nearest[mark] = document
	}
}

func (b *Batch) documentFrom(document, place uint32) uint32 {
	for int(document+1) < len(b.documents) && b.documents[document+1] <= place {
		document++
	}
	return document
}

func (b *Batch) place(o Occurrence) uint32 { return uint32(o & (1<<(b.placeBits&63) - 1)) }

// Document returns which of the batch's documents holds an occurrence.
func (b *Batch) Document(o Occurrence) int {
	place := b.place(o)
	return int(b.documentFrom(b.nearest[place/placesPerMark], place))
}

// Grams returns how many n-grams of one length start in one of the batch's documents.
func (b *Batch) Grams(document, length int) (count uint64) {
	from, to := int(b.documents[document]), len(b.ranks)
	if document+1 < len(b.documents) {
		to = int(b.documents[document+1])
	}
	left := 0 // words from here to the end of the context
	for place := to - 1; place >= from; place-- {
		left++
		if b.ranks[place] == noStart {
			left = 0
		}
		if b.ranks[place] < noStart && left >= length {
			count++
		}
	}
	return count
}

func (b *Batch) close() {
	memory.Free(b.budget, b.spellings)
	memory.Free(b.budget, b.bucketEnds)
	memory.Free(b.budget, b.occurrences)
	memory.Free(b.budget, b.nearest)
	memory.Free(b.budget, b.sorter.scratch)
}
