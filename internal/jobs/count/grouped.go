package count

import (
	"encoding/binary"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/groups"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/value/codec"
)

// writeByGroup makes a row of each group, word and amounts.
func (c counting) writeByGroup() error {
	columns := []output.Column{groups.Column, {Name: "word", Type: output.Text}, {Name: "count", Type: output.Int}}
	if c.Documents {
		columns = append(columns, output.Column{Name: "documents", Type: output.Int})
	}
	cells := wordcount.CountByLabel(c.job, groupCellsStage, c.Grams, wordcount.Labelling{
		Label: func(label []byte, document *input.Document) ([]byte, bool) {
			return c.Groups.AppendKey(label, document), true
		},
		Documents: c.Documents,
	})
	order := engine.Order{Group: groups.KeySize}
	if c.Top == 0 { // then no row depends on its place in the group
		order.Cut = engine.CutAnywhere
	}
	return cells.Then(byGroupStage, order, c.regroup).Write(output.Schema{Columns: columns}, c.writeGroups)
}

// regroup adds up each word's records in each group, and gives them the order of the rows.
//
//	group | falling count, or nothing | word
func (c counting) regroup(t *engine.Task, in *engine.Records) error {
	best := wordcount.Shortlists{Top: c.Top}
	var group, key, value []byte
	var count, documents uint64
	emit := func() {
		if count >= max(c.MinCount, 1) && best.Admits(group, count) {
			key = append(key[:0], group...)
			if c.isRanked() {
				key = binary.BigEndian.AppendUint64(key, ^count)
			}
			key, value = append(key, in.Group()...), wordcount.AppendAmount(value[:0], count)
			if c.Documents {
				value = wordcount.AppendAmount(value, documents)
			}
			t.Emit(key, value)
		}
		count, documents = 0, 0
	}
	for in.NextGroup() {
		for in.NextInGroup() {
			label := in.Key()[len(in.Group()):]
			size := groups.KeySize(label)
			if string(label[:size]) != string(group) {
				emit()
				group = append(group[:0], label[:size]...)
			}
			count += wordcount.Amount(in.Value())
			if c.Documents {
				_, more := wordcount.ReadSpread(label[size:], in.Value())
				documents += more
			}
		}
		emit()
	}
	return nil
}

func (c counting) isRanked() bool { return c.Top > 0 || c.ByCount }

func (c counting) writeGroups(_ *engine.Task, in *engine.Records, out *output.Rows) error {
	for in.NextGroup() {
		name, wordStart := groups.Name(in.Group()), len(in.Group())
		if c.isRanked() {
			wordStart += wordcount.AmountSize
		}
		for place := int64(0); (c.Top == 0 || place < c.Top) && in.NextInGroup(); place++ {
			word, _ := codec.CutText(in.Key()[wordStart:])
			out.Text(name)
			writeRow(out, word, in.Value())
		}
	}
	return nil
}
