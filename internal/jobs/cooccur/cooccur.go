// Package cooccur counts how often words stand near each other.
//
// A first pass counts the words and gives each an id, in the order in which the
// result is sorted. For a measure of association a second pass sums the rows and
// columns. The last pass holds text as batches of ids and turns them into records:
//
//	key                             value
//	left (4)                        the row's sum, for relative frequencies
//	left (4) | 1 | right (4)        the cell's sum (pairs)
//	left (4) | 1 | first right (4)  the cells of one bucket of the row (stripes)
//
// With --node one pass does the work of all three; see nodes.go.
package cooccur

import (
	"encoding/binary"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/offload"
	"github.com/rankfold/rankfold/internal/output"
)

// matrixJob is one rank's part in a run.
type matrixJob struct {
	Options
	job        *engine.Job
	plan       *input.Plan
	window     *window
	vocabulary *vocabulary
	counter    *offload.Counter // nil unless this rank has a GPU
}

// A method makes records of batches, and cells of records.
type method interface {
	order() engine.Order
	newCounter(t *engine.Task) counter
	// read gives the writer the cells of a range of records.
	read(in *engine.Records, out *cellWriter)
}

// A counter emits the records of batches, on one thread.
type counter struct {
	batchSize int
	count     func(tokens []uint32) error
}

// Run counts the pairs in the inputs and writes the matrix.
func Run(job *engine.Job, inputs []string, options Options) (err error) {
	m := &matrixJob{Options: options, job: job, window: newWindow(options.Window, options.Ordered, options.Harmonic)}
	job.Memory().Charge(m.window.bytes())
	defer job.Memory().Charge(-m.window.bytes())
	m.vocabulary = newVocabulary(job.Memory(), job.MemoryLimit())
	defer m.vocabulary.close()
	if err := m.readVocabFile(); err != nil {
		return err
	}
	m.Input.SpoolFolder = job.Tmp() // pipes are read more than once
	if m.plan, err = job.List(inputs, m.Input); err != nil {
		return err
	}
	if len(m.Nodes) > 0 {
		return m.withGPU(m.writeNodes)
	}
	return m.withGPU(m.writeMatrix)
}

func (m *matrixJob) writeMatrix() error {
	if err := m.countWords(); err != nil {
		return err
	}
	marginals, err := m.sumMarginals()
	defer marginals.close()
	if err != nil {
		return err
	}
	method, err := m.chooseMethod()
	if err != nil {
		return err
	}
	records := m.mapBatches(m.cellsStage(method), m.orderOf(method), method.newCounter, m.cellsOnGPU(method))
	return m.write(records, method, marginals)
}

func (m *matrixJob) orderOf(method method) engine.Order {
	order := method.order()
	order.Describe = m.describe
	if m.Top > 0 {
		order.Group, order.Cut = rowKeySize, engine.CutBetweenGroups
	} else if m.Measure == Relative {
		order.Group, order.Cut = rowKeySize, engine.CutWithLeads
	}
	return order
}

func (m *matrixJob) write(records *engine.Dataset, method method, marginals *marginals) error {
	if err := m.checkRoomForTop(); err != nil {
		return err
	}
	if err := m.writeVocabulary(); err != nil {
		return err
	}
	return records.Write(m.schema(), func(t *engine.Task, in *engine.Records, out *output.Rows) error {
		cells := &cellWriter{matrixJob: m, out: out, marginals: marginals, budget: t.Memory()}
		method.read(in, cells)
		cells.close()
		return nil
	})
}

const (
	idSize  = 4
	cellTag = 1 // not 0, which would make the record lead its row
)

func appendRowKey(key []byte, left uint32) []byte { return binary.BigEndian.AppendUint32(key, left) }

func appendCellKey(key []byte, left, right uint32) []byte {
	return binary.BigEndian.AppendUint32(append(appendRowKey(key, left), cellTag), right)
}

func rowKeySize([]byte) int     { return idSize }
func isRowKey(key []byte) bool  { return len(key) == idSize }
func leftOf(key []byte) uint32  { return binary.BigEndian.Uint32(key) }
func rightOf(key []byte) uint32 { return binary.BigEndian.Uint32(key[idSize+1:]) }

// describe shows a key as its words, with * for the sum of a row.
func (m *matrixJob) describe(key []byte) string {
	if len(key) < idSize {
		return ""
	}
	left := string(m.vocabulary.word(leftOf(key)))
	if len(key) < 2*idSize+1 {
		return left + " *"
	}
	return left + " " + string(m.vocabulary.word(rightOf(key)))
}
