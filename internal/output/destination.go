// Package output encodes a job's rows and puts them where the user asked: on
// standard output, in one file, or in a folder of parts.
//
// Threads encode pieces of the result, in any order and on any rank. A piece waits
// in a spool, or in a draft if its place in a file can be guessed. At Commit rank 0
// plans the files, and all ranks write at once into a hidden staging folder. The
// files take their real names only when every byte is on disk. What a rank cannot
// reach, such as a pipe or another host's folder, it relays to a rank that can.
package output

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/value/celltype"
)

// Options say where and how the user wants the result.
type Options struct {
	Path       string    // a file, or a folder if it ends in "/" or is one; "" and "-" are Stdout
	Format     string    // such as "csv" or "csv.gz"; "" takes it from Path
	JobFormats []string  // which of MatrixMarket and GloVe the job can write
	Overwrite  bool      // replace the parts of a folder that is not empty
	NewFolder  bool      // without Overwrite, refuse even an empty folder, as Hadoop does
	WholeParts bool      // most parts of a folder will be one piece, which then goes straight to disk
	RawCells   bool      // do not guard CSV cells that look like formulas
	Local      bool      // hosts that do not share the folder each keep their own parts
	Digest     bool      // compute Destination.Digest
	Threads    int       // writers on this rank; 0 is GOMAXPROCS
	Stdout     io.Writer // nil is os.Stdout
}

// Type is the kind of value in a column.
type Type uint8

// The types of columns. A cell of any type may be null.
const (
	Text Type = iota
	Int
	Float
)

// Column names one cell of every row.
type Column struct {
	Name string
	Type Type
	// Kept is the type that a Text column had in the input. JSON Lines and Parquet
	// turn its text back into values.
	Kept celltype.Type
}

// Schema describes a result. All ranks must give the same one.
type Schema struct {
	Columns []Column
	// Header starts TSV with the columns' names. CSV always starts with them.
	Header bool
	// AllDigits keeps numbers whole on a terminal too.
	AllDigits bool
	// Parts is the least number of files in a folder, empty ones included.
	Parts int
	// OmitEmpty leaves the parts that have no rows out of a folder.
	OmitEmpty bool
	// Preamble, if set, returns what stands before a file's rows in place of a
	// header. Rank 0 calls it during Commit, with the number of those rows.
	Preamble func(rows int64) []byte
}

// Destination is one rank's handle on the job's result.
type Destination struct {
	comm      *cluster.Comm
	options   Options
	newSpool  func() Spool
	encoder   encoder
	target    target
	sideFiles []claimedFile
	digest    digest
	guarded   int64

	stream   io.Writer // on rank 0, if the target is a stream
	device   *os.File  // the stream, if it was opened here
	stage    *staging
	tree     atomic.Pointer[Tree]
	draftFor func(part int) *draft // nil for a piece that must wait in a spool

	mutex    sync.Mutex
	pieces   []*piece // the closed ones
	released bool
}

var errAborted = errors.New("the output was abandoned")

// Open checks that the result can be written, so that a job is refused before
// it does any work. Without WholeParts it leaves nothing on disk. Every rank must
// call it.
func Open(ctx context.Context, comm *cluster.Comm, options Options, newSpool func() Spool) (*Destination, error) {
	if options.Threads <= 0 {
		options.Threads = runtime.GOMAXPROCS(0)
	}
	encoding, err := chooseEncoding(options)
	if err != nil {
		return nil, err
	}
	d := &Destination{comm: comm, options: options, newSpool: newSpool, draftFor: func(int) *draft { return nil }}
	d.encoder = encoder{encoding: encoding, rawCells: options.RawCells, digests: options.Digest}
	if err := d.open(ctx); err != nil {
		d.Abort()
		return nil, err
	}
	return d, nil
}

func (d *Destination) open(ctx context.Context) (err error) {
	if d.comm.Rank() == 0 {
		if err := d.inspect(ctx); err != nil {
			return err
		}
	}
	if d.target, err = cluster.BroadcastValue(ctx, d.comm, d.target); err != nil {
		return err
	}
	d.stage = newStaging(d.target, d.options.Overwrite)
	if err := d.inspectOtherHosts(ctx); err != nil || !d.draftsParts() {
		return err
	}
	return d.stage.agree(ctx, d.comm, d.partsStayLocal())
}

