// Package wordcount is what the word jobs share: the flags of the word rule, and
// stages that count words in all, by document and by rank.
package wordcount

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/pflag"
	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/base/usage"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/words"
)

// RuleFlags are the flags that choose a word rule.
type RuleFlags struct {
	options   words.Options
	stopwords string
}

// AddFlags declares the flags.
func (f *RuleFlags) AddFlags(flags *pflag.FlagSet) {
	defer usage.Words.Begin(flags)()
	flags.StringVar(&f.options.Words, "words", "standard", "the word `RULE`: standard, verbatim, uax29, space or regex:PATTERN")
	flags.BoolVar(&f.options.KeepCase, "keep-case", false, "count Dog and dog apart")
	flags.StringVar(&f.stopwords, "stopwords", "", "leave out the words in `FILE`")
}

// Rule returns the rule that the flags describe.
func (f *RuleFlags) Rule() (*words.Rule, error) {
	rule, err := f.options.Rule()
	if err != nil || f.stopwords == "" {
		return rule, err
	}
	// Every rank reads the list, and under MPICH the other ranks' standard input never ends.
	info, err := os.Stat(f.stopwords)
	if err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0 && cluster.Launched().Size != 1 {
		return nil, fmt.Errorf("--stopwords %s is a pipe, which only one rank could read; "+
			"name a regular file that is the same on every host", f.stopwords)
	}
	list, err := source.ReadFile(f.stopwords)
	if err != nil {
		return nil, fmt.Errorf("--stopwords: %w", err)
	}
	return rule.Without(list), nil
}

// AgreeOnRule catches a list of stop words that is not the same on every rank.
func AgreeOnRule(job *engine.Job, rule *words.Rule) error {
	rules, err := cluster.AllGatherValues(job.Context(), job.Comm(), xxh3.HashString(rule.Fingerprint()))
	if err == nil && len(slices.Compact(rules)) > 1 {
		return errors.New("the ranks read different words from --stopwords; name a regular file that is the same on every host")
	}
	return err
}
