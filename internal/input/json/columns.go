package json

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/value/celltype"
)

// mostColumns bounds the columns of a file whose field names are really data.
const mostColumns = 10_000

// schema gathers the columns of a table: its records' fields, in the order in which
// they first appear.
type schema struct {
	names record.Columns
	types []celltype.Type // by name; they say nothing unless wantTypes is set
	fault error           // of the first line that is no record

	index     map[string]int
	paths     []field // needed names such as «meta.id», which may lead into objects
	wantTypes bool
}

func newSchema(options format.Options) *schema {
	return &schema{index: map[string]int{}, paths: pathsAmong(options.Need), wantTypes: options.Types}
}

func pathsAmong(names []string) (paths []field) {
	for _, name := range names {
		if strings.Contains(name, ".") {
			paths = append(paths, field{Field: format.Field{Name: name}, asJSON: true})
		}
	}
	return paths
}

// suffice reports whether further records can add nothing that a job looks at.
func suffice(columns record.Columns, request *format.Request) bool {
	for _, condition := range request.Where {
		if outer, _ := Within(columns, condition.Field); outer < 0 && !columns.Holds([]string{condition.Field}) {
			return false
		}
	}
	return request.Only && !request.Types && columns.Holds(request.Need)
}

// describe gathers the columns of a file. Those of a cut file are left to the survey.
func (r *reader) describe() (*format.Layout, error) {
	const sampleSize = 128 << 10
	request, found := r.in.Request, newSchema(r.in.Request.Options)
	isSurveyed := r.in.IsCut() && !r.isRelined
	for size := 0; size < sampleSize || !isSurveyed && !suffice(found.names, request); size += len(r.scanner.text) {
		if err := r.seek(); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		found.add(&r.scanner)
	}
	if len(found.names) == 0 && found.fault != nil {
		return nil, fmt.Errorf("%s:1: %w", r.in.Name, found.fault)
	}
	return &format.Layout{Columns: found.names, Types: found.types, Sparse: true}, nil
}

func survey(in *format.Input) (format.Survey, error) {
	var lines int64
	var scanner Scanner
	found, isKnown := newSchema(in.Request.Options), suffice(in.Layout.Columns, in.Request)
	for text, err := range in.Chunks() {
		if err != nil {
			return format.Survey{}, err
		}
		lines += chunk.CountLineEnds(text)
		if !isKnown {
			scanner.Reset(text)
			found.add(&scanner)
		}
	}
	return format.Survey{Lines: lines, Columns: found.names, Types: found.types}, nil
}

func settle(layout *format.Layout, pieces []format.Survey) (cuts []format.Cut) {
	all, line := newSchema(format.Options{}), int64(1)
	all.include(layout.Columns, layout.Types)
	for _, piece := range pieces {
		all.include(piece.Columns, piece.Types)
		cuts = append(cuts, format.Cut{Line: line})
		line += piece.Lines
	}
	layout.Columns, layout.Types = all.names, all.types
	return cuts
}

// add looks through the rest of a scanner's text.
func (c *schema) add(s *Scanner) {
	for s.NextRecord() || s.Err() != nil {
		for s.NextMember() {
			c.see(record.Trim(s.Name()), s.Value())
		}
		if s.Err() != nil {
			c.fault = cmp.Or(c.fault, s.Err())
			s.SkipLine()
			continue
		}
		for i := range c.paths {
			path := &c.paths[i]
			if _, isKnown := c.index[path.Name]; isKnown && !c.wantTypes {
				continue
			}
			if value := path.lookUp(s.text[s.start:]); value != nil {
				c.see([]byte(path.Name), value)
			}
		}
	}
}

func (c *schema) see(name, value []byte) {
	if column := c.column(name); column >= 0 && c.wantTypes {
		c.types[column] = c.types[column].Or(celltype.OfJSON(value))
	}
}

func (c *schema) include(names record.Columns, types []celltype.Type) {
	for i, name := range names {
		if column := c.column([]byte(name)); column >= 0 {
			c.types[column] = c.types[column].Or(types[i])
		}
	}
}

// column returns the index of a name, which it adds if need be, or -1 if there are too many.
func (c *schema) column(name []byte) int {
	if column, isKnown := c.index[string(name)]; isKnown {
		return column
	}
	if len(c.names) == mostColumns {
		return -1
	}
	c.index[string(name)] = len(c.names)
	c.names, c.types = append(c.names, string(name)), append(c.types, celltype.Type{Kind: celltype.Nothing})
	return len(c.names) - 1
}
