package gpu

import (
	_ "embed"
	"fmt"
	"math/big"
	"strings"
	"unsafe"

	"github.com/rankfold/rankfold/internal/gpu/cuda"
	"github.com/rankfold/rankfold/internal/value/exactsum"
	"github.com/rankfold/rankfold/internal/value/expression"
)

//go:embed kernels/series.ptx
var seriesPTX string

// seriesTotal mirrors Total in kernels/series.cu.
type seriesTotal struct {
	limbs        exactsum.Limbs
	termsFromBad int64
}

const (
	termsPerLaunch     = 1 << 29
	seriesThreads      = 256
	blocksPerProcessor = 4
)

// SeriesSummer sums a formula over ranges of integers, with no rounding.
type SeriesSummer struct {
	queue  cuda.Queue
	total  cuda.Address
	pinned []byte
	blocks int

	program     *expression.Program
	first, last int64
}

// NewSeriesSummer compiles a formula in i, for i from first to last, both within
// ±2⁵³. It may hold numbers, + - * / ^, brackets, sqrt and abs, as in "(-1)^(i+1)/i".
// Each term is computed in float64.
func (d *Device) NewSeriesSummer(formula string, first, last int64) (*SeriesSummer, error) {
	if min(first, last) < -expression.MaxIndex || max(first, last) > expression.MaxIndex {
		return nil, fmt.Errorf("i goes from %d to %d, but must stay within ±2^53", first, last)
	}
	program, err := expression.Compile(formula, first, last)
	if err != nil {
		return nil, err
	}
	const size = int(unsafe.Sizeof(seriesTotal{}))
	q, memory, pinned, err := d.card.NewQueue(seriesKernel(program), size, size)
	if err != nil {
		return nil, err
	}
	return &SeriesSummer{
		queue: q, total: memory, pinned: pinned, blocks: blocksPerProcessor * d.card.Processors,
		program: program, first: first, last: last,
	}, nil
}

func seriesKernel(program *expression.Program) string {
	const marker = "// FORMULA\n"
	return strings.ReplaceAll(seriesPTX, marker, marker+program.PTX())
}

// Sum returns the exact sum of count terms, starting at i = first. A term that is
// not finite is an error that names i and the part of the formula at fault.
func (s *SeriesSummer) Sum(first, count int64) (*big.Float, error) {
	if first < s.first || first > s.last+1 || count > s.last+1-first {
		return nil, fmt.Errorf("%d terms from i = %d do not lie in the range %d to %d", count, first, s.first, s.last)
	}
	sum := new(big.Float).SetPrec(exactsum.Precision)
	total := &cuda.View[seriesTotal](s.pinned)[0]
	for end := first + count; first < end; first += termsPerLaunch {
		terms := min(termsPerLaunch, end-first)
		s.queue.Zero(s.total, len(s.pinned))
		s.queue.Launch("sumTerms", s.blocks, seriesThreads, uint64(first), uint64(terms), s.total)
		s.queue.Download(s.pinned, s.total)
		if err := s.queue.Wait(); err != nil {
			return nil, err
		}
		if total.termsFromBad > 0 {
			return nil, s.program.NotFinite(first + terms - total.termsFromBad)
		}
		sum.Add(sum, total.limbs.Value())
	}
	return sum, nil
}

// Close frees the summer's memory.
func (s *SeriesSummer) Close() { s.queue.Close() }
