package source

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rankfold/rankfold/internal/input/list"
)

const (
	prefetchers = 8
	// A file in the page cache is opened and read in a few microseconds.
	slowFile = 40 * time.Microsecond
	// slowFiles in a row show that a reader waits for a disk or the network.
	slowFiles = 3
)

// prefetch has the system fetch the files that a reader will come to, several at
// a time, once they prove to be slow. It bears on nothing but speed.
type prefetch struct {
	slow    int
	started bool
	next    atomic.Int64 // the first piece that nobody has asked for
	helpers sync.WaitGroup
}

// note takes the time that a small file took to open and read.
func (p *prefetch) note(took time.Duration) {
	p.slow++
	if took < slowFile {
		p.slow = 0
	}
}

// reach is told of each piece before it is read.
func (p *prefetch) reach(plan *Plan, pieces []Piece, current int) {
	if p.started || p.slow < slowFiles || len(pieces)-current < prefetchers || !hasSpareDescriptors() {
		return
	}
	p.started = true
	p.next.Store(int64(current + 1))
	for range prefetchers {
		p.helpers.Go(func() { p.fetch(plan, pieces) })
	}
}

func (p *prefetch) fetch(plan *Plan, pieces []Piece) {
	buffer := make([]byte, smallFile)
	for i := int(p.next.Add(1) - 1); i < len(pieces); i = int(p.next.Add(1) - 1) {
		file := plan.File(pieces[i].File)
		if file.Stream || file.Builtin {
			continue
		}
		if stored, err := openStored(&file, new(list.Folders)); err == nil { // else the reader reports it
			_, _ = stored.readAtLeast(buffer, 0, 0)
			stored.close()
		}
	}
}

// stop ends the fetching of a list of pieces.
func (p *prefetch) stop(pieces []Piece) {
	p.next.Store(int64(len(pieces)))
	p.helpers.Wait()
	p.started, p.slow = false, 0
}

func hasSpareDescriptors() bool {
	var limit unix.Rlimit
	return unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) == nil && limit.Cur >= uint64(4*prefetchers*runtime.GOMAXPROCS(0))
}
