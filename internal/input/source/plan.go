package source

import (
	"cmp"
	"iter"
	"unsafe"

	"github.com/rankfold/rankfold/internal/input/list"
)

// File is one listed input.
type File = list.File

// Piece is the range of one file's stored bytes that lies in a split.
type Piece struct {
	File       int // an index into Plan.Files
	Copy       int
	Number     int // counts all the plan's pieces from 0
	Start, End int64
}

// Extent is the work of one split in one copy of the input: Count whole files
// from First on, or the bytes from Start to End of one file.
type Extent struct {
	First, Count int
	Start, End   int64
	Home         int
	Before       int // how many pieces the earlier extents hold
}

// Plan is the input of a job, cut into splits that are numbered in input order.
// Its fields are exported so that it can travel by gob; read them through the methods.
type Plan struct {
	Options  Options
	Warnings []string
	// Revised is a file that release 1.0.0 listed and that is now left out, if there is one.
	Revised string

	Listed  list.Files
	Size    int64 // of all the files, once
	Extents []Extent

	HasStreams bool // standard input or a pipe is among the files

	Sizes []Sizes // one for each plan that was joined
	// CopiesPerSplit is above 1 only when all the input is one small extent.
	CopiesPerSplit int

	// Copied is 0 on a host that sees the listed files themselves. Otherwise it is
	// when the host's own were found to be copies of them, in nanoseconds since 1970.
	Copied int64
}

// Files yields the files in input order, each once however many copies are read.
func (p *Plan) Files() iter.Seq2[int, File] { return p.Listed.From(0) }

// File returns the file with an index.
func (p *Plan) File(index int) File { return p.Listed.At(index) }

// FileCount returns the number of files.
func (p *Plan) FileCount() int { return p.Listed.Count }

// Memory returns about how many bytes the plan takes.
func (p *Plan) Memory() int64 {
	return p.Listed.Memory() + int64(len(p.Extents))*int64(unsafe.Sizeof(Extent{}))
}

// Splits returns the number of splits.
func (p *Plan) Splits() int {
	return len(p.Extents) * divideUp(p.Options.copies(), max(p.CopiesPerSplit, 1))
}

// Bytes returns the stored size of all the input; streams count as empty.
func (p *Plan) Bytes() int64 { return p.Size * int64(p.Options.copies()) }

// SplitBytes returns the stored size of a split.
func (p *Plan) SplitBytes(split int) int64 {
	extent, from, to := p.locate(split)
	return (extent.End - extent.Start) * int64(to-from)
}

// Home returns the index of the joined plan whose host must read the split, or
// -1 if any rank can.
func (p *Plan) Home(split int) int { return p.Extents[split%len(p.Extents)].Home }

// FirstFile returns the index of the file in which a split starts.
func (p *Plan) FirstFile(split int) int { return p.Extents[split%len(p.Extents)].First }

// Stream reports whether the split is standard input or a pipe, which only the
// rank that listed it can read, and only once unless it is spooled.
func (p *Plan) Stream(split int) bool {
	return p.File(p.FirstFile(split)).Stream
}

// Pieces returns the pieces of a split in input order.
func (p *Plan) Pieces(split int) []Piece {
	extent, from, to := p.locate(split)
	pieces := make([]Piece, 0, extent.Count*(to-from))
	for copyNumber := from; copyNumber < to; copyNumber++ {
		for index, file := range p.Listed.From(extent.First) {
			i := index - extent.First
			if i == extent.Count {
				break
			}
			piece := Piece{index, copyNumber, copyNumber*p.piecesInCopy() + extent.Before + i, extent.Start, extent.End}
			if extent.Count > 1 {
				piece.End = file.Size
			}
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

// PieceCount returns the number of pieces in all the splits.
func (p *Plan) PieceCount() int { return p.piecesInCopy() * p.Options.copies() }

func (p *Plan) piecesInCopy() int {
	if len(p.Extents) == 0 {
		return 0
	}
	last := p.Extents[len(p.Extents)-1]
	return last.Before + last.Count
}

func (p *Plan) add(extent Extent) {
	extent.Before = p.piecesInCopy()
	p.Extents = append(p.Extents, extent)
}

// locate returns a split's extent and the range of copies that it covers.
func (p *Plan) locate(split int) (extent Extent, from, to int) {
	step := max(p.CopiesPerSplit, 1)
	from = split / len(p.Extents) * step
	return p.Extents[split%len(p.Extents)], from, min(from+step, p.Options.copies())
}

// Join makes one plan of plans that were listed on different hosts with the
// same options. A split's Home is the index of its plan; a plan may be nil.
func Join(plans []*Plan, options Options) *Plan {
	joined := &Plan{Options: options}
	for home, plan := range plans {
		if plan == nil {
			continue
		}
		for _, extent := range plan.Extents {
			extent.First += joined.FileCount()
			extent.Home = home
			joined.add(extent)
		}
		joined.Listed, joined.Size = list.Concat(joined.Listed, plan.Listed), joined.Size+plan.Size
		joined.Sizes = append(joined.Sizes, plan.Sizes...)
		joined.Warnings = append(joined.Warnings, plan.Warnings...)
		joined.Revised, joined.HasStreams = cmp.Or(joined.Revised, plan.Revised), joined.HasStreams || plan.HasStreams
	}
	return joined
}

func divideUp[T int | int64](a, b T) T { return (a + b - 1) / b }
