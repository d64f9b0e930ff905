// Package summary says how much text a corpus has, in all or by group.
package summary

import (
	"bytes"
	"encoding/binary"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/groups"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/value/codec"
	"github.com/rankfold/rankfold/internal/words"
)

// The stages, whose ids checkpoints hold. Without --group-field a group takes no bytes of a key.
const (
	//	word | group                       nothing
	//	"" | group | ofLength | words      documents | bytes
	//	"" | group | ofPieces | ID         words | bytes, for a document that is cut
	readingStage engine.StageID = 1
	//	group | ofAll                      documents | words | distinct | bytes
	//	group | ofLength | words           documents
	groupsStage engine.StageID = 2
)

// What a record's amounts are of.
const (
	ofAll byte = iota
	ofLength
	ofPieces
)

// wholeCorpus names the one group that there is without --group-field.
const wholeCorpus = "(all)"

type options struct {
	rule   *words.Rule
	input  input.Options
	groups groups.ByField
}

func run(job *engine.Job, inputs []string, o options) error {
	plan, err := job.List(inputs, o.input)
	if err != nil {
		return err
	}
	read := job.Map(readingStage, plan, wordcount.Summed, func(t *engine.Task) (engine.Mapper, error) {
		return newMapper(t, plan, &o), nil
	})
	schema := output.Schema{Header: true, Columns: []output.Column{groups.Column}}
	for _, name := range []string{"documents", "empty", "words", "distinct", "bytes", "shortest", "median", "longest"} {
		schema.Columns = append(schema.Columns, output.Column{Name: name, Type: output.Int})
	}
	byGroup := engine.Order{Combine: wordcount.Summed.Combine, Group: o.groups.KeySize}
	return read.Then(groupsStage, byGroup, o.addUp).Write(schema, func(_ *engine.Task, in *engine.Records, out *output.Rows) error {
		for in.NextGroup() {
			o.writeRow(in, out)
		}
		return nil
	})
}

type totals struct{ documents, words, distinct, bytes uint64 }

func appendAmounts(value []byte, amounts ...uint64) []byte {
	for _, n := range amounts {
		value = wordcount.AppendAmount(value, n)
	}
	return value
}

func amount(value []byte, index int) uint64 {
	return wordcount.Amount(value[index*wordcount.AmountSize:])
}

// addUp turns words and documents into their groups' totals and lengths.
func (o *options) addUp(t *engine.Task, in *engine.Records) error {
	var group, key, value []byte
	var sum totals
	emitSum := func() {
		key = append(append(key[:0], group...), ofAll)
		value = appendAmounts(value[:0], sum.documents, sum.words, sum.distinct, sum.bytes)
		t.Emit(key, value)
		sum = totals{}
	}
	for isFirst := true; in.Next(); isFirst = false {
		wordSize := codec.TextSize(in.Key())
		rest := in.Key()[wordSize:]
		groupSize := o.groups.KeySize(rest)
		if !bytes.Equal(rest[:groupSize], group) {
			if !isFirst {
				emitSum()
			}
			group = append(group[:0], rest[:groupSize]...)
		}
		if groupSize == len(rest) {
			sum.distinct++
			continue
		}
		documents, length := uint64(1), amount(in.Value(), 0)
		if rest[groupSize] == ofLength {
			documents, length = length, binary.BigEndian.Uint64(rest[groupSize+1:])
		}
		sum.documents += documents
		sum.words += documents * length
		sum.bytes += amount(in.Value(), 1)
		key, value = appendLength(append(key[:0], group...), length), appendAmounts(value[:0], documents)
		t.Emit(key, value)
	}
	emitSum()
	return nil
}

func appendLength(key []byte, words uint64) []byte {
	return binary.BigEndian.AppendUint64(append(key, ofLength), words)
}

func (o *options) writeRow(in *engine.Records, out *output.Rows) {
	in.NextInGroup()
	all := totals{amount(in.Value(), 0), amount(in.Value(), 1), amount(in.Value(), 2), amount(in.Value(), 3)}
	var empty, shortest, median, longest, seen uint64
	for in.NextInGroup() {
		length, documents := binary.BigEndian.Uint64(in.Key()[len(in.Group())+1:]), amount(in.Value(), 0)
		if length == 0 {
			empty = documents
		}
		if seen == 0 {
			shortest = length
		}
		if 2*seen < all.documents {
			median = length
		}
		longest = length
		seen += documents
	}
	if o.groups.IsSet() {
		out.Text(groups.Name(in.Group()))
	} else {
		out.String(wholeCorpus)
	}
	for _, n := range []uint64{all.documents, empty, all.words, all.distinct, all.bytes, shortest, median, longest} {
		out.Int(int64(n))
	}
	out.EndRow()
}
