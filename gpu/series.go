package gpu

import (
	_ "embed"
	"math/big"
	"strings"
	"unsafe"

	"github.com/rankfold/rankfold/internal/value/exactsum"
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
	queue
	total  address
	pinned []byte
	blocks int
}

// NewSeriesSummer compiles a formula: PTX instructions that set the 64-bit
// register term from the register i, both of which hold a float64.
func (d *Device) NewSeriesSummer(formula string) (*SeriesSummer, error) {
	const size = int(unsafe.Sizeof(seriesTotal{}))
	q, memory, pinned, err := d.newQueue(seriesKernel(formula), size, size)
	if err != nil {
		return nil, err
	}
	return &SeriesSummer{q, memory, pinned, blocksPerProcessor * d.processors}, nil
}

func seriesKernel(formula string) string {
	const marker = "// FORMULA\n"
	return strings.ReplaceAll(seriesPTX, marker, marker+formula)
}

// Sum returns the exact sum of count terms, starting at i = first. If a term is
// not finite, the sum is nil and bad is the first such i.
func (s *SeriesSummer) Sum(first, count int64) (sum *big.Float, bad int64, err error) {
	sum = new(big.Float).SetPrec(exactsum.Precision)
	total := &view[seriesTotal](s.pinned)[0]
	for end := first + count; first < end; first += termsPerLaunch {
		terms := min(termsPerLaunch, end-first)
		s.zero(s.total, len(s.pinned))
		s.launch("sumTerms", s.blocks, seriesThreads, uint64(first), uint64(terms), s.total)
		s.download(s.pinned, s.total)
		if err := s.wait(); err != nil {
			return nil, 0, err
		}
		if total.termsFromBad > 0 {
			return nil, first + terms - total.termsFromBad, nil
		}
		sum.Add(sum, total.limbs.Value())
	}
	return sum, 0, nil
}

// Close frees the summer's memory.
func (s *SeriesSummer) Close() { s.close() }
