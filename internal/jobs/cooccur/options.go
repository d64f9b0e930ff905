package cooccur

import (
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/offload"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/segment"
)

// The measures, as --measure names them.
const (
	Count       = "count"
	Relative    = "relative"
	PMI         = "pmi"
	PositivePMI = "ppmi"
	NormalPMI   = "npmi"
	G2          = "g2"
	LogDice     = "logdice"
	TScore      = "tscore"
)

// The methods, as --method names them.
const (
	Auto    = "auto"
	Pairs   = "pairs"
	Stripes = "stripes"
)

// Options say which words make pairs and what is written about them.
type Options struct {
	Input input.Options
	Rule  *words.Rule

	Context  segment.Kind
	Window   int // 0 is any distance
	Ordered  bool
	Harmonic bool

	// Baskets makes each line a context of its distinct cells. It needs Window 0.
	Baskets   bool
	Separator byte // between those cells; 0 is a comma

	MinCount  uint64
	MaxVocab  int64 // 0 keeps every word
	VocabFile string

	Measure   string
	Smoothing float64 // the power of the right-hand marginals in PMI

	Nodes     []string // the distinct left words whose rows are written, as they are counted; none is all
	MinPair   float64
	Top       int64 // 0 keeps every cell of a row
	WithCount bool

	Method  string
	Buckets int // how many sub-stripes a row is cut into; 0 leaves that to the method

	GPU offload.Request
}
