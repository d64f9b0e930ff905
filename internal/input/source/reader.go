package source

import (
	"bytes"
	"io"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/charset"
	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/list"
	"github.com/rankfold/rankfold/internal/input/unpack"
)

// Observer hears what a Reader meets, on the reader's goroutine.
type Observer interface {
	Warn(topic, message string)
	// WarnOf is for a file that counts once, however many ranks warn of it.
	WarnOf(topic, file, message string)
	Advance(storedBytes int64)
	Skip(Skip)
	// Digested is given the digest of a piece whose bytes were all read in order,
	// which spares a call of Plan.Digest.
	Digested(piece int, digest uint64)
	// Fetched says how much was read for a piece of a file with an index. Such a
	// piece may stand for far more than its own bytes, or for nothing.
	Fetched(pieceSize, read int64)
}

// Cache is what the readers of one plan share within a process. Its zero value is ready.
type Cache struct {
	warned   sync.Map // by warning, for files that are cut
	messages sync.Map // by topic, for WarnOfEach
	counted  sync.Map // by pieceKey, for CountBefore
	zips     zipCache
}

// Reader reads pieces of a plan, one part at a time, on one goroutine.
type Reader struct {
	plan     *Plan
	formats  Formats
	cache    *Cache
	budget   *memory.Budget
	observer Observer

	each func(*Part) error // what Visit was given
	part Part

	current
	buffers
}

// current is the piece that a Reader is in.
type current struct {
	piece      Piece
	file       File
	member     int64         // the number of the next one
	stored     *atomic.Int64 // bytes read of the piece, perhaps by a goroutine that reads ahead
	reported   int64
	due        int64       // the size of the piece
	fetched    *fetchMeter // nil unless the piece is read through Part.Stored
	hasParts   bool        // one has been passed on
	isCutShort bool        // under --skip-bad-files
}

// buffers are what a Reader keeps from one piece to the next.
type buffers struct {
	cursor        list.Cursor
	folders       list.Folders
	prefetch      prefetch
	small         []byte       // holds a small file
	inMemory      bytes.Reader // reads it
	heads         [deepestNesting + 1][]byte
	decompressors [deepestNesting + 1]*unpack.Decompressor
	decoder       charset.Decoder
	filtered      charset.Decoder // checks what a part's filter gives
	chunker       *chunk.Chunker
}

// smallFile is the size below which a copy in memory costs less than more system calls.
const smallFile = 32 << 10

// NewReader returns a reader, which must be closed. The observer may be nil.
func NewReader(plan *Plan, formats Formats, cache *Cache, budget *memory.Budget, observer Observer) *Reader {
	r := &Reader{plan: plan, formats: formats, cache: cache, budget: budget, observer: observer}
	r.chunker = chunk.NewChunker(budget)
	return r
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

// Visit calls each for the parts of some pieces of the plan, in order, and returns
// the first error. A part is valid during the call.
func (r *Reader) Visit(pieces []Piece, each func(*Part) error) error {
	r.each = each
	defer r.prefetch.stop(pieces)
	for i, piece := range pieces {
		r.prefetch.reach(r.plan, pieces, i)
		if err := r.readPiece(piece, r.cursor.At(&r.plan.Listed, piece.File)); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) readPiece(piece Piece, file File) (err error) {
	r.current = current{
		piece: piece, file: file, member: piece.Start, stored: new(atomic.Int64), due: piece.End - piece.Start,
	}
	top := content{name: file.Name(), named: file.Named, size: file.Size}
	switch {
	case file.Builtin:
		top.file = strings.NewReader(r.plan.Options.Builtin[file.Path])
		err = r.readStored(top)
	case file.Stream && file.Spool == "":
		r.due = math.MaxInt64
		err = r.readPipe(top)
	default:
		err = r.readFile(top)
	}
	if r.observer != nil && r.fetched != nil {
		r.observer.Fetched(piece.End-piece.Start, r.fetched.count.Load())
	}
	if r.plan.Options.SkipBadFiles {
		err = r.forgiveCut(err)
	}
	if err == nil && r.due != math.MaxInt64 {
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
	if err != nil && r.plan.Options.SkipBadFiles && !isOwnFault(err) {
		r.skipBad(Skip{Reason: whyUnopened(err), IsWhole: true, MayMend: true})
		return nil
	} else if err != nil {
		return err
	}
	defer stored.close()
	var hasGrown bool
	top.file = stored
	isSmall := top.size < smallFile && !r.isCut()
	if !isSmall || r.checksSmallFiles() {
		hasGrown, err = r.plan.checkUnchanged(&r.file, stored)
	}
	if isSmall && err == nil {
		hasGrown, err = r.load(stored, int(top.size))
		top.file = &r.inMemory
		r.prefetch.note(time.Since(began))
	}
	if err != nil {
		return err
	}
	if hasGrown {
		r.warnOnce("grown", top.name, "%s has grown since it was listed; what was added is not read")
	}
	return r.readDigesting(top)
}

// checksSmallFiles spares very many files a system call each if they are read only
// once, and so cannot be mixed with another version of themselves.
func (r *Reader) checksSmallFiles() bool {
	return r.plan.FileCount() <= mostChecked || r.plan.Options.SpoolFolder != "" || r.file.Number != 0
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

type fetchMeter struct {
	file  io.ReaderAt
	count atomic.Int64
}

func (m *fetchMeter) ReadAt(p []byte, offset int64) (int, error) {
	m.count.Add(int64(len(p)))
	return m.file.ReadAt(p, offset)
}

// metered counts what is read from stored bytes as progress.
func (r *Reader) metered(stored io.Reader) io.Reader { return meter{stored, r.stored} }

func (r *Reader) reportProgress() {
	if done := min(r.stored.Load(), r.due); done > r.reported && r.observer != nil {
		r.observer.Advance(done - r.reported)
		r.reported = done
	}
}
