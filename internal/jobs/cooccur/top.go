package cooccur

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/rankfold/rankfold/internal/base/memory"
)

// mostCandidates is how many cells of a row are held before the worse are dropped.
func (m *matrixJob) mostCandidates() int {
	words := int64(m.vocabulary.size())
	return int(min(2*min(m.Top, words)+heldCells, words))
}

func (m *matrixJob) checkRoomForTop() error {
	const smallEnough = 1 << 20
	need := int64(m.mostCandidates()) * int64(unsafe.Sizeof(cell{})) * int64(m.job.Threads())
	if need > max(m.job.Memory().Available(), smallEnough) {
		return fmt.Errorf("--top %d needs %s to hold a row's best pairs on each thread, which --memory %s does not leave; "+
			"lower --top or --threads, or raise --memory", m.Top, memory.Size(need), m.job.MemoryLimit())
	}
	return nil
}

// rank takes cells that have their values, and writes each row's best when it ends.
func (w *cellWriter) rank(cells []cell) {
	if w.best == nil {
		w.best = memory.Alloc[cell](w.budget, w.mostCandidates())[:0]
	}
	for _, c := range cells {
		if len(w.best) > 0 && c.left != w.best[0].left {
			w.writeBest()
		}
		if len(w.best) == cap(w.best) {
			w.keepBest()
		}
		if !w.isCut || w.byMerit(c, w.best[w.Top-1]) < 0 {
			w.best = append(w.best, c)
		}
	}
}

func (w *cellWriter) byMerit(a, b cell) int {
	if a.value != b.value {
		return cmp.Compare(b.value, a.value)
	}
	return bytes.Compare(w.vocabulary.word(a.right), w.vocabulary.word(b.right))
}

func (w *cellWriter) keepBest() {
	slices.SortFunc(w.best, w.byMerit)
	if w.isCut = int64(len(w.best)) >= w.Top; w.isCut {
		w.best = w.best[:w.Top]
	}
}

func (w *cellWriter) writeBest() {
	w.keepBest()
	for cells := range slices.Chunk(w.best, heldCells) {
		w.encode(cells)
	}
	w.best, w.isCut = w.best[:0], false
}
