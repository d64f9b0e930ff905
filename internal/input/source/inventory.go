package source

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
)

// An inventory is how a checkpoint remembers a list: a line for each file, with its
// number, size, time of change and quoted path.
//
// Records hold the numbers of files, so a file must keep its own when others come
// and go. Numbers rise through the list, and start with room between them.
const (
	numberGap  = 1 << 12
	numberBits = 42 // the copy stands above them
)

// WriteInventory writes that of a plan whose files are numbered.
func (p *Plan) WriteInventory(to io.Writer) error {
	buffered := bufio.NewWriter(to) // it keeps its first error for Flush
	for _, file := range p.Files() {
		_, _ = fmt.Fprintf(buffered, "%d %d %d %q\n", file.Number, file.Size, file.Modified, file.Path)
	}
	return buffered.Flush()
}

// readInventory passes over damage, since the files that it hides are only read again.
func readInventory(from io.ReaderAt) iter.Seq[File] {
	return func(yield func(File) bool) {
		lines := bufio.NewScanner(io.NewSectionReader(from, 0, 1<<62))
		for lines.Scan() {
			fields := strings.SplitN(lines.Text(), " ", 4)
			if len(fields) < 4 {
				continue
			}
			var file File
			var errs [4]error
			file.Number, errs[0] = strconv.ParseInt(fields[0], 10, numberBits)
			file.Size, errs[1] = strconv.ParseInt(fields[1], 10, 64)
			file.Modified, errs[2] = strconv.ParseInt(fields[2], 10, 64)
			file.Path, errs[3] = strconv.Unquote(fields[3])
			if cmp.Or(errs[:]...) == nil && !yield(file) {
				return
			}
		}
	}
}

// Changes are how a list differs from an inventory.
type Changes struct {
	Changed, Added, Removed Names
	Same                    int
}

// Names are the first few of some files.
type Names struct {
	First []string
	Count int
}

func (n *Names) add(path string) {
	const most = 3
	n.Count++
	if n.Count <= most {
		n.First = append(n.First, path)
	}
}

func (n Names) String() string {
	if more := n.Count - len(n.First); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(n.First, ", "), more)
	}
	return strings.Join(n.First, ", ")
}

// remembered is a file of an inventory, without the memory that its path would take.
type remembered struct {
	path                   uint64
	number, size, modified int64
	isFound                bool
}

func rememberedOf(file File) remembered {
	return remembered{path: xxh3.HashString(file.Path), number: file.Number, size: file.Size, modified: file.Modified}
}

func byPathAndNumber(a, b remembered) int {
	return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.number, b.number))
}

// Number gives each file its number in an inventory, which may be empty, as far as
// the numbers then still rise.
func (p *Plan) Number(inventory io.ReaderAt) (changes Changes) {
	var old []remembered
	var last, highest int64
	for file := range readInventory(inventory) {
		old, highest = append(old, rememberedOf(file)), max(highest, file.Number)
	}
	slices.SortFunc(old, byPathAndNumber)
	_ = p.Listed.Update(func(file *File) error {
		now := rememberedOf(*file)
		at, _ := slices.BinarySearchFunc(old, now, byPathAndNumber)
		for at < len(old) && old[at].path == now.path && old[at].isFound { // a path may be listed twice
			at++
		}
		file.Number = last + 1
		if last >= highest {
			file.Number = last + numberGap
		}
		switch {
		case at == len(old) || old[at].path != now.path:
			changes.Added.add(file.Path)
			last = file.Number
			return nil
		case old[at].size != now.size || old[at].modified != now.modified:
			changes.Changed.add(file.Path)
		default:
			changes.Same++
		}
		old[at].isFound = true
		if old[at].number > last {
			file.Number = old[at].number
		}
		last = file.Number
		return nil
	})
	if changes.Same+changes.Changed.Count == len(old) {
		return changes
	}
	for file := range readInventory(inventory) {
		if at, found := slices.BinarySearchFunc(old, rememberedOf(file), byPathAndNumber); found && !old[at].isFound {
			changes.Removed.add(file.Path)
		}
	}
	return changes
}

// OrderOf returns the Place.File of the first copy of a file.
func (p *Plan) OrderOf(index int) int64 { return cmp.Or(p.File(index).Number, int64(index)) }

// orderOfFile returns the Place.File of the current piece.
func (r *Reader) orderOfFile() int64 {
	if r.file.Number != 0 {
		return int64(r.piece.Copy)<<numberBits | r.file.Number
	}
	return int64(r.piece.Copy)*int64(r.plan.FileCount()) + int64(r.piece.File)
}
