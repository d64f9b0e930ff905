package count

import (
	"encoding/binary"
	"fmt"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

// A census has the size of each group and, for --dispersion, of each document that was
// cut. Every rank holds it all.
type census struct {
	budget          *memory.Budget
	labels          *numbers.Lexicon
	shortest, width int
	rows            []uint64 // by label: its documents, then its n-grams of each length
}

func (o *Options) needsCensus() bool { return o.PerMillion || o.Dispersion || o.limitsByShare() }

// takeCensus returns nil if the options need none.
func (c counting) takeCensus(uses *engine.Dataset) (*census, error) {
	if !c.needsCensus() {
		return nil, nil
	}
	budget, shortest := c.job.Memory(), c.Lengths.Shortest()
	s := &census{budget: budget, labels: numbers.NewLexicon(budget, budget.Limit()/3)}
	s.shortest, s.width = shortest, c.Lengths.Longest()-shortest+2
	return s, uses.Keep().Then(censusStage, wordcount.Summed, c.addUpCensus).Broadcast(nil, func(label, amounts []byte) error {
		if s.labels.IsFull() || int64(cap(s.rows))*wordcount.AmountSize > budget.Limit()/3 {
			return fmt.Errorf("--per-million, --dispersion and a share of the documents need the size of every group, "+
				"and only %d fit --memory %s; raise that, or make fewer groups", s.labels.Len(), c.job.MemoryLimit())
		}
		s.labels.Number(label[1:])
		for ; len(amounts) > 0; amounts = amounts[wordcount.AmountSize:] {
			s.rows = memory.Append(budget, s.rows, wordcount.Amount(amounts))
		}
		return nil
	})
}

// addUpCensus reads only the empty word, which comes first, and leaves its one byte in the keys.
func (c counting) addUpCensus(t *engine.Task, in *engine.Records) error {
	const start = 1
	if !in.NextGroup() || !isEmptyWord(in.Group()) {
		return nil
	}
	var amounts []byte
	for in.NextInGroup() {
		key := in.Key()
		end := start + c.groupKeySize(key[start:])
		amounts = append(amounts[:0], in.Value()...)
		if isCut := end < len(key); isCut {
			binary.LittleEndian.PutUint64(amounts, 1)
			if c.Dispersion {
				t.Emit(key, amounts)
			}
		}
		t.Emit(key[:end], amounts)
	}
	return nil
}

// of returns how many documents a label has, and how many n-grams of a length.
func (s *census) of(label []byte, length int) (documents, size uint64) {
	number, _ := s.labels.Find(label)
	row := s.rows[int(number)*s.width:]
	return row[0], row[1+length-s.shortest]
}

// hasOneDocument is for a census without groups.
func (s *census) hasOneDocument() bool {
	number, found := s.labels.Find(nil)
	return found && s.rows[int(number)*s.width] == 1
}

func (s *census) close() {
	if s != nil {
		s.labels.Close()
		memory.Free(s.budget, s.rows)
	}
}
