// Package output encodes a job's rows and puts them where the user asked: on
// standard output, in one file, or in a folder of parts.
//
// Threads encode pieces of the result into spools, in any order and on any
// rank. At Commit rank 0 learns the pieces' sizes and gives each its offset, and
// all ranks write at once into hidden files, which take their real names only
// when every byte is on disk. What cannot be written in place, such as a pipe or
// a folder that a host does not see, travels to a rank that can write it.
package output

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"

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
	// Parts is the least number of files in a folder, empty ones included.
	Parts int
	// OmitEmpty leaves the parts that have no rows out of a folder.
	OmitEmpty bool
	// Preamble, if set, returns what stands before a file's rows in place of a
	// header. Rank 0 calls it during Commit, with the number of those rows.
	Preamble func(rows int64) []byte
}

// Spool holds a piece until Commit. WriteTo is called at most once, after the
// last Write.
type Spool interface {
	io.Writer
	io.WriterTo
	io.Closer
}

// Destination is one rank's handle on the job's result.
type Destination struct {
	comm      *cluster.Comm
	options   Options
	newSpool  func() Spool
	encoding  encoding
	target    target
	stream    io.Writer // on rank 0, when the target is not a regular file or folder
	schema    Schema
	jsonKeys  []string
	digest    digest
	sideFiles []claimedFile
	early     *earlyFile // on rank 0, or nil
	stage     *staging
	agreed    bool      // all ranks know the staging folder
	shared    bool      // this rank sees rank 0's
	buffers   sync.Pool // of *[]byte

	mutex      sync.Mutex
	pieces     []piece
	unfinished *staging // what Abort removes
	opened     *os.File // the device or the early file
	aborted    bool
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
	d := &Destination{comm: comm, options: options, newSpool: newSpool, encoding: encoding}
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
	if err := d.inspectOtherHosts(ctx); err != nil || !d.options.WholeParts || d.target.Kind != folder {
		return err
	}
	if err = d.agreeOnStaging(ctx); d.shared {
		d.newSpool = func() Spool { return d.stage.newSpoolFile(ctx) }
	}
	return err
}

func (d *Destination) inspect(ctx context.Context) (err error) {
	if d.target, err = findTarget(d.options.Path); err != nil {
		return err
	}
	if format := d.encoding.format; d.encoding.hasCompanions() && d.target.Kind != oneFile {
		return fault.Usagef("--format %s writes several files; name the main one with -o FILE", format)
	}
	if d.target.isStream() {
		return d.openStream(ctx)
	}
	if d.options.NewFolder && !d.options.Overwrite && d.target.Kind == folder && disk.Exists(d.target.Path) {
		return fmt.Errorf("the output folder %s already exists; name another, or add --overwrite to replace its parts", d.target.Shown)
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

// Format returns the format that the rows will have, such as TSV.
func (d *Destination) Format() string { return d.encoding.format }

// Begin sets the result's schema. It comes before the first Piece.
func (d *Destination) Begin(schema Schema) error {
	format := d.encoding.format
	if format == JSONLines || format == Parquet {
		if len(schema.Columns) == 0 {
			return fault.Usagef("this job's result has no columns, so it cannot be written as %s", format)
		}
		schema.Columns = withDistinctNames(schema.Columns)
		d.jsonKeys = jsonKeys(schema.Columns)
	}
	d.schema = schema
	// A preamble's length is not known until the rows are.
	if d.comm.Rank() == 0 && !d.target.isStream() && !d.agreed && schema.Preamble == nil {
		d.early = &earlyFile{destination: d, writer: disk.Writer{Offset: int64(len(d.head(0, false)))}}
	}
	return nil
}

// Piece starts a stretch of the result, and may be called on any thread. The
// result is all ranks' pieces by part, then by order. In a folder each part is a
// file.
func (d *Destination) Piece(part int, order int64) *Rows {
	rows := d.newRows(d.encoding, extent{Part: part, Order: order})
	if d.early != nil && part == 0 {
		rows.piece.spool = d.early.newSpool(order)
	}
	return rows
}

// Companion starts a stretch of the file whose name is the result's with suffix
// added, and which appears together with it. Its rows are plain TSV with no
// header. It may be called before Begin, and needs a format from JobFormats.
func (d *Destination) Companion(suffix string, part int, order int64) *Rows {
	rows := d.newRows(encoding{format: TSV}, extent{Suffix: suffix, Part: part, Order: order})
	if d.target.Kind != oneFile {
		rows.fail(fault.Usagef("the %s file needs a name; give -o FILE", suffix))
	}
	return rows
}

func (d *Destination) keep(finished piece) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.aborted {
		return errAborted
	}
	d.pieces = append(d.pieces, finished)
	return nil
}

// Abort removes whatever is unfinished. It involves no other rank, and may be
// called from any goroutine, more than once, and after Commit.
func (d *Destination) Abort() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.aborted = true
	releaseAll(d.pieces)
	d.pieces = nil
	if d.unfinished != nil {
		d.unfinished.remove()
		d.unfinished = nil
	}
	if d.opened != nil {
		_ = d.opened.Close() // its writes have reported their errors
		d.opened = nil
	}
}
