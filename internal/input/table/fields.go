package table

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/input/jsonline"
	"github.com/rankfold/rankfold/internal/value/celltype"
)

// mostFields bounds the columns of JSON Lines whose field names are really data.
const mostFields = 10_000

// Fields gathers the columns of JSON Lines: its records' fields, in the order in
// which they first appear.
type Fields struct {
	Names Columns
	Types []celltype.Type // by name; they say nothing unless Options.Types is set
	Fault error           // of the first line that is no record

	index     map[string]int
	paths     []string // needed names such as «meta.id», which may lead into objects
	wantTypes bool
	scanner   jsonline.Scanner
	nested    jsonline.Scanner
}

// NewFields returns an empty set.
func NewFields(options Options) *Fields {
	return &Fields{index: map[string]int{}, paths: slices.DeleteFunc(slices.Clone(options.Need), isNoPath), wantTypes: options.Types}
}

func isNoPath(name string) bool { return !strings.Contains(name, ".") }

// Add looks through whole lines.
func (f *Fields) Add(lines []byte) {
	s := &f.scanner
	for s.Reset(lines); s.NextRecord() || s.Err() != nil; {
		for s.NextMember() {
			f.see(f.column(Trim(s.Name())), s.Value())
		}
		if err := s.Err(); err != nil {
			if s.SkipLine(); f.Fault == nil {
				f.Fault = err
			}
			continue
		}
		for _, path := range f.paths {
			if _, known := f.index[path]; (!known || f.wantTypes) && descend(&f.nested, lines[s.Start():], path) {
				f.see(f.column([]byte(path)), f.nested.Value())
			}
		}
	}
}

// Include adds what another set has found further down the file.
func (f *Fields) Include(names Columns, types []celltype.Type) {
	for i, name := range names {
		if column := f.column([]byte(name)); column >= 0 {
			f.Types[column] = f.Types[column].Or(types[i])
		}
	}
}

// column returns the index of a name, which it adds if need be, or -1 if there
// are too many.
func (f *Fields) column(name []byte) int {
	if column, known := f.index[string(name)]; known {
		return column
	}
	if len(f.Names) == mostFields {
		return -1
	}
	f.index[string(name)] = len(f.Names)
	f.Names, f.Types = append(f.Names, string(name)), append(f.Types, celltype.Type{Kind: celltype.Nothing})
	return len(f.Names) - 1
}

func (f *Fields) see(column int, value []byte) {
	if f.wantTypes && column >= 0 {
		f.Types[column] = f.Types[column].Or(celltype.OfJSON(value))
	}
}

// descend leaves s before the value at a dotted path in a record, if there is one.
func descend(s *jsonline.Scanner, record []byte, path string) bool {
	name, rest, deeper := strings.Cut(path, ".")
	s.Reset(record)
	for found := s.NextRecord(); found && s.NextMember(); s.Value() {
		if bytes.EqualFold(s.Name(), []byte(name)) {
			return !deeper || descend(s, s.Value(), rest)
		}
	}
	return false
}
