package overlap

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/words"
)

const longestRun = 1000

// ownFlags are the flags that only this job has.
type ownFlags struct {
	options
	rule wordcount.RuleFlags
}

// Command returns "worker overlap".
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:        "overlap --against FILE INPUT…",
		SuggestFor: []string{"contamination", "decontaminate", "leaks"},
		Short:      "Measure how much of a test set the inputs hold",
		Long: `Measure how much of a test set the inputs hold. Each document of FILE is an item. Its row has
its distinct runs of 13 words, how many of those the inputs have, and in which documents.`,
		Example: `  worker overlap --against test.jsonl --against-field question corpus/ --id-field id
  mpirun -np 8 worker overlap --against tests/ 'crawl/*.parquet' -o leaks.tsv --clean cleaned/`,
	}
	f := new(ownFlags)
	flags := command.Flags()
	flags.StringArrayVar(&f.against, "against", nil, "read the test set from this `FILE`, folder or pattern; may be repeated")
	flags.StringArrayVar(&f.againstFields, "against-field", nil,
		"take an item's text from this `FIELD` (JSON Lines: text); if repeated, the texts are joined")
	flags.StringVar(&f.againstID, "against-id-field", "", "name each item by this `FIELD` instead of FILE:RECORD")
	flags.IntVar(&f.ngram, "ngram", 13, "look for runs of `N` words; a shorter item is one run")
	flags.IntVar(&f.minWords, "min-words", 8, "with --clean: an item of fewer than `N` words removes nothing")
	f.clean.AddFlag(flags, "the documents that hold a run")
	f.rule.AddFlags(flags)
	f.input.AddFlags(flags)
	return cli.Job(command, f.prepare)
}

func (f *ownFlags) prepare(settings *cli.Settings, inputs []string) (engine.Work, error) {
	if err := f.check(inputs); err != nil {
		return nil, err
	}
	if err := f.clean.Check(settings); err != nil {
		return nil, err
	}
	return f.rule.Work(func(job *engine.Job, chosen *words.Rule) error {
		f.words = chosen
		return run(job, inputs, f.options)
	})
}

func (f *ownFlags) check(inputs []string) error {
	switch {
	case len(f.against) == 0 || slices.Contains(f.against, ""):
		return fault.Usagef("name the test set with --against FILE")
	case len(inputs) == 0:
		return fault.Usagef("name the files or folders in which to look for the test set")
	case slices.Contains(f.against, "-") && slices.Contains(inputs, "-"):
		return fault.Usagef("standard input cannot be both the test set and an input; save one of them to a file")
	case slices.Contains(f.againstFields, ""):
		return fault.Usagef("--against-field takes the name of a field")
	case f.ngram < 1 || f.ngram > longestRun:
		return fault.Usagef("--ngram takes a number of words from 1 to %d", longestRun)
	case f.minWords < 0:
		return fault.Usagef("--min-words takes a number of words")
	}
	return nil
}
