package overlap

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/words"
)

func (o *options) ofTestSet() input.Options {
	test := input.Options{Reference: "--against", IDField: o.againstID, WholeDocuments: true}
	if len(o.againstFields) > 0 {
		test.Field, test.MoreFields = o.againstFields[0], o.againstFields[1:]
	}
	return test
}

// pieceSize is about how many bytes of an item's words travel in one record.
const pieceSize = 32 << 10

// readTestSet returns the items in their order, with their words folded.
//
//	key               value
//	ID | 0            the item's name
//	ID | 1, 2, …      its next words, each after its length
func readTestSet(job *engine.Job, plan *input.Plan, rule *words.Rule) *engine.Dataset {
	return job.Map(testSetStage, plan, engine.Order{Combine: keepOne}, func(t *engine.Task) (engine.Mapper, error) {
		reader := input.NewReader(plan, rule.Boundary(), t.Memory(), t)
		return &testSetMapper{Reader: reader, task: t, listing: plan.Listing, scanner: rule.NewScanner()}, nil
	}).Keep()
}

func keepOne(_, kept, _ []byte) []byte { return kept }

// isName reports whether a key of the test set is the first of its item.
func isName(key []byte) bool { return binary.BigEndian.Uint32(key[len(key)-4:]) == 0 }

type testSetMapper struct {
	*input.Reader
	task       *engine.Task
	listing    int
	scanner    *words.Scanner
	key, value []byte
}

func (m *testSetMapper) Map(split int) error {
	for item, err := range m.Documents(split) {
		if err == nil {
			err = m.read(item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *testSetMapper) read(item *input.Document) error {
	var pieces uint32
	emit := func() {
		m.key = binary.BigEndian.AppendUint32(item.ID.Append(m.key[:0]), pieces)
		m.task.EmitRare(m.key, m.value)
		m.value, pieces = m.value[:0], pieces+1
	}
	m.value = append(m.value, item.Name()...)
	emit()
	for m.task.Err() == nil {
		text, err := item.Next()
		if errors.Is(err, io.EOF) {
			emit()
			return nil
		} else if err != nil {
			return err
		}
		for word := range m.scanner.Words(text) {
			if m.value = cluster.AppendPrefixed(m.value, word); len(m.value) >= pieceSize {
				emit()
			}
		}
	}
	return m.task.Err()
}

// Flush leaves the report's documents and files to the inputs.
func (m *testSetMapper) Flush() error {
	tally := m.task.Tally(m.listing)
	tally.Documents, tally.Files = 0, nil
	return nil
}
