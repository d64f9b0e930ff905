package cooccur

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/value/codec"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

const (
	// The parts of a thread's memory. What is held by word takes twice the lexicon's again.
	nodeLexiconShare = 8
	nodeBatchShare   = 8
	// largestNodeBatch brings most of a frequent node's equal pairs together.
	largestNodeBatch = 1 << 20
)

// nodeMapper numbers words as they come, after the nodes, and so needs no first pass.
type nodeMapper struct {
	batchMapper
	*matrixJob
	task    *engine.Task
	text    *numbers.Scanner // nil for baskets
	lexicon *numbers.Lexicon

	// By number.
	row                 *accumulator
	rowSums, columnSums *amounts // the same, unless the window is ordered
	isNeeded            []bool

	places     []uint32
	bucket     []stripeCell
	key, value []byte
}

func (m *matrixJob) newNodeMapper(t *engine.Task) (engine.Mapper, error) {
	budget := t.Memory()
	n := &nodeMapper{matrixJob: m, task: t, lexicon: numbers.NewLexicon(budget, budget.Limit()/nodeLexiconShare)}
	n.numberNodes()
	n.row, n.rowSums = newAccumulator(budget, 1), new(amounts)
	if n.columnSums = n.rowSums; m.Ordered {
		n.columnSums = new(amounts)
	}
	size := min(max(budget.Limit()/nodeBatchShare/batchBytesPerToken, emittingBatch), largestNodeBatch)
	n.batch = newBatch(m.window, budget, int(size), n.count)
	by := numbering{n.lexicon.Number, n.renumberIfFull}
	if m.countsWordsFirst() {
		by.number = n.numberKept
	}
	if m.Baskets {
		n.scanner = m.newBasketReader(t, basketAdder(n.batch, by))
	} else {
		n.text = m.newTextScanner(t, n.batch, by)
		n.scanner = n.text
	}
	return n, nil
}

func (n *nodeMapper) numberNodes() {
	for _, node := range n.Nodes {
		n.lexicon.Number([]byte(node))
	}
}

func (n *nodeMapper) numberKept(word []byte) (number uint32, kept bool) {
	if _, kept := n.vocabulary.kept(word); !kept {
		return 0, false
	}
	return n.lexicon.Number(word)
}

func (n *nodeMapper) count(tokens []uint32) error {
	budget, words := n.task.Memory(), n.lexicon.Len()
	n.rowSums.grow(budget, words)
	n.columnSums.grow(budget, words)
	n.isNeeded = grown(budget, n.isNeeded, words)
	if len(n.row.sums) < words {
		n.row.close()
		n.row = newAccumulator(budget, cap(n.isNeeded))
	}
	if n.needsMarginals() {
		n.window.addMarginals(tokens, n.rowSums, n.columnSums)
	}
	n.findNodes(tokens)
	for rest := n.places; len(rest) > 0; {
		node := tokens[rest[0]] &^ borrowed
		count := 1
		for count < len(rest) && tokens[rest[count]]&^borrowed == node {
			count++
		}
		if n.window.unbounded && !n.window.harmonic {
			n.window.addContexts(n.row, tokens, rest[:count])
		} else {
			n.window.addNeighbours(n.row, tokens, rest[:count])
		}
		n.emitRow(node)
		rest = rest[count:]
	}
	return n.task.Err()
}

// findNodes lists the places of the nodes, by node.
func (n *nodeMapper) findNodes(tokens []uint32) {
	n.places = grown(n.task.Memory(), n.places, len(tokens))
	places, nodes := n.places[:0], uint32(len(n.Nodes))
	for place, token := range tokens {
		if token&^borrowed < nodes {
			places = append(places, uint32(place))
		}
	}
	if n.places = places; nodes > 1 {
		slices.SortFunc(places, func(a, b uint32) int {
			return cmp.Or(cmp.Compare(tokens[a]&^borrowed, tokens[b]&^borrowed), cmp.Compare(a, b))
		})
	}
}

func (n *nodeMapper) emitRow(node uint32) {
	for columns := range slices.Chunk(n.row.sorted(), heldCells) {
		n.bucket = n.row.take(n.bucket[:0], columns, contextEnd)
		for _, c := range n.bucket {
			n.isNeeded[node], n.isNeeded[c.column] = true, true
			n.key = binary.BigEndian.AppendUint32(codec.AppendText(n.key[:0], n.lexicon.Word(c.column)), node)
			n.value = appendAmount(n.value[:0], c.sum)
			n.task.Emit(n.key, n.value)
		}
	}
}

// emitWords hands over what is held by word.
func (n *nodeMapper) emitWords() {
	var total amount
	for number, isNeeded := range n.isNeeded {
		row, column := n.rowSums.of(number), n.columnSums.of(number)
		if isNeeded || !row.IsZero() || !column.IsZero() {
			n.emitWord(n.lexicon.Word(uint32(number)), row, column, isNeeded)
		}
		total = total.Plus(column)
	}
	n.emitWord(nil, amount{}, total, true)
	n.rowSums.clear()
	n.columnSums.clear()
	clear(n.isNeeded)
}

func (n *nodeMapper) emitWord(word []byte, row, column amount, isNeeded bool) {
	var need amount
	if isNeeded {
		need.Low = 1
	}
	n.key, n.value = codec.AppendText(n.key[:0], word), appendAmount(appendAmount(appendAmount(n.value[:0], row), column), need)
	n.task.EmitRare(n.key, n.value)
}

// renumberIfFull empties the lexicon of all but the nodes and the words whose pairs are still to come.
func (n *nodeMapper) renumberIfFull() error {
	if !n.lexicon.IsFull() {
		return nil
	}
	if err := n.batch.flush(); err != nil {
		return err
	}
	n.emitWords()
	waiting := n.batch.tokens[n.batch.open:]
	words := make([][]byte, len(waiting))
	for i, number := range waiting {
		words[i] = bytes.Clone(n.lexicon.Word(number))
	}
	n.lexicon.Clear()
	if n.text != nil {
		n.text.Forget()
	}
	n.numberNodes()
	for i, word := range words {
		waiting[i], _ = n.lexicon.Number(word)
	}
	return nil
}

func (n *nodeMapper) Flush() error {
	err := n.batch.flush()
	n.emitWords()
	if n.text != nil && !n.countsWordsFirst() {
		n.text.Report(n.task)
	}
	return err
}

func (n *nodeMapper) Close() {
	n.batchMapper.Close()
	n.lexicon.Close()
	n.row.close()
	budget := n.task.Memory()
	n.rowSums.free(budget)
	n.columnSums.free(budget)
	memory.Free(budget, n.isNeeded)
	memory.Free(budget, n.places)
}
