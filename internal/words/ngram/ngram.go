// Package ngram finds the runs of N consecutive words within each context, for
// count --ngram.
package ngram

import (
	"github.com/spf13/pflag"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/segment"
)

const longest = 100

// Options say which runs of words to find.
type Options struct {
	N       int
	Context segment.Kind
}

// AddFlags declares the flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.IntVar(&o.N, "ngram", 1, "count runs of `N` words, joined by spaces")
	flags.Var(&o.Context, "context", "with --ngram, what a run stays within: document, paragraph, sentence or line")
}

// Check refuses a length that makes no sense.
func (o Options) Check() error {
	if o.N < 1 || o.N > longest {
		return fault.Usagef("--ngram must be from 1 to %d, not %d", longest, o.N)
	}
	return nil
}

// Task is what a Scanner needs of an *engine.Task.
type Task interface {
	input.Observer
	words.Reporter
	Memory() *memory.Budget
}

// Scanner finds n-grams on one goroutine. Each belongs to the split that holds
// its first word.
type Scanner struct {
	task     Task
	contexts *segment.Scanner
	run      run
}

// NewScanner returns a scanner that calls visit for each n-gram, which is valid
// only during the call. It must be closed.
func NewScanner(plan *input.Plan, rule *words.Rule, options Options, task Task, visit func(document *input.Document, gram []byte)) *Scanner {
	s := &Scanner{task: task}
	s.run = run{n: options.N, words: rule.NewScanner(), visit: func(gram []byte) { visit(s.contexts.Document(), gram) }}
	s.contexts = segment.NewScanner(plan, rule, options.Context, task.Memory(), task, &s.run)
	return s
}

// Scan visits the n-grams of a split.
func (s *Scanner) Scan(split int) error { return s.contexts.Scan(split) }

// Report hands over the warnings about the words read so far.
func (s *Scanner) Report() { s.run.words.Report(s.task) }

// Close frees the scanner's buffers.
func (s *Scanner) Close() { s.contexts.Close() }

// run holds the latest words of a context, fewer than n between calls.
type run struct {
	n     int
	words *words.Scanner
	visit func(gram []byte)

	text     []byte // each word is followed by a space
	lengths  []int
	borrowed int // how many of them lie past the split
}

func (r *run) Text(piece []byte) error {
	r.words.Tally(piece, 1, r.add)
	return nil
}

func (r *run) WantsMore() bool { return len(r.lengths) > r.borrowed }

func (r *run) Borrow(piece []byte) error {
	// The next split counts these words towards the warnings.
	r.words.Tally(piece, 0, func(word []byte) {
		if r.WantsMore() {
			r.borrowed++
			r.add(word)
		}
	})
	return nil
}

func (r *run) End() { r.text, r.lengths, r.borrowed = r.text[:0], r.lengths[:0], 0 }

func (r *run) add(word []byte) {
	r.text = append(append(r.text, word...), ' ')
	r.lengths = append(r.lengths, len(word)+1)
	if len(r.lengths) == r.n {
		r.visit(r.text[:len(r.text)-1])
		r.text = append(r.text[:0], r.text[r.lengths[0]:]...)
		r.lengths = append(r.lengths[:0], r.lengths[1:]...)
	}
}
