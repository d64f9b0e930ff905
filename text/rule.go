package text

import (
	"iter"
	"sync"

	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/tokens"
)

// Options choose a [Rule], as the worker's flags of the same names do. The zero
// value is the standard rule.
type Options struct {
	// Words is "standard", "verbatim", "uax29", "space" or "regex:PATTERN".
	Words string
	// Language is a code such as "fr" or "zh". Chinese, Japanese, Thai, Lao, Khmer
	// and Burmese need cgo, and ICU's library where the program runs.
	Language string
	// KeepCase keeps "Dog" and "dog" apart.
	KeepCase bool
	// Stopwords are left out, before any stemming. Package text/stopwords has lists.
	Stopwords []string
	// Stem gives Snowball's stems for Language, or else for English.
	Stem bool
}

// Rule is a way to cut text into words. It is safe for concurrent use.
type Rule struct {
	rule    *words.Rule
	cutters sync.Pool
}

// NewRule returns the rule that the options describe. Make it once, and keep it.
func NewRule(options Options) (*Rule, error) {
	rule, err := words.Options{
		Words: options.Words, Language: options.Language, KeepCase: options.KeepCase, Stem: options.Stem,
	}.Rule()
	if err != nil {
		return nil, err
	}
	return newRule(rule.WithoutWords(options.Stopwords)), nil
}

func newRule(rule *words.Rule) *Rule {
	return &Rule{rule: rule, cutters: sync.Pool{New: func() any { return tokens.NewStrings(rule) }}}
}

// Words is the function [Words] for this rule. To compare a word of your own with those
// of a text, pass it through here too.
func (r *Rule) Words(text []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		cutter := r.cutters.Get().(*tokens.Strings)
		cutter.Each(text, yield)
		r.cutters.Put(cutter)
	}
}

// ICUVersion returns the version of the ICU whose dictionaries the rule uses, or "".
// Another version may cut other words, so all ranks of a job should have the same.
func (r *Rule) ICUVersion() string { return r.rule.ICUVersion() }
