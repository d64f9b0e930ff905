package source

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"math"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/charset"
	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/list"
	"github.com/rankfold/rankfold/internal/input/table"
	"github.com/rankfold/rankfold/internal/input/unpack"
)

// Observer hears of a Reader's warnings and progress, on the reader's goroutine.
type Observer interface {
	Warn(topic, message string)
	Advance(storedBytes int64)
}

// Reader reads the splits of a plan, one part at a time, on one goroutine.
type Reader struct {
	plan     *Plan
	budget   *memory.Budget
	observer Observer

	part          Part
	chunker       *chunk.Chunker
	decoder       charset.Decoder
	decompressors [deepestNesting + 1]*unpack.Decompressor
	heads         [deepestNesting + 1][]byte
	parquet       parquetCache
	surveyor      table.Surveyor
	filtered      charset.Decoder // checks what a part's filter gives
	separated     table.Separated
	cursor        list.Cursor
	prefetch      prefetch
	folders       list.Folders
	small         []byte       // holds a small file
	inMemory      bytes.Reader // reads it

	piece    Piece
	file     File // of the piece
	member   int64
	yield    func(*Part, error) bool
	stored   *atomic.Int64 // bytes read of the piece, perhaps by a goroutine that reads ahead
	reported int64
	due      int64 // the size of the piece
}

// smallFile is the size below which a copy in memory costs less than more system calls.
const smallFile = 32 << 10

// errStopped unwinds a read whose caller has left the loop.
var errStopped = errors.New("stopped")

// NewReader returns a reader, which must be closed. The observer may be nil.
func NewReader(plan *Plan, budget *memory.Budget, observer Observer) *Reader {
	return &Reader{plan: plan, budget: budget, observer: observer, chunker: chunk.NewChunker(budget)}
}

// Close frees the reader's buffers.
func (r *Reader) Close() {
	r.chunker.Release()
	r.folders.Close()
	for _, decompressor := range r.decompressors {
		if decompressor != nil {
			decompressor.Close()
		}
	}
}

// Parts yields the parts of a split in input order, or an error, which is last.
func (r *Reader) Parts(split int) iter.Seq2[*Part, error] {
	return r.Open(r.plan.Pieces(split)...)
}

// Open yields the parts of pieces that are the plan's, or whole files.
func (r *Reader) Open(pieces ...Piece) iter.Seq2[*Part, error] {
	return func(yield func(*Part, error) bool) {
		r.yield = yield
		defer r.prefetch.stop(pieces)
		for i, piece := range pieces {
			r.prefetch.reach(r.plan, pieces, i)
			if err := r.readPiece(piece, r.cursor.At(&r.plan.Listed, piece.File)); err != nil {
				if !errors.Is(err, errStopped) {
					yield(nil, err)
				}
				return
			}
		}
	}
}

// visit calls each for the parts of a piece, and returns the first error.
func (r *Reader) visit(piece Piece, each func(*Part) error) error {
	for part, err := range r.Open(piece) {
		if err == nil {
			err = each(part)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) readPiece(piece Piece, file File) (err error) {
	r.piece, r.file, r.member = piece, file, piece.Start
	r.stored, r.reported, r.due = new(atomic.Int64), 0, piece.End-piece.Start
	top := content{name: file.Name(), named: file.Named, size: file.Size}
	switch {
	case file.Builtin:
		top.file = strings.NewReader(r.plan.Options.Builtin[file.Path])
		err = r.readStored(top)
	case file.Stream && file.Spool == "":
		r.due = math.MaxInt64
		return r.readPipe(top)
	default:
		err = r.readFile(top)
	}
	if err == nil {
		r.stored.Store(r.due)
		r.reportProgress()
	}
	return err
}

// isCut reports whether the current file has other pieces.
func (r *Reader) isCut() bool { return r.piece.End-r.piece.Start < r.file.Size }

func (r *Reader) readFile(top content) error {
	began := time.Now()
	stored, err := openStored(&r.file, &r.folders)
	if err != nil {
		return err
	}
	defer stored.close()
	var hasGrown bool
	if top.size < smallFile && !r.isCut() {
		hasGrown, err = r.load(stored, int(top.size))
		top.file = &r.inMemory
		r.prefetch.note(time.Since(began))
	} else {
		hasGrown, err = stored.hasGrown(top.size)
		top.file = stored
	}
	if err != nil {
		return err
	}
	if hasGrown {
		r.warnOnce("grown", top.name, "%s has grown since it was listed; what was added is not read")
	}
	return r.readStored(top)
}

// load reads a small file and checks its size, in one system call.
func (r *Reader) load(stored storedFile, size int) (hasGrown bool, _ error) {
	if r.small == nil {
		r.small = make([]byte, smallFile)
	}
	n, err := stored.readAtLeast(r.small[:size+1], 0, size)
	r.inMemory.Reset(r.small[:size])
	return n > size, err
}

func (r *Reader) readPipe(top content) error {
	stream, err := openPipe(&r.file)
	if err != nil {
		return err
	}
	defer stream.close()
	top.size, top.mayBlock = math.MaxInt64, true
	defer r.reportProgress()
	return r.readStream(top, r.metered(stream))
}

type meter struct {
	from  io.Reader
	count *atomic.Int64
}

func (m meter) Read(p []byte) (int, error) {
	n, err := m.from.Read(p)
	m.count.Add(int64(n))
	return n, err
}

// metered counts what is read from stored bytes as progress.
func (r *Reader) metered(stored io.Reader) io.Reader { return meter{stored, r.stored} }

func (r *Reader) reportProgress() {
	if done := min(r.stored.Load(), r.due); done > r.reported && r.observer != nil {
		r.observer.Advance(done - r.reported)
		r.reported = done
	}
}
