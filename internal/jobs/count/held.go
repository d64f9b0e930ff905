package count

import (
	"cmp"
	"encoding/binary"
	"iter"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/runs"
)

// cellSeq yields the cells of one word or document: what follows that in their keys, and
// their values. A value is a count or, with --tfidf, the bits of a weight.
type cellSeq = iter.Seq2[[]byte, uint64]

// cellsOf yields what is left of the current group.
func cellsOf(in *engine.Records) cellSeq {
	return func(yield func([]byte, uint64) bool) {
		for in.NextInGroup() && yield(in.Key()[len(in.Group()):], wordcount.Amount(in.Value())) {
		}
	}
}

// heldBlock is how many bytes of cells are held outside the spool.
const heldBlock = 32 << 10

// heldCells keeps a group's cells for a second reading, and spills them if they are many.
type heldCells struct {
	spool      *runs.Spool
	last, room []byte
	err        error
}

func (c counting) newHeldCells() *heldCells { return &heldCells{spool: c.job.NewSpool()} }

func (h *heldCells) add(keyEnd []byte, value uint64) {
	h.last = append(binary.AppendUvarint(h.last, uint64(len(keyEnd))), keyEnd...)
	h.last = wordcount.AppendAmount(h.last, value)
	if len(h.last) >= heldBlock {
		h.err = cmp.Or(h.err, h.spool.AddBlock(h.last))
		h.last = h.last[:0]
	}
}

// all is the cellSeq of what was added since the last clear.
func (h *heldCells) all(yield func([]byte, uint64) bool) {
	for i := range h.spool.Len() {
		block, err := h.spool.Block(i, &h.room)
		if h.err = cmp.Or(h.err, err); err != nil || !yieldBlock(block, yield) {
			return
		}
	}
	yieldBlock(h.last, yield)
}

func yieldBlock(block []byte, yield func([]byte, uint64) bool) (wantsMore bool) {
	for len(block) > 0 {
		size, start := binary.Uvarint(block)
		end := start + int(size)
		if !yield(block[start:end], wordcount.Amount(block[end:])) {
			return false
		}
		block = block[end+wordcount.AmountSize:]
	}
	return true
}

func (h *heldCells) clear() {
	h.err = cmp.Or(h.err, h.spool.Close())
	h.last = h.last[:0]
}