func (d *Destination) inspect(ctx context.Context) (err error) {
	if d.target, err = findTarget(d.options.Path); err != nil {
		return err
	}
	if d.encoder.hasCompanions() && d.target.Kind != oneFile {
		return fault.Usagef("--format %s writes several files; name the main one with -o FILE", d.Format())
	}
	if d.target.isStream() {
		return d.openStream(ctx)
	}
	if d.options.NewFolder && !d.options.Overwrite && d.target.Kind == folder && disk.Exists(d.target.Path) {
		return fmt.Errorf("the output folder %s already exists; %s", d.target.Shown, overwriteAdvice)
	}
	return d.target.probe(d.options.Overwrite)
}

// inspectOtherHosts checks the folders of hosts that may keep their own parts.
func (d *Destination) inspectOtherHosts(ctx context.Context) error {
	if !d.partsStayLocal() {
		return nil
	}
	if rank := d.comm.Rank(); rank != 0 && d.comm.Leaders()[rank] == rank {
		if err := d.target.refuseOccupied(d.options.Overwrite); err != nil {
			return err
		}
	}
	return d.comm.Barrier(ctx)
}

func (d *Destination) partsStayLocal() bool { return d.options.Local && d.target.Kind == folder }

func (d *Destination) draftsParts() bool { return d.options.WholeParts && d.target.Kind == folder }

// Format returns the format that the rows will have, such as TSV.
func (d *Destination) Format() string { return d.encoder.format }

// Begin sets the result's schema. It comes before the first Piece.
func (d *Destination) Begin(schema Schema) error {
	format := d.encoder.format
	if format == JSONLines || format == Parquet {
		if len(schema.Columns) == 0 {
			return fault.Usagef("this job's result has no columns, so it cannot be written as %s", format)
		}
		schema.Columns = withDistinctNames(schema.Columns)
		d.encoder.jsonKeys = jsonKeys(schema.Columns)
	}
	d.encoder.schema, d.encoder.rounds = schema, !schema.AllDigits && d.isTerminal()
	if d.target.isStream() || schema.Preamble != nil { // a preamble's length is not known until the rows are
		return nil
	}
	headSize := int64(len(d.encoder.head(0, false)))
	if d.draftsParts() && d.stage.shared {
		d.draftFor = func(int) *draft { return d.stage.newDraft(headSize, true) }
	} else if d.comm.Rank() == 0 {
		drafts := map[int]*draft{0: d.stage.newDraft(headSize, false)} // the result starts on rank 0
		d.draftFor = func(part int) *draft { return drafts[part] }
	}
	return nil
}

// Piece starts a piece of the result, and may be called on any thread. The
// result is all ranks' pieces by part, then by order. In a folder each part is a
// file.
func (d *Destination) Piece(part int, order int64) *Rows {
	rows := d.newRows(&d.encoder, pieceInfo{Part: part, Order: order})
	if draft := d.draftFor(part); draft != nil {
		draft.enqueue(&rows.piece)
	}
	return rows
}

// Companion starts a piece of the file whose name is the result's with suffix
// added, and which appears together with it. Its rows are plain TSV with no
// header. It may be called before Begin, and needs a format from JobFormats.
func (d *Destination) Companion(suffix string, part int, order int64) *Rows {
	plain := &encoder{encoding: encoding{format: TSV}, digests: d.options.Digest}
	rows := d.newRows(plain, pieceInfo{Suffix: suffix, Part: part, Order: order})
	if d.target.Kind != oneFile {
		rows.fail(fault.Usagef("the %s file needs a name; give -o FILE", suffix))
	}
	return rows
}

func (d *Destination) newRows(e *encoder, at pieceInfo) *Rows {
	rows := e.newRows()
	rows.piece.pieceInfo, rows.piece.newSpool, rows.keep = at, d.newSpool, d.keep
	return rows
}

func (d *Destination) keep(finished *piece) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.released {
		return errAborted
	}
	d.pieces = append(d.pieces, finished)
	return nil
}

func (d *Destination) takePieces() (pieces []*piece, wasReleased bool) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	pieces, wasReleased = d.pieces, d.released
	d.pieces, d.released = nil, true
	return pieces, wasReleased
}

func releaseAll(pieces []*piece) {
	for _, piece := range pieces {
		piece.release()
	}
}

// Release closes the spools, and takes no more pieces.
func (d *Destination) Release() {
	pieces, _ := d.takePieces()
	releaseAll(pieces)
}

// Abort releases, and removes whatever is unfinished. Call it once the ranks have
// agreed on the job's outcome: any sooner, and another rank may report the missing
// staging folder in place of the real cause. It may be called from any goroutine,
// more than once, and after Commit.
func (d *Destination) Abort() {
	d.Release()
	if d.stage != nil {
		d.stage.remove()
	}
	if tree := d.tree.Load(); tree != nil {
		tree.stage.remove()
	}
	_ = d.device.Close() // its writes have reported their errors
}
