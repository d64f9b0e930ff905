// Package wordcount is what the word jobs share: the flags of the word rule, and
// stages that count words in all, by document and by rank.
package wordcount

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rankfold/rankfold/internal/base/usage"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/engine"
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

// Work returns the work of a word job, which is run once the ranks, and any checkpoint,
// mean the same words. The job warns of text that needs another rule.
func (f *RuleFlags) Work(run func(*engine.Job, *words.Rule) error) (engine.Work, error) {
	plain, err := f.options.Rule()
	return func(job *engine.Job) error {
		job.WarnBy(words.UnspacedWarning)
		rule, err := f.withStopwords(job, plain)
		if err == nil && rule.UsesDictionary() {
			err = agreeOnICU(job, rule.ICUVersion())
		}
		if err != nil {
			return err
		}
		return run(job, rule)
	}, err
}

// withStopwords leaves it to rank 0 whether a name is a file or a language.
func (f *RuleFlags) withStopwords(job *engine.Job, rule *words.Rule) (*words.Rule, error) {
	if f.stopwords == "" {
		return rule, nil
	}
	builtin := stopwords.List(f.stopwords)
	info, err := os.Stat(f.stopwords)
	isBuiltin, err := cluster.BroadcastValue(job.Context(), job.Comm(), builtin != nil && (err != nil || info.IsDir()))
	if err != nil || isBuiltin {
		return rule.WithoutWords(builtin), err
	}
	list, err := job.ReadForAll("--stopwords", f.stopwords)
	if errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(f.stopwords, "./") {
		err = fmt.Errorf("%w; the built-in lists are %s", err, strings.Join(stopwords.Languages(), " "))
	}
	return rule.Without(list), err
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
	return job.DependsOn("ICU version", func() string { return own })
}
