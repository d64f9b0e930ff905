// Package merge adds up earlier results of count and cooccur.
package merge

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/jobs/internal/groups"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/value/codec"
)

// The stages, whose ids checkpoints hold.
const (
	sumsStage   engine.StageID = 1
	rankedStage engine.StageID = 2
)

type options struct {
	input  input.Options
	named  kindFlag
	groups groups.ByField
	isRaw  bool

	minCount uint64
	top      int64 // 0 keeps every row
	isRanked bool
}

// merging is one run of the job. Its records are
//
//	key                                  value
//	group | item                         amounts
//	group | falling count | item         amounts, once they are ranked
//	group                                amounts, the group's total, if hasTotals
//
// where a kind without groups has the empty one.
type merging struct {
	options
	*kind
	table   *input.Table
	places  []int           // of the kind's columns in the table
	guarded map[string]bool // the files whose cells may have CSV's ' in front
}

func run(job *engine.Job, inputs []string, o options) error {
	o.input.AsWritten, o.input.SpoolFolder = true, job.Tmp()
	plan, err := job.List(inputs, o.input)
	if err != nil {
		return err
	}
	m, err := open(job, plan, o)
	if err != nil {
		return err
	}
	order := engine.Order{Combine: addAmounts}
	if m.hasTotals() {
		order.Group = m.groupSize
	}
	sums := job.Map(sumsStage, plan, order, m.newMapper)
	if !m.isRanked {
		return sums.Write(m.schema(), m.writeInOrder)
	}
	order = engine.Order{Group: m.groupSize}
	if m.top == 0 { // then no row depends on its place in the group
		order.Cut = engine.CutAnywhere
	}
	return sums.Then(rankedStage, order, m.rank).Write(m.schema(), m.writeRanked)
}

// open finds the kind of the results.
func open(job *engine.Job, plan *input.Plan, o options) (m *merging, err error) {
	m = &merging{options: o}
	reading := o.input.Table
	reading.ResultColumns = cmp.Or(o.named.kind, plain).columns
	rank := input.Rank{Comm: job.Comm(), Threads: job.Threads(), Budget: job.Memory()}
	if m.table, err = input.OpenTable(job.Context(), rank, plan, reading); err != nil {
		return nil, err
	}
	job.NoteTable(m.table)
	if m.kind, err = kindOfTable(m.table, o.named.kind); err != nil {
		return nil, err
	}
	job.Uses(m.name)
	m.places, m.guarded = record.Columns(m.columns).Match(m.table.Columns), map[string]bool{}
	for file, layout := range m.table.Layouts() {
		if layout.Separator != 0 && layout.Separator != '\t' && !o.isRaw {
			m.guarded[file] = true
		}
	}
	switch {
	case m.kind == byDocument && m.isRanked:
		return nil, fault.Usagef("results of count --by-document go with neither --top nor --sort count; " +
			"--min-count leaves out rare words")
	case m.groups.Bin.String() != "" && !m.hasGroupField():
		return nil, fault.Usagef("--bin is for results of count --group-field, and these are of %s", m.madeBy)
	}
	return m, nil
}

// hasTotals reports whether --min-count goes by a word's count in all documents.
func (m *merging) hasTotals() bool { return m.kind == byDocument && m.minCount > 1 }

func (m *merging) groupSize(key []byte) int {
	if m.hasGroupField() {
		return groups.KeySize(key)
	}
	return codec.TextSize(key)
}

// tooLarge is where sums stop, so that none wraps around.
const tooLarge = math.MaxInt64

func addAmounts(_, total, value []byte) []byte {
	for at := 0; at < len(total); at += wordcount.AmountSize {
		binary.LittleEndian.PutUint64(total[at:], min(wordcount.Amount(total[at:])+wordcount.Amount(value[at:]), tooLarge))
	}
	return total
}

func (m *merging) writeInOrder(_ *engine.Task, in *engine.Records, out *output.Rows) error {
	var count uint64
	for in.Next() {
		group, item := m.cutKey(in.Key())
		if !m.hasTotals() || len(item) == 0 {
			count = wordcount.Amount(in.Value())
		}
		if count < m.minCount || len(item) == 0 {
			continue
		}
		if err := m.writeRow(out, group, item, in.Value()); err != nil {
			return err
		}
	}
	return nil
}

func (m *merging) cutKey(key []byte) (group, rest []byte) {
	size := m.groupSize(key)
	return key[:size], key[size:]
}

func (m *merging) rank(t *engine.Task, in *engine.Records) error {
	best := wordcount.Shortlists{Top: m.top}
	var key []byte
	for in.Next() {
		group, item := m.cutKey(in.Key())
		if count := wordcount.Amount(in.Value()); count >= m.minCount && best.Admits(group, count) {
			key = append(binary.BigEndian.AppendUint64(append(key[:0], group...), ^count), item...)
			t.Emit(key, in.Value())
		}
	}
	return nil
}

func (m *merging) writeRanked(_ *engine.Task, in *engine.Records, out *output.Rows) error {
	for in.NextGroup() {
		for place := int64(0); (m.top == 0 || place < m.top) && in.NextInGroup(); place++ {
			if err := m.writeRow(out, in.Group(), in.Key()[len(in.Group())+wordcount.AmountSize:], in.Value()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *merging) writeRow(out *output.Rows, group, item, amounts []byte) error {
	if m.hasGroupField() {
		out.Text(groups.Name(group))
	} else if m.labels > 1 {
		name, _ := codec.CutText(group)
		out.Text(name)
	}
	word, _ := codec.CutText(item)
	out.Text(word)
	for ; len(amounts) > 0; amounts = amounts[wordcount.AmountSize:] {
		if wordcount.Amount(amounts) == tooLarge {
			return fmt.Errorf("the counts of %q add up to more than 64 bits hold; are these results of count?", word)
		}
		out.Int(int64(wordcount.Amount(amounts)))
	}
	out.EndRow()
	return nil
}
