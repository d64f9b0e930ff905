// Package join joins two tables on a key, by shuffling both or by holding the
// right one in the memory of every rank.
package join

import (
	"slices"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/jobs/internal/cells"
	"github.com/rankfold/rankfold/internal/jobs/internal/tables"
	"github.com/rankfold/rankfold/mapreduce"
)

// Program is the job, over the command line's two inputs.
type Program struct {
	LeftOn, RightOn []string
	Type            string // inner, left, right, full, semi or anti
	Strategy        string // shuffle or broadcast
}

// rule says which rows a type of join gives.
type rule struct {
	pairs          bool // a row for each pair that matches; without it, no right columns
	matchedLeft    bool // each left row that has a match, once
	unmatchedLeft  bool // left rows that have none
	unmatchedRight bool
}

func ruleFor(joinType string) (rule, bool) {
	r, known := map[string]rule{
		"inner": {pairs: true},
		"left":  {pairs: true, unmatchedLeft: true},
		"right": {pairs: true, unmatchedRight: true},
		"full":  {pairs: true, unmatchedLeft: true, unmatchedRight: true},
		"semi":  {matchedLeft: true},
		"anti":  {unmatchedLeft: true},
	}[joinType]
	return r, known
}

// side is one of the two tables.
type side struct {
	*mapreduce.TableInput
	keys, others []int // the others are those in the result
	size         int64
}

type join struct {
	rule
	left, right side
}

// Check refuses flags that do not go together.
func (p Program) Check() error {
	rule, known := ruleFor(p.Type)
	switch {
	case !known:
		return fault.Usagef("--type is inner, left, right, full, semi or anti, not %q", p.Type)
	case p.Strategy != "shuffle" && p.Strategy != "broadcast":
		return fault.Usagef("--strategy is shuffle or broadcast, not %q", p.Strategy)
	case p.Strategy == "broadcast" && rule.unmatchedRight:
		return fault.Usagef("--strategy broadcast cannot do --type %s, since no rank sees all the matches of a right row; "+
			"use --strategy shuffle", p.Type)
	case len(p.LeftOn) == 0 || len(p.RightOn) == 0:
		return fault.Usagef("name the key with --on, or with both --left-on and --right-on")
	case len(p.LeftOn) != len(p.RightOn):
		return fault.Usagef("the key has %d columns on the left but %d on the right", len(p.LeftOn), len(p.RightOn))
	}
	return nil
}

// Run runs a job that has passed Check.
func (p Program) Run(d *mapreduce.Driver) (err error) {
	var j join
	j.rule, _ = ruleFor(p.Type)
	if j.left, err = open(d, d.Args()[0], mapreduce.TableOptions{Need: p.LeftOn}); err != nil {
		return err
	}
	if j.right, err = open(d, d.Args()[1], mapreduce.TableOptions{Need: p.RightOn, Only: !j.pairs}); err != nil {
		return err
	}
	if p.Strategy == "broadcast" {
		return j.broadcast(d)
	}
	return j.shuffle(d)
}

func open(d *mapreduce.Driver, path string, options mapreduce.TableOptions) (side, error) {
	input, err := mapreduce.OpenTable(d, []string{path}, options)
	if err != nil {
		return side{}, err
	}
	s := side{TableInput: input, keys: input.Needed(), size: tables.Size(d, path)}
	if !options.Only {
		s.others = cells.Others(len(input.ColumnNames()), s.keys)
	}
	return s, nil
}

func (s side) keyColumns() []mapreduce.Column { return cells.Columns(s.TableInput, s.keys) }

func (j *join) newKey() *cells.Key {
	if j.unmatchedRight {
		return cells.NewKey(j.left.keyColumns(), j.right.keyColumns())
	}
	return cells.NewKey(j.left.keyColumns())
}

// keyColumns have the left names, and the type of the side that has all the
// result's keys. In a full join neither has, so types that differ become text.
func (j *join) keyColumns() []mapreduce.Column {
	columns, names := j.left.keyColumns(), j.left.ColumnNames()
	for i, column := range j.right.keys {
		name := names[j.left.keys[i]]
		switch right := j.right.Column(column).Named(name); {
		case j.unmatchedRight && !j.unmatchedLeft:
			columns[i] = right
		case j.unmatchedRight && right != columns[i]:
			columns[i] = mapreduce.Text(name)
		}
	}
	return columns
}

func (j *join) columns() []mapreduce.Column {
	columns := append(j.keyColumns(), cells.Columns(j.left.TableInput, j.left.others)...)
	left, right := j.left.ColumnNames(), j.right.ColumnNames()
	taken := slices.Concat(left, right)
	for _, column := range j.right.others {
		name := right[column]
		if slices.Contains(left, name) {
			for slices.Contains(taken, name) {
				name += "_right"
			}
			taken = append(taken, name)
		}
		columns = append(columns, j.right.Column(column).Named(name))
	}
	return columns
}

// sink takes a record.
type sink = func(key, value []byte)

// source maps a side's rows through each, whose arguments it reuses. The key
// has room to be appended to.
func (s side) source(newEach func(emit sink) sink) mapreduce.Source[[]byte, []byte] {
	return mapreduce.Source[[]byte, []byte]{
		Input: s.TableInput,
		NewMapper: func(_ *mapreduce.Task, emit func(key, value []byte)) (func(mapreduce.Record) error, error) {
			const room = 8
			var key, value []byte
			each := newEach(emit)
			return func(record mapreduce.Record) error {
				row := record.Row()
				key = slices.Grow(cells.AppendKey(key[:0], row, s.keys), room)
				value = cells.AppendRow(value[:0], row, s.others)
				each(key, value)
				return nil
			}, nil
		},
	}
}

// matchesNothing reports whether a key has an empty cell.
func (j *join) matchesNothing(key []byte) bool { return cells.HasEmpty(key, len(j.left.keys)) }

func writeNulls(out *mapreduce.Rows, count int) {
	for range count {
		out.Null()
	}
}
