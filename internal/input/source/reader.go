package source

import (
	"errors"
	"io"
	"iter"
	"math"
	"os"
	"strings"
	"sync/atomic"

	"github.com/rankfold/rankfold/internal/fault"
	"github.com/rankfold/rankfold/internal/memory"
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

	part      Part
	chunker   chunker
	decoder   decoder
	unpackers unpackers
	heads     [deepestNesting + 1][]byte

	piece    Piece
	member   int64
	yield    func(*Part, error) bool
	stored   *atomic.Int64 // bytes read of the piece, perhaps by a goroutine that reads ahead
	reported int64
	due      int64 // the size of the piece
}

// errStopped unwinds a read whose caller has left the loop.
var errStopped = errors.New("stopped")

// NewReader returns a reader, which must be closed. The observer may be nil.
func NewReader(plan *Plan, budget *memory.Budget, observer Observer) *Reader {
	return &Reader{plan: plan, budget: budget, observer: observer, chunker: chunker{budget: budget}}
}

// Close frees the reader's buffers.
func (r *Reader) Close() {
	r.chunker.release()
	r.unpackers.close()
}

// Parts yields the parts of a split in input order, or an error, which is last.
func (r *Reader) Parts(split int) iter.Seq2[*Part, error] {
	return r.Open(r.plan.Pieces(split)...)
}

// Open yields the parts of pieces that are the plan's, or whole files.
func (r *Reader) Open(pieces ...Piece) iter.Seq2[*Part, error] {
	return func(yield func(*Part, error) bool) {
		r.yield = yield
		for _, piece := range pieces {
			if err := r.readPiece(piece); err != nil {
				if !errors.Is(err, errStopped) {
					yield(nil, err)
				}
				return
			}
		}
	}
}

func (r *Reader) readPiece(piece Piece) (err error) {
	r.piece, r.member = piece, piece.Start
	r.stored, r.reported, r.due = new(atomic.Int64), 0, piece.End-piece.Start
	file := &r.plan.Listed[piece.File]
	top := content{name: file.Name(), named: file.Named, size: file.Size}
	switch {
	case file.Builtin:
		top.file = strings.NewReader(r.plan.Options.Builtin[file.Path])
		err = r.readStored(top)
	case file.Stream && file.Spool == "":
		r.due = math.MaxInt64
		return r.readPipe(file, top)
	default:
		err = r.readFile(file, top)
	}
	if err == nil {
		r.stored.Store(r.due)
		r.reportProgress()
	}
	return err
}

func (r *Reader) readFile(file *File, top content) error {
	stored, err := file.open()
	if err != nil {
		return err
	}
	defer stored.close()
	switch size, err := stored.size(); {
	case err != nil:
		return err
	case size < file.Size:
		return stored.shrank()
	case size > file.Size:
		r.warnOnce("grown", file.Path, "%s has grown since it was listed; what was added is not read")
	}
	top.file = stored
	return r.readStored(top)
}

func (r *Reader) readPipe(file *File, top content) error {
	pipe, closePipe, err := openPipe(file.Path)
	if err != nil {
		return err
	}
	defer closePipe()
	top.size, top.mayBlock = math.MaxInt64, true
	defer r.reportProgress()
	return r.readStream(top, r.metered(pipe))
}

func openPipe(path string) (_ io.Reader, closePipe func(), _ error) {
	if path == standardInput {
		return pipeReader{os.Stdin, "standard input"}, func() {}, nil
	}
	pipe, err := os.Open(path)
	if err != nil {
		return nil, nil, fault.File("read", path, err)
	}
	return pipeReader{pipe, path}, func() { _ = pipe.Close() }, nil
}

type pipeReader struct {
	pipe *os.File
	name string
}

func (r pipeReader) Read(p []byte) (int, error) {
	n, err := r.pipe.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = storageError{fault.File("read", r.name, err)}
	}
	return n, err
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
