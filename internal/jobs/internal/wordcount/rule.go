// Package wordcount is what the word jobs share: the flags of the word rule, and
// stages that count words in all, by document and by rank.
package wordcount

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/base/usage"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/icu"
	"github.com/rankfold/rankfold/text/stopwords"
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
	flags.StringVar(&f.options.Language, "language", "", "cut and fold words as the language with this `CODE` needs: zh, ja, th, fr, tr…")
	flags.BoolVar(&f.options.KeepCase, "keep-case", false, "count Dog and dog apart")
	flags.StringVar(&f.stopwords, "stopwords", "", "leave out the words in `FILE`, or the built-in ones of a language: en, de, zh…")
	flags.BoolVar(&f.options.Stem, "stem", false, "count words by their Snowball stems, for --language or else English")
}

// Rule returns the rule that the flags describe. AgreeOnRule must come before its use.
func (f *RuleFlags) Rule() (*words.Rule, error) {
	rule, err := f.options.Rule()
	if err != nil || f.stopwords == "" {
		return rule, err
	}
	builtin := stopwords.List(f.stopwords)
	rule.YieldsStopwords = builtin != nil
	info, err := os.Stat(f.stopwords)
	isPipe := err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0
	switch launch := cluster.Launched(); {
	case builtin != nil && (err != nil || info.IsDir() || isPipe && launch.Rank != 0):
		return rule.WithoutWords(builtin), nil
	case builtin == nil && isPipe && launch.Size != 1:
		// Every rank reads the list, and under MPICH the other ranks' standard input never ends.
		return nil, fmt.Errorf("--stopwords %s is a pipe, which only one rank could read; "+
			"name a regular file that is the same on every host", f.stopwords)
	}
	list, err := source.ReadFile(f.stopwords)
	if err != nil && !strings.ContainsAny(f.stopwords, "./") {
		return nil, fmt.Errorf("--stopwords: %w; the built-in lists are %s", err, strings.Join(stopwords.Languages(), " "))
	}
	if err != nil {
		return nil, fmt.Errorf("--stopwords: %w", err)
	}
	rule.StopwordsFile = f.stopwords
	return rule.Without(list), nil
}

// AgreeOnRule makes sure that all ranks, and any checkpoint, mean the same words. It
// also has the job warn of text that needs another rule.
func AgreeOnRule(job *engine.Job, rule *words.Rule) error {
	job.WarnBy(words.UnspacedWarning)
	if err := job.RefuseReplacingFile(rule.StopwordsFile); err != nil {
		return err
	}
	if rule.YieldsStopwords { // whether a name is a file or a language is for rank 0 to say
		folded, err := cluster.BroadcastValue(job.Context(), job.Comm(), rule.Stopwords())
		if err != nil {
			return err
		}
		rule.SetStopwords(folded)
	}
	rules, err := cluster.AllGatherValues(job.Context(), job.Comm(), xxh3.HashString(rule.Fingerprint()))
	switch {
	case err != nil:
		return err
	case len(slices.Compact(rules)) > 1:
		return errors.New("the ranks read different words from --stopwords; name a regular file that is the same on every host")
	case rule.UsesDictionary():
		return agreeOnICU(job, rule.ICUVersion())
	}
	return nil
}

func agreeOnICU(job *engine.Job, own string) error {
	versions, err := cluster.AllGatherValues(job.Context(), job.Comm(), own)
	if err != nil {
		return err
	}
	if other := slices.IndexFunc(versions, func(v string) bool { return v != versions[0] }); other >= 0 {
		return fmt.Errorf("rank 0 has ICU %s but rank %d has ICU %s, which may cut other words; "+
			"install one version on every host, or name a shared libicuuc.so in %s", versions[0], other, versions[other], icu.Variable)
	}
	return job.Confirm("ICU version", own)
}
