package output

import (
	"cmp"
	"errors"
	"os"
	"sync"
)

const (
	// writeUnit is the size and alignment of writes. The page cache takes aligned
	// ones in large pages, for a third less processor time.
	writeUnit = 256 << 10
	// syncStep is how much is written before the disk is set to work on it.
	syncStep = 4 << 20
	// mostCached is how much of a file stays in the page cache once it is on disk.
	// The pages beyond are used again, and so push out neither input nor spill.
	mostCached = 128 << 20
)

// diskWriter writes one stretch of a file, from its start to its end.
type diskWriter struct {
	file     *os.File
	syncer   *syncer
	offset   int64 // of the next byte given to Write
	pending  []byte
	unsynced int
}

func (w *diskWriter) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		n := min(len(rest), int(writeUnit-w.offset%writeUnit))
		w.pending, rest = append(w.pending, rest[:n]...), rest[n:]
		if w.offset += int64(n); w.offset%writeUnit == 0 {
			if err := w.flush(); err != nil {
				return 0, err
			}
		}
	}
	return len(data), nil
}

// flush must follow the last Write.
func (w *diskWriter) flush() error {
	n, err := w.file.WriteAt(w.pending, w.offset-int64(len(w.pending)))
	w.pending = w.pending[:0]
	if w.unsynced += n; w.unsynced >= syncStep && w.syncer.start(w.file) {
		w.unsynced = 0
	}
	return err
}

// close flushes, and gives back the file and the buffer.
func (w *diskWriter) close() error {
	if w.file == nil {
		return nil
	}
	err := cmp.Or(w.flush(), w.file.Close())
	w.file, w.pending = nil, nil
	return err
}

// syncer syncs a rank's files in the background while they grow, one at a time, so
// that the final sync finds little left. Only starting the write-back would leave
// it all in the disk's own cache.
type syncer struct {
	busy sync.Mutex
	err  error
}

// start reports false if the syncer is still at work.
func (s *syncer) start(file *os.File) bool {
	if !s.busy.TryLock() {
		return false
	}
	go func() {
		defer s.busy.Unlock()
		if err := syncFile(file); s.err == nil && !errors.Is(err, os.ErrClosed) {
			s.err = err
		}
		uncache(file, mostCached)
	}()
	return true
}

// wait returns the first failure, which the system would not report a second time.
func (s *syncer) wait() error {
	s.busy.Lock()
	defer s.busy.Unlock()
	return s.err
}

func syncFile(file *os.File) error {
	if err := file.Sync(); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}
