package json

import (
	"strings"

	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/record"
)

// Path finds a dotted path in JSON objects, on one goroutine.
type Path struct{ field field }

// NewPath returns a finder of the path.
func NewPath(path string) *Path { return &Path{field{Field: format.Field{Name: path}}} }

// Within returns the column in which a dotted path starts, and a finder of the rest; or -1.
func Within(columns record.Columns, path string) (column int, rest *Path) {
	for at := strings.LastIndexByte(path, '.'); at > 0; at = strings.LastIndexByte(path[:at], '.') {
		if column, err := columns.Find(path[:at]); err == nil {
			return column, NewPath(path[at+1:])
		}
	}
	return -1, nil
}

// In returns the text that the path leads to, as a document's field has it. What is not there is null too.
func (p *Path) In(json []byte) (text []byte, isNull, isThere bool) {
	p.field.reset(p.field.value[:0])
	if len(json) == 0 || p.field.lookInside(p.field.Name, json) != nil {
		return nil, true, p.field.match != noMatch
	}
	return p.field.value, p.field.isNull(), p.field.match != noMatch
}

// Names returns the names of a record's members.
func Names(line []byte) (names record.Columns) {
	var members Scanner
	members.Reset(line)
	for members.NextRecord(); members.NextMember(); members.Value() {
		names = append(names, string(members.Name()))
	}
	return names
}
