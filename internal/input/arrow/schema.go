package arrow

import (
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/value/celltype"
)

// The limits of a schema, whose tables may be shared so that a small one unfolds without end.
const (
	deepestField = 64
	mostFields   = 200_000
)

// layout is how a field's values are stored.
type layout uint8

const (
	nothing layout = iota
	bits
	fixed
	offsets
	views
	structs
	lists
	listViews
	fixedLists
	indexes // into a dictionary, whose field is the one child
	opaque
)

// field is a node of the schema.
type field struct {
	name      string
	kind      kind
	about     about
	layout    layout
	width     int64 // of a value, an offset, an index or a fixed list
	buffers   int64
	isUnion   bool
	mayGoBack bool  // its values are not read in the order in which they are stored
	id        int64 // of the dictionary
	children  []*field
}

// schema has a column for each leaf. A field of a struct is the column «struct.field».
type schema struct {
	fields  []*field
	names   record.Columns
	types   []celltype.Type
	columns []*column
}

func readSchema(stored table) *schema {
	if stored.number(0, 2, 0) != 0 {
		panic(refusal("it is big-endian; save it again on a little-endian machine"))
	}
	s := &schema{fields: readFields(stored)}
	for _, f := range s.fields {
		s.addColumns([]*field{f}, f.name)
	}
	if len(s.columns) == 0 {
		panic(refusal("it has no columns"))
	}
	return s
}

func readFields(schema table) []*field {
	var count int
	var read func(stored []table, depth int, mayGoBack bool) []*field
	read = func(stored []table, depth int, mayGoBack bool) (fields []*field) {
		count += len(stored)
		if count > mostFields || depth > deepestField {
			panic(refusal("it has over 200,000 fields, or nests them over 64 deep"))
		}
		for _, t := range stored {
			f, dictionary := newField(t), t.child(4)
			f.mayGoBack = mayGoBack || f.layout == views || dictionary.isThere()
			f.children = read(t.children(5), depth+1, mayGoBack || f.layout == listViews || dictionary.isThere())
			expect(len(f.children) == 1 || !f.isList())
			if dictionary.isThere() {
				f = &field{name: f.name, layout: indexes, buffers: 2, mayGoBack: mayGoBack, children: []*field{f}}
				f.id, f.width = dictionary.number(0, 8, 0), dictionary.child(1).number(0, 4, 32)/8
			}
			fields = append(fields, f)
		}
		return fields
	}
	return read(schema.children(1), 0, false)
}

func (f *field) isList() bool {
	return f.layout == lists || f.layout == listViews || f.layout == fixedLists
}

func (s *schema) addColumns(path []*field, name string) {
	last := path[len(path)-1]
	if last.layout == structs || last.layout == indexes || last.isList() {
		for _, child := range last.children {
			childName := name
			if last.layout == structs {
				childName += "." + child.name
			}
			s.addColumns(append(slices.Clip(path), child), childName)
		}
		return
	}
	c, dictionaries := &column{path: path, value: valueTypeOf(last)}, 0
	for _, f := range path {
		if f.isList() {
			c.lists++
			c.value.cells = celltype.Type{Kind: celltype.JSON}
		} else if f.layout == indexes {
			dictionaries++
		}
	}
	if dictionaries > 1 {
		c.value.unknown = "a dictionary within a dictionary"
	}
	s.names, s.types = append(s.names, strings.Trim(name, " \t")), append(s.types, c.value.cells)
	s.columns = append(s.columns, c)
}

// readDictionary holds a batch of entries for the selected columns that use it.
func (s *schema) readDictionary(b *batch, selected []int) {
	for _, i := range selected {
		c := s.columns[i]
		at := slices.IndexFunc(c.path, func(f *field) bool { return f.layout == indexes && f.id == b.id })
		if at < 0 {
			continue
		}
		b.locate(c.path[at].children)
		entries, before := b.open(c.path[at+1:]), int64(0)
		if !b.isDelta {
			c.entries, c.ends = nil, nil
		} else if len(c.ends) > 0 {
			before = c.ends[len(c.ends)-1]
		}
		c.entries, c.ends = append(c.entries, entries), append(c.ends, before+entries.length)
	}
	b.prepare()
	for _, opened := range b.buffers {
		opened.hold()
	}
}
