// Package disk writes files so that they appear whole, reach the disk while they
// grow, and take little of the page cache.
package disk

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
)

// Writer writes one range of a file, from its start to its end.
type Writer struct {
	File     *os.File
	Syncer   *Syncer
	Offset   int64 // of the next byte given to Write
	pending  []byte
	unsynced int
}

func (w *Writer) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		n := min(len(rest), int(writeUnit-w.Offset%writeUnit))
		w.pending, rest = append(w.pending, rest[:n]...), rest[n:]
		w.Offset += int64(n)
		if w.Offset%writeUnit == 0 {
			if err := w.Flush(); err != nil {
				return 0, err
			}
		}
	}
	return len(data), nil
}

// Flush must follow the last Write.
func (w *Writer) Flush() error {
	n, err := w.File.WriteAt(w.pending, w.Offset-int64(len(w.pending)))
	w.pending = w.pending[:0]
	w.unsynced += n
	if w.unsynced >= syncStep && w.Syncer.Start(w.File) {
		w.unsynced = 0
	}
	return err
}

// Close flushes, and gives back the file and the buffer.
func (w *Writer) Close() error {
	if w.File == nil {
		return nil
	}
	flushErr := w.Flush()
	closeErr := w.File.Close()
	w.File, w.pending = nil, nil
	return cmp.Or(flushErr, closeErr)
}

// Syncer syncs a rank's files in the background while they grow, one at a time, so
// that the final sync finds little left. Only starting the write-back would leave
// it all in the disk's own cache.
type Syncer struct {
	// Cached is how much of a file stays in the page cache once it is on disk. The
	// pages beyond are used again, and so push out neither input nor spill.
	Cached int64

	busy sync.Mutex
	err  error
}

// Start reports false if the syncer is still at work.
func (s *Syncer) Start(file *os.File) bool {
	if !s.busy.TryLock() {
		return false
	}
	go func() {
		defer s.busy.Unlock()
		if err := Sync(file); s.err == nil && !errors.Is(err, os.ErrClosed) {
			s.err = err
		}
		uncache(file, s.Cached)
	}()
	return true
}

// Wait returns the first failure, which the system would not report a second time.
func (s *Syncer) Wait() error {
	s.busy.Lock()
	defer s.busy.Unlock()
	return s.err
}

// Sync is file.Sync, where the file system has it.
func Sync(file *os.File) error {
	if err := file.Sync(); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// SyncNames makes the renames in a folder outlast a power cut, where it can: not
// every folder may be read, nor every file system sync one.
func SyncNames(folder string) {
	if file, err := os.Open(folder); err == nil {
		_ = file.Sync()
		_ = file.Close()
	}
}
