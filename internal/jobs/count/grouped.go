package count

import (
	"encoding/binary"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/groups"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/value/codec"
)

// writeByGroup makes a row of each group, word and amounts.
func (c counting) writeByGroup() error {
	uses := c.uses(groupCellsStage)
	sizes, err := c.takeCensus(uses)
	defer sizes.close()
	if err != nil {
		return err
	}
	order := engine.Order{Group: groups.KeySize}
	if c.Top == 0 { // then no row depends on its place in the group
		order.Cut = engine.CutAnywhere
	}
	schema := output.Schema{Columns: append([]output.Column{groups.Column}, c.columns()...)}
	return uses.Then(byGroupStage, order, c.regroup(sizes)).Write(schema, c.writeGroups)
}

// regroup adds up each word's records in each group, and gives them the order of the rows.
//
//	group | falling count, or nothing | word
func (c counting) regroup(sizes *census) engine.Reducer {
	return func(t *engine.Task, in *engine.Records) error {
		best := wordcount.Shortlists{Top: c.Top}
		var key []byte
		c.eachUse(in, sizes, func(_, group, amounts []byte) {
			count := wordcount.Amount(amounts)
			if !best.Admits(group, count) {
				return
			}
			key = append(key[:0], group...)
			if c.isRanked() {
				key = binary.BigEndian.AppendUint64(key, ^count)
			}
			key = append(key, in.Group()...)
			t.Emit(key, amounts)
		})
		return nil
	}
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
			c.writeRow(out, word, in.Value())
		}
	}
	return nil
}
