package output

import (
	"fmt"
	"path/filepath"
	"slices"
)

// inventory is what a rank tells rank 0 at Commit.
type inventory struct {
	Pieces []pieceInfo // in order
	Shared bool        // it sees rank 0's staging folder
}

// heldPiece is a piece and where it is.
type heldPiece struct {
	pieceInfo
	rank, index int
}

// skeleton is a file without its pieces.
type skeleton struct {
	Name       string
	Head, Tail []byte
	Size       int64
}

type plannedFile struct {
	skeleton
	pieces []heldPiece
}

// plan is the whole result, as rank 0 knows it.
type plan struct {
	inventories []inventory // by rank
	files       []plannedFile
	rows        int64
	digest      digest
}

// newPlan sorts all ranks' pieces into files.
func newPlan(target target, e *encoder, inventories []inventory) (plan, error) {
	var all []heldPiece
	parts := max(e.schema.Parts, 1)
	for rank, held := range inventories {
		for index, info := range held.Pieces {
			all = append(all, heldPiece{info, rank, index})
			parts = max(parts, info.Part+1)
		}
	}
	slices.SortStableFunc(all, func(a, b heldPiece) int { return comparePieces(a.pieceInfo, b.pieceInfo) })

	if target.Kind != folder {
		parts = 1
	}
	p := plan{inventories: inventories, files: make([]plannedFile, parts)}
	for _, held := range all {
		p.digest.join(held.Digest)
		at := min(held.Part, parts-1)
		if held.Suffix != "" {
			if name := filepath.Base(target.Path) + held.Suffix; p.files[len(p.files)-1].Name != name {
				p.files = append(p.files, plannedFile{skeleton: skeleton{Name: name}})
			}
			at = len(p.files) - 1
		}
		p.files[at].pieces = append(p.files[at].pieces, held)
		p.files[at].Size += held.Size
	}
	width := max(5, len(fmt.Sprint(parts-1))) // one for all, so that name order is key order
	for part := range parts {
		file := &p.files[part]
		file.Name = filepath.Base(target.Path)
		if target.Kind == folder {
			file.Name = fmt.Sprintf("%s%0*d%s", partPrefix, width, part, e.partExtension())
		}
		rows, err := file.addHeadAndTail(e)
		if err != nil {
			return plan{}, err
		}
		p.rows += rows
	}
	if e.schema.OmitEmpty && target.Kind == folder {
		p.files = slices.DeleteFunc(p.files, func(file plannedFile) bool {
			return !slices.ContainsFunc(file.pieces, func(held heldPiece) bool { return held.Size > 0 })
		})
	}
	return p, nil
}

func (f *plannedFile) addHeadAndTail(e *encoder) (rows int64, err error) {
	var groups []rowGroup
	for _, held := range f.pieces {
		rows += held.Rows
		groups = append(groups, held.Groups...)
	}
	f.Head = e.head(rows, f.Size == 0)
	if e.format == Parquet {
		f.Tail, err = parquetFooter(e.schema.Columns, groups)
	}
	f.Size += int64(len(f.Head) + len(f.Tail))
	return rows, err
}

// assignment is one rank's share of the writing.
type assignment struct {
	Skeletons  []skeleton  // the files that it creates
	Placements []placement // by the index of its pieces
	Incoming   int64       // the bytes that it writes for other ranks
	Written    []string    // the files that it must sync
}

func (a *assignment) noteWritten(name string, size int64) {
	if last := len(a.Written) - 1; size > 0 && (last < 0 || a.Written[last] != name) {
		a.Written = append(a.Written, name)
	}
}

type placement struct {
	Name    string
	Offset  int64
	Creator int  // the rank that creates the file
	Relayed bool // the piece's own rank cannot reach the file, so the creator writes it
}

// assign shares the writing out. A file lies in rank 0's folder, unless it
// starts on a host that does not see that folder and parts stay local. Only then
// are there leaders, which name the first rank of each rank's host.
func (p plan) assign(leaders []int) []assignment {
	assignments := make([]assignment, len(p.inventories))
	folderOf := make([]int, len(p.inventories)) // the rank whose folder each rank sees, or -1
	for rank, held := range p.inventories {
		assignments[rank].Placements = make([]placement, len(held.Pieces))
		switch {
		case held.Shared:
			folderOf[rank] = 0
		case leaders != nil && !p.inventories[leaders[rank]].Shared:
			folderOf[rank] = leaders[rank]
		default:
			folderOf[rank] = -1
		}
	}
	for _, file := range p.files {
		creator := 0
		if len(file.pieces) > 0 && file.pieces[0].Drafted {
			creator = file.pieces[0].rank
		} else if len(file.pieces) > 0 {
			creator = max(folderOf[file.pieces[0].rank], 0)
		}
		assignments[creator].Skeletons = append(assignments[creator].Skeletons, file.skeleton)
		assignments[creator].noteWritten(file.Name, file.Size)
		offset := int64(len(file.Head))
		for _, held := range file.pieces {
			relayed := folderOf[held.rank] != folderOf[creator]
			if relayed {
				assignments[creator].Incoming += held.Size
			} else {
				assignments[held.rank].noteWritten(file.Name, held.Size)
			}
			assignments[held.rank].Placements[held.index] = placement{file.Name, offset, creator, relayed}
			offset += held.Size
		}
	}
	return assignments
}
