package output

import (
	"cmp"
	"crypto/rand"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rankfold/rankfold/internal/base/fault"
)

// draftThreshold is how many bytes must be in sight before pieces share a draft.
const draftThreshold = 4 << 20

// draft is a hidden file in the staging folder that lets the disk work while the
// job still reduces. Its pieces enter it in order, each as soon as all before it
// are there, on the guess that they are the start of a file of the result. An
// earlier piece may yet turn up, here or on another rank, so Commit checks the
// guess: it renames the draft, or else reads the pieces back from it.
type draft struct {
	file    stagedFile   // belongs to the piece whose turn it is
	single  bool         // it is for one piece, which need not wait
	holders atomic.Int64 // its pieces that are not released

	mutex   sync.Mutex
	waiting []*piece // in order
	seen    int64    // bytes given to any of them
	latest  *piece   // to have had its turn
	busy    bool     // the turn is not over
	wrong   bool     // the guess has failed already
}

// newDraft returns a draft that leaves room for a file's head.
func (s *staging) newDraft(headSize int64, single bool) *draft {
	return &draft{file: s.file(".draft-"+rand.Text(), headSize), single: single}
}

func (d *draft) enqueue(p *piece) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	p.draft = d
	at, _ := slices.BinarySearchFunc(d.waiting, p, func(a, b *piece) int { return cmp.Compare(a.Order, b.Order) })
	d.waiting = slices.Insert(d.waiting, at, p)
	d.wrong = d.wrong || d.latest != nil && p.Order < d.latest.Order
}

// nextTurn returns the piece that may now move in, if that one is finished or is
// the caller's. It needs the mutex.
func (d *draft) nextTurn(caller *piece) *piece {
	if d.busy || d.wrong || len(d.waiting) == 0 || d.seen == 0 || !d.single && d.seen < draftThreshold {
		return nil
	}
	if d.waiting[0] != caller && !d.waiting[0].finished {
		return nil
	}
	d.latest, d.waiting, d.busy = d.waiting[0], d.waiting[1:], true
	return d.latest
}

// advance moves in what it can. A finished piece's turn ends once it has moved.
func (d *draft) advance(caller *piece, coming int, finished bool) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.seen += int64(coming)
	caller.finished = finished
	if finished && caller == d.latest {
		d.busy = false
	}
	for p := d.nextTurn(caller); p != nil; p = d.nextTurn(caller) {
		d.mutex.Unlock()
		err := p.moveToDraft()
		d.mutex.Lock()
		if err != nil {
			return err
		}
		d.busy = !p.finished
	}
	if finished && d.single {
		return d.file.Close() // a rank may hold thousands
	}
	return nil
}

func (d *draft) Write(data []byte) (int, error) {
	if d.file.File == nil {
		if err := d.file.stage.createDraft(&d.file); err != nil {
			return 0, err
		}
	}
	return d.file.Write(data)
}

func (d *draft) copyTo(to io.Writer, start, size int64) (int64, error) {
	file, err := os.Open(d.file.path())
	if err != nil {
		return 0, fault.File("read back", d.file.path(), err)
	}
	defer file.Close()
	return io.CopyBuffer(to, io.NewSectionReader(file, start, size), make([]byte, min(size, longestChunk)))
}

// release removes the file with the last of its pieces.
func (d *draft) release() {
	if d.holders.Add(-1) == 0 {
		_ = os.Remove(d.file.path()) // it may have been renamed, or never made
	}
}

// adoptDrafts renames each draft whose pieces all lie where they belong, in a file
// that this rank is to create. Those pieces are then written.
func (s *staging) adoptDrafts(rank int, pieces []*piece, placements []placement) error {
	indexes := map[*draft][]int{}
	for i, p := range pieces {
		if p.Drafted && p.Size > 0 {
			indexes[p.draft] = append(indexes[p.draft], i)
		}
	}
	isMisplaced := func(i int) bool { return placements[i].Offset != pieces[i].start || placements[i].Creator != rank }
	for draft, held := range indexes {
		if err := draft.file.Close(); err != nil {
			return err
		}
		if slices.ContainsFunc(held, isMisplaced) {
			continue
		}
		final := s.file(placements[held[0]].Name, 0)
		if err := os.Rename(draft.file.path(), final.path()); err != nil {
			return final.explain(err)
		}
		for _, i := range held {
			pieces[i].release()
		}
	}
	return nil
}
