package cooccur

import (
	"encoding/binary"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/value/codec"
)

// With --node, one pass makes records under the words themselves:
//
//	key               value
//	""                0 | the sum of all cells | 1
//	word              the sum of its row | of its column | above 0 if a node's row needs it
//	word | node (4)   the cell (node, word)
//
// Only the words of the nodes' rows then get ids, and the cells become the records of pairs.
var byWord = engine.Order{Combine: addEachAmount, Group: codec.TextSize}

func addEachAmount(_, total, value []byte) []byte {
	var sums [3]amount
	count := 0
	for rest := total; len(rest) > 0; count++ {
		var a, b amount
		a, rest = readAmount(rest)
		b, value = readAmount(value)
		sums[count] = a.Plus(b)
	}
	total = total[:0]
	for _, sum := range sums[:count] {
		total = appendAmount(total, sum)
	}
	return total
}

// countsWordsFirst reports whether --node needs the first pass all the same.
func (m *matrixJob) countsWordsFirst() bool {
	return m.MinCount > 1 || m.MaxVocab > 0 || m.VocabFile != "" || m.writesIDs()
}

func (m *matrixJob) writeNodes() error {
	if m.countsWordsFirst() {
		if err := m.countWords(); err != nil {
			return err
		}
	}
	sums := m.job.Map(nodeSumsStage, m.plan, byWord, m.newNodeMapper).Keep()
	marginals, err := m.learnCollocates(sums)
	defer marginals.close()
	if err != nil {
		return err
	}
	nodeIDs := make([]uint32, len(m.Nodes))
	for i, node := range m.Nodes {
		id, found := m.vocabulary.find([]byte(node))
		if nodeIDs[i] = id; !found || m.vocabulary.entries[id].count == 0 {
			m.job.LogOnce().Warn().Msgf("--node %s has no pairs; is it one word of the text, and kept?", node)
		}
	}
	method := pairMethod{m}
	return m.write(sums.Then(nodeCellsStage, m.orderOf(method), m.toPairs(nodeIDs)), method, marginals)
}

// learnCollocates gives every rank the ids and marginals of the nodes and the words in their rows.
func (m *matrixJob) learnCollocates(sums *engine.Dataset) (*marginals, error) {
	v, s, hasIDs := m.vocabulary, &marginals{budget: m.job.Memory()}, m.countsWordsFirst()
	s.grow(v.size())
	wanted := func(key, value []byte) bool {
		isInRow := value[len(value)-1] != 0 // no other amount ends in a zero byte
		return codec.TextSize(key) == len(key) && (isInRow || m.Smoothing != 1)
	}
	var total amount
	err := sums.Broadcast(wanted, func(key, value []byte) error {
		word, _ := codec.CutText(key)
		row, column := readMarginals(value)
		if len(word) == 0 {
			total = column
			return nil
		}
		id := uint32(v.size())
		if hasIDs {
			id, _ = v.find(word)
		} else if err := v.add(word, 1); err != nil {
			return err
		}
		s.grow(v.size())
		s.rows[id], s.columns[id] = row.Float(), column.Float()
		return nil
	})
	if !hasIDs {
		v.index()
	}
	s.finish(total, m.Smoothing)
	return s, err
}

func (m *matrixJob) toPairs(nodeIDs []uint32) engine.Reducer {
	return func(t *engine.Task, in *engine.Records) error {
		var key []byte
		for in.Next() {
			word, node := codec.CutText(in.Key())
			if len(node) == 0 {
				continue
			}
			left := nodeIDs[binary.BigEndian.Uint32(node)]
			right, _ := m.vocabulary.find(word)
			key = appendCellKey(key[:0], left, right)
			t.EmitRare(key, in.Value())
			if m.Measure == Relative {
				t.Emit(key[:idSize], in.Value())
			}
		}
		return nil
	}
}
