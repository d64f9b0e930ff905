// Package sum adds up a formula over a range of integers, exactly, and rounds once.
package sum

import (
	"fmt"
	"math"
	"math/big"

	"github.com/rankfold/rankfold/gpu"
	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/offload"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/value/exactsum"
	"github.com/rankfold/rankfold/internal/value/expression"
)

// partialsStage is the id that checkpoints hold.
const partialsStage engine.StageID = 1

// Series is a formula and the range that it is summed over.
type Series struct {
	program            *expression.Program
	formula            string
	first, last, terms int64
}

// NewSeries compiles formula, for i from first to last.
func NewSeries(formula string, first, last Index) (*Series, error) {
	program, err := expression.Compile(formula, int64(first), int64(last))
	if err != nil {
		return nil, fault.Usagef("%w", err)
	}
	return &Series{program, formula, int64(first), int64(last), max(0, int64(last-first)+1)}, nil
}

// Work returns what the sum would cost on the CPU, and more: with no dictionary
// to set up, a GPU pays sooner than it does for text.
func (s *Series) Work() offload.Work {
	const sooner = 1.3
	return offload.Work(sooner * float64(s.terms) * s.program.SecondsPerTerm())
}

// splitTerms grows with the root of the range, and so does the number of splits:
// a long sum has both enough for a large cluster and enough in each for a GPU.
func (s *Series) splitTerms() int64 {
	const granule = 1 << 16
	return (int64(128*math.Sqrt(float64(s.terms)))/granule + 1) * granule
}

func (s *Series) openOnGPU(device *gpu.Device) (*gpu.SeriesSummer, error) {
	return device.NewSeriesSummer(s.formula, s.first, s.last)
}

// Job returns the work of summing the series.
func (s *Series) Job(request offload.Request) engine.Work {
	return func(job *engine.Job) error {
		if s.terms == 0 {
			job.LogOnce().Warn().Msg("--to is below --from, so there are no terms")
		}
		return offload.Run(job, request, s.Work(), s.openOnGPU, func(g *offload.GPU) error { return s.run(job, g) })
	}
}

func (s *Series) run(job *engine.Job, g *offload.GPU) error {
	splits := engine.Numbered((s.terms + s.splitTerms() - 1) / s.splitTerms())
	partials := job.Map(partialsStage, splits, engine.Order{}, func(t *engine.Task) (engine.Mapper, error) {
		return &mapper{s, t, s.program.NewSummer(), offload.NewLane(g, t, s.openOnGPU), newTotal()}, nil
	})
	total := newTotal()
	err := partials.Broadcast(nil, func(_, value []byte) error {
		var partial big.Float
		err := partial.GobDecode(value)
		total.Add(total, &partial)
		return err
	})
	if err != nil {
		return err
	}
	rounded, _ := total.Float64()
	if math.IsInf(rounded, 0) {
		return fmt.Errorf("every term is finite, but their sum, %s, is beyond 1.8e308; scale the expression down",
			total.Text('g', 6))
	}
	schema := output.Schema{Columns: []output.Column{{Name: "sum", Type: output.Float}}, AllDigits: true}
	return job.WriteRows(schema, func(rows *output.Rows) error {
		rows.Float(rounded)
		rows.EndRow()
		return nil
	})
}

func newTotal() *big.Float { return new(big.Float).SetPrec(exactsum.Precision) }

type mapper struct {
	*Series
	task  *engine.Task
	onCPU *expression.Summer
	onGPU *offload.Lane[*gpu.SeriesSummer]
	total *big.Float
}

// Map works in steps that are short enough for a stop to be prompt.
func (m *mapper) Map(split int) error {
	const cpuStep, gpuStep = 1 << 20, 1 << 28
	start := int64(split) * m.splitTerms()
	end := min(start+m.splitTerms(), m.terms)
	for start < end && m.task.Err() == nil {
		var sum *big.Float
		var terms int64
		summer, ready, err := m.onGPU.Get()
		switch {
		case err != nil:
		case ready:
			terms = min(gpuStep, end-start)
			sum, err = summer.Sum(m.first+start, terms)
			m.task.Count("gpu_terms", terms)
		default:
			terms = min(cpuStep, end-start)
			sum, err = m.onCPU.Sum(m.first+start, terms)
		}
		if err != nil {
			return err
		}
		m.total.Add(m.total, sum)
		start += terms
	}
	return m.task.Err()
}

func (m *mapper) Flush() error {
	value, err := m.total.GobEncode()
	m.task.Emit([]byte("sum"), value)
	m.total = newTotal()
	return err
}

func (m *mapper) Close() {
	m.onCPU.Close()
	m.onGPU.Close()
}
