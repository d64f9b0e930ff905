package expression

import (
	"math/big"

	"github.com/rankfold/rankfold/internal/value/exactsum"
)

// blockTerms is how many terms the vector code takes at once.
const blockTerms = 2048

// Summer sums a program's terms on the CPU. It belongs to one goroutine.
type Summer struct {
	program *Program
	vector  *vectorCode // nil where the processor or the system rules it out
	values  []float64
	terms   [blockTerms]float64
}

// NewSummer returns a Summer, which the caller must close.
func (p *Program) NewSummer() *Summer {
	return &Summer{program: p, vector: newVectorCode(p), values: make([]float64, len(p.steps))}
}

// Sum returns the exact sum of count terms, starting at i = first. A term that is
// not finite is an error.
func (s *Summer) Sum(first, count int64) (*big.Float, error) {
	var total exactsum.Accumulator
	for end := first + count; first < end; first += blockTerms {
		terms := s.terms[:min(blockTerms, end-first)]
		if s.vector == nil {
			for k := range terms {
				terms[k] = s.program.term(first+int64(k), s.values)
			}
		} else if partial, exact := s.vector.run(first, &s.terms); exact && len(terms) == blockTerms {
			terms = partial
		}
		for k, term := range terms {
			if !isFinite(term) {
				return nil, s.program.NotFinite(first + int64(k))
			}
			total.Add(term)
		}
	}
	return total.Value(), nil
}

// Close frees the vector code.
func (s *Summer) Close() error {
	if s.vector == nil {
		return nil
	}
	return s.vector.close()
}

// SecondsPerTerm is a rough cost on one core with vector units.
func (p *Program) SecondsPerTerm() float64 {
	seconds := 0.3e-9
	for _, v := range p.needed {
		switch p.steps[v].op {
		case opConstant:
		case opSqrt, opDiv:
			seconds += 1.1e-9
		default:
			seconds += 0.11e-9
		}
	}
	return seconds
}
