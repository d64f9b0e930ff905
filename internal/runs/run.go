package runs

import (
	"fmt"
	"iter"
	"slices"

	"github.com/rankfold/rankfold/internal/base/memory"
)

// indexedKey is how much of each segment's first key stays in memory.
const indexedKey = 64

// Run is a sequence of records in a Store, in key order. The zero value is
// empty. Whoever holds a run releases it, or hands it on.
type Run struct {
	segments []segment
	records  int64
	bytes    int64
}

// segment is the part of a block that belongs to a run.
type segment struct {
	block    *block
	first    string // the start of its first key
	before   int64  // records in the run's earlier segments
	offset   int64  // their bytes
	from, to int32
	records  int32
}

func newSegment(b *block, data []byte, from, to, records int) segment {
	key, value, _ := recordAt(data, from)
	first := string(data[key:min(value, key+indexedKey)])
	return segment{block: b, first: first, from: int32(from), to: int32(to), records: int32(records)}
}

func (s segment) load(buffer *[]byte) ([]byte, error) {
	data, err := s.block.load(buffer)
	if err != nil {
		return nil, err
	}
	return data[s.from:s.to], nil
}

func (r *Run) add(s segment) {
	s.before, s.offset = r.records, r.bytes
	r.segments = append(r.segments, s)
	r.records += int64(s.records)
	r.bytes += int64(s.to - s.from)
}

// Len returns the number of records.
func (r Run) Len() int64 { return r.records }

// Bytes returns the size of the records, before any compression.
func (r Run) Bytes() int64 { return r.bytes }

// Release gives back the memory and disk that no other run shares.
func (r Run) Release() {
	for _, s := range r.segments {
		s.block.release()
	}
}

// List is several runs, whose keys may overlap.
type List []Run

// Len returns the number of records in all the runs.
func (l List) Len() (records int64) {
	for _, run := range l {
		records += run.records
	}
	return records
}

// Bytes returns the size of all the runs.
func (l List) Bytes() (size int64) {
	for _, run := range l {
		size += run.bytes
	}
	return size
}

// Share returns the runs for a second holder, who releases them too.
func (l List) Share() List {
	for _, run := range l {
		for _, s := range run.segments {
			s.block.users.Add(1)
		}
	}
	return slices.Clone(l)
}

// Release releases each run.
func (l List) Release() {
	for _, run := range l {
		run.Release()
	}
}

// Concat takes over runs whose keys follow one another, and makes them one.
func Concat(runs ...Run) (whole Run) {
	for _, run := range runs {
		for _, s := range run.segments {
			whole.add(s)
		}
	}
	return whole
}

// Chunks yields the run in consecutive parts of about size bytes. Releasing
// every part is the same as releasing the run.
func Chunks(r Run, size int64) iter.Seq[Run] {
	return func(yield func(Run) bool) {
		var chunk Run
		for i, s := range r.segments {
			chunk.add(s)
			if chunk.bytes >= size || i == len(r.segments)-1 {
				if !yield(chunk) {
					return
				}
				chunk = Run{}
			}
		}
	}
}

// AppendFrames appends the run in the form that ReadFrames reads.
func AppendFrames(frames []byte, r Run, coding Coding) ([]byte, error) {
	var buffer []byte
	frames = slices.Grow(frames, int(r.bytes)+frameHeader*len(r.segments))
	for _, s := range r.segments {
		data, err := s.load(&buffer)
		if err != nil {
			return nil, err
		}
		frames = appendFrame(frames, data, coding)
	}
	return frames, nil
}

// ReadFrames checks frames and keeps them as a run.
func ReadFrames(s *Store, frames []byte) (run Run, err error) {
	buffer := s.buffers.Get().(*[]byte)
	defer s.recycle(buffer)
	var data []byte
	for len(frames) > 0 && err == nil {
		var records int
		var first frame
		if first, frames, err = cutFrame(frames); err == nil {
			data, records, err = first.records(buffer)
		}
		if err == nil {
			err = s.extend(&run, data, records)
		}
	}
	if err != nil {
		run.Release()
		return Run{}, err
	}
	return run, nil
}

func (s *Store) extend(run *Run, data []byte, records int) error {
	b, err := s.put(data)
	if err == nil {
		run.add(newSegment(b, data, 0, len(data), records))
	}
	return err
}

// Writer makes runs from records that are already in order.
type Writer struct {
	store   *Store
	run     Run
	block   []byte
	records int
	err     error
}

// NewWriter returns a writer for one goroutine.
func NewWriter(s *Store) *Writer { return &Writer{store: s} }

// Add copies a record to the end of the run. Err and Finish report failures.
func (w *Writer) Add(key, value []byte) {
	const lengths = 6 // of a record that fits a block
	if size := len(key) + len(value); len(w.block)+size+lengths > blockSize {
		w.endBlock()
		if size > LargestRecord {
			w.err = TooLarge(size)
			return
		}
	}
	w.block = appendRecord(w.block, key, value)
	w.records++
}

// TooLarge refuses a record of more than LargestRecord bytes.
func TooLarge(size int) error {
	return fmt.Errorf("a key and its value take %s, which is over the limit of %s; emit smaller values",
		memory.Size(size), memory.Size(LargestRecord))
}

func (w *Writer) endBlock() {
	if w.records > 0 && w.err == nil {
		w.err = w.store.extend(&w.run, w.block, w.records)
	}
	w.block, w.records = w.block[:0], 0
	if cap(w.block) > 2*blockSize {
		w.block = nil
	}
}

// Err returns the first failure so far.
func (w *Writer) Err() error { return w.err }

// Finish returns the run. The writer can then make another.
func (w *Writer) Finish() (Run, error) {
	w.endBlock()
	run := w.run
	w.run = Run{}
	return run, w.err
}
