package runs

import (
	"fmt"
	"io"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/base/fault"
)

// SpillFile is what a store needs of an *os.File. Tests supply one that fails.
type SpillFile interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Name() string
	Fd() uintptr
}

// CreateSpillFile returns a file in folder that has no name there, so that it
// vanishes however the process ends.
func CreateSpillFile(folder string) (SpillFile, error) {
	file, err := disk.CreateUnnamed(folder)
	if err != nil {
		return nil, spillError("create", folder, err)
	}
	return file, nil
}

func spillError(verb, folder string, err error) error {
	return fmt.Errorf("%w; name another folder with --tmp, or raise --memory", fault.File(verb, "a spill file in "+folder, err))
}

// spillFile is the one file that a rank spills to, however many runs it has.
type spillFile struct {
	open func() (SpillFile, error)
	size atomic.Int64

	mutex     sync.Mutex
	discarded map[int64]int64 // by region: its bytes that are no longer needed

	punching sync.WaitGroup
	punch    sync.Mutex // one hole at a time, so that a slow disk holds one thread
}

// region is the unit in which disk space is given back. On some disks each hole
// costs milliseconds, however small it is.
const region = 32 << 20

func (s *spillFile) append(frame []byte) (offset int64, err error) {
	offset = s.size.Add(int64(len(frame))) - int64(len(frame))
	file, err := s.open()
	if err != nil {
		return 0, err
	}
	if _, err := file.WriteAt(frame, offset); err != nil {
		return 0, s.failure("write", err)
	}
	return offset, nil
}

func (s *spillFile) read(frame []byte, offset int64) error {
	file, err := s.open()
	if err != nil {
		return err
	}
	if _, err := file.ReadAt(frame, offset); err != nil {
		return s.failure("read", err)
	}
	return nil
}

func (s *spillFile) failure(verb string, err error) error {
	file, _ := s.open()
	return spillError(verb, filepath.Dir(file.Name()), err)
}

// discard gives a frame's disk space back, where the file system can. That is
// slow, so it does not wait.
func (s *spillFile) discard(offset, size int64) {
	for end := offset + size; offset < end; {
		start := offset / region * region
		next := min(start+region, end)
		if s.empties(start, next-offset) {
			s.punching.Go(func() { s.giveBack(start) })
		}
		offset = next
	}
}

func (s *spillFile) giveBack(start int64) {
	s.punch.Lock()
	defer s.punch.Unlock()
	if file, err := s.open(); err == nil {
		punchHole(file, start, region)
	}
}

// empties counts size bytes of a region as discarded, and reports whether all are.
func (s *spillFile) empties(start, size int64) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.discarded == nil {
		s.discarded = map[int64]int64{}
	}
	s.discarded[start] += size
	return s.discarded[start] == region
}

func (s *spillFile) close() {
	s.punching.Wait()
	if s.size.Load() == 0 {
		return
	}
	if file, err := s.open(); err == nil {
		_ = file.Close() // nothing in it is needed any more
	}
}
