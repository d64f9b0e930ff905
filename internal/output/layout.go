package output

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
)

// extent describes a finished piece to rank 0.
type extent struct {
	Suffix string // of a companion file
	Part   int
	Order  int64
	Size   int64
	Rows   int64
	Digest digest
	OnDisk bool       // in a spoolFile
	Groups []rowGroup // in Parquet
}

func compareExtents(a, b extent) int {
	return cmp.Or(cmp.Compare(a.Suffix, b.Suffix), cmp.Compare(a.Part, b.Part), cmp.Compare(a.Order, b.Order))
}

type piece struct {
	extent
	spool Spool // nil while the piece is empty
}

func (p *piece) release() {
	if p.spool != nil {
		_ = p.spool.Close() // its bytes are no longer needed
		p.spool = nil
	}
}

func releaseAll(pieces []piece) {
	for i := range pieces {
		pieces[i].release()
	}
}

// inventory is what a rank tells rank 0 at Commit.
type inventory struct {
	Extents []extent // in order
	Shared  bool     // it sees rank 0's staging folder
}

// heldExtent is an extent and where its piece is.
type heldExtent struct {
	extent
	rank, index int
}

// frame is a file without its pieces.
type frame struct {
	Name       string
	Head, Tail []byte
	Size       int64
}

// plannedFile is one file of the result, on rank 0.
type plannedFile struct {
	frame
	extents []heldExtent
}

// planFiles sorts all ranks' pieces into files, and counts the result's rows.
func (d *Destination) planFiles(inventories []inventory) (files []plannedFile, rows int64, err error) {
	var all []heldExtent
	parts := max(d.schema.Parts, 1)
	for rank, held := range inventories {
		for index, extent := range held.Extents {
			all = append(all, heldExtent{extent, rank, index})
			parts = max(parts, extent.Part+1)
		}
	}
	slices.SortStableFunc(all, func(a, b heldExtent) int { return compareExtents(a.extent, b.extent) })

	if d.target.Kind != folder {
		parts = 1
	}
	files = make([]plannedFile, parts)
	for _, held := range all {
		d.digest.join(held.Digest)
		at := min(held.Part, parts-1)
		if held.Suffix != "" {
			if name := filepath.Base(d.target.Path) + held.Suffix; files[len(files)-1].Name != name {
				files = append(files, plannedFile{frame: frame{Name: name}})
			}
			at = len(files) - 1
		}
		files[at].extents = append(files[at].extents, held)
		files[at].Size += held.Size
	}
	for part := range parts {
		fileRows, err := d.completeFrame(&files[part], part, parts)
		if err != nil {
			return nil, 0, err
		}
		rows += fileRows
	}
	if d.schema.OmitEmpty && d.target.Kind == folder {
		files = slices.DeleteFunc(files, func(file plannedFile) bool {
			return !slices.ContainsFunc(file.extents, func(held heldExtent) bool { return held.Size > 0 })
		})
	}
	return files, rows, nil
}

// completeFrame gives a file of the result proper its name, head and tail.
func (d *Destination) completeFrame(file *plannedFile, part, parts int) (rows int64, err error) {
	var groups []rowGroup
	for _, held := range file.extents {
		rows += held.Rows
		groups = append(groups, held.Groups...)
	}
	file.Name = filepath.Base(d.target.Path)
	if d.target.Kind == folder {
		// All numbers have one width, so that name order is key order.
		file.Name = fmt.Sprintf("%s%0*d%s", partPrefix, max(5, len(fmt.Sprint(parts-1))), part, d.encoding.partExtension())
	}
	if file.Head = d.head(rows, file.Size == 0); d.encoding.format == Parquet {
		file.Tail, err = parquetFooter(d.schema.Columns, groups)
	}
	file.Size += int64(len(file.Head) + len(file.Tail))
	return rows, err
}

// head returns the bytes that a file has before its pieces.
func (d *Destination) head(rows int64, empty bool) []byte {
	if d.encoding.format == Parquet {
		return []byte(parquetMagic)
	}
	if text := d.headText(rows); len(text) > 0 || empty { // an empty file is not valid gzip
		return compress(d.encoding.compression, nil, text)
	}
	return nil
}

func (d *Destination) headText(rows int64) []byte {
	if d.schema.Preamble != nil {
		return d.schema.Preamble(rows)
	}
	if format := d.encoding.format; len(d.schema.Columns) == 0 || format != CSV && (format != TSV || !d.schema.Header) {
		return nil
	}
	header := d.newRows(d.encoding, extent{})
	for _, column := range d.schema.Columns {
		header.String(column.Name)
	}
	return append(header.buffer[:len(header.buffer)-1], '\n')
}

// assignment is one rank's share of the writing.
type assignment struct {
	Frames     []frame     // the files that it creates
	Placements []placement // by the index of its pieces
	Incoming   int64       // the bytes that it writes for other ranks
}

type placement struct {
	Name   string
	Offset int64
	Whole  bool // the piece is on disk already, and is all of the file
	Writer int  // the rank that can reach the file
}

// assign shares the writing out. A file lies in rank 0's folder, unless it
// starts on a host that does not see that folder and parts stay local. Only then
// are there leaders, which name the first rank of each rank's host.
func assign(files []plannedFile, inventories []inventory, leaders []int) []assignment {
	assignments := make([]assignment, len(inventories))
	folderOf := make([]int, len(inventories)) // the rank whose folder each rank sees, or -1
	for rank, held := range inventories {
		assignments[rank].Placements = make([]placement, len(held.Extents))
		switch {
		case held.Shared:
			folderOf[rank] = 0
		case leaders != nil && !inventories[leaders[rank]].Shared:
			folderOf[rank] = leaders[rank]
		default:
			folderOf[rank] = -1
		}
	}
	for _, file := range files {
		if len(file.extents) == 1 && file.extents[0].OnDisk && file.extents[0].Size == file.Size {
			held := file.extents[0]
			assignments[held.rank].Placements[held.index] = placement{Name: file.Name, Whole: true, Writer: held.rank}
			continue
		}
		owner := 0
		if len(file.extents) > 0 {
			owner = max(folderOf[file.extents[0].rank], 0)
		}
		assignments[owner].Frames = append(assignments[owner].Frames, file.frame)
		offset := int64(len(file.Head))
		for _, held := range file.extents {
			writer := held.rank
			if folderOf[writer] != owner {
				writer = owner
				assignments[owner].Incoming += held.Size
			}
			assignments[held.rank].Placements[held.index] = placement{Name: file.Name, Offset: offset, Writer: writer}
			offset += held.Size
		}
	}
	return assignments
}
