package dedup

import (
	"cmp"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/words"
)

const (
	longestRun = 100
	mostHashes = 10_000
)

// ownFlags are the flags that only this job has.
type ownFlags struct {
	options
	ofNear pflag.FlagSet
	rule   wordcount.RuleFlags
}

// Command returns "worker dedup".
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:        "dedup INPUT…",
		SuggestFor: []string{"deduplicate", "duplicates", "minhash", "uniq"},
		Short:      "Find the documents that repeat an earlier one",
		Long: `Find the documents that repeat an earlier one, exactly or, with --near, nearly.
Each row has such a document and the first of its cluster, in the order of the input.`,
		Example: `  worker dedup corpus/ --id-field id
  mpirun -np 8 worker dedup --near 'crawl/*.jsonl.zst' -o repeats.parquet --clean cleaned/`,
	}
	f := new(ownFlags)
	f.ofNear.IntVar(&f.ngram, "ngram", fineWeb.ngram, "compare runs of `N` words")
	f.ofNear.IntVar(&f.bands, "bands", fineWeb.bands, "use `N` bands; more find less similar documents")
	f.ofNear.IntVar(&f.rows, "rows", fineWeb.rows, "use `N` hashes in a band; more find only closer copies")
	f.rule.AddFlags(&f.ofNear)
	f.ofNear.VisitAll(func(flag *pflag.Flag) { flag.Usage = "with --near: " + flag.Usage })
	flags := command.Flags()
	flags.BoolVar(&f.isNear, "near", false, "find near copies too: documents that share a MinHash band")
	flags.AddFlagSet(&f.ofNear)
	f.clean.AddFlag(flags, "the repeats")
	f.input.AddFlags(flags)
	return cli.Job(command, f.prepare)
}

func (f *ownFlags) prepare(settings *cli.Settings, inputs []string) (engine.Work, error) {
	if err := cmp.Or(f.check(inputs), f.clean.Check(settings)); err != nil {
		return nil, err
	}
	return f.rule.Work(func(job *engine.Job, chosen *words.Rule) error {
		f.words = chosen
		return run(job, inputs, f.options)
	})
}

func (f *ownFlags) check(inputs []string) error {
	var ofNear string
	f.ofNear.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			ofNear = flag.Name
		}
	})
	switch {
	case len(inputs) == 0:
		return fault.Usagef("name the files or folders in which to look for repeats")
	case ofNear != "" && !f.isNear:
		return fault.Usagef("--%s goes with --near; without it, whole texts are compared as they are written", ofNear)
	case f.ngram < 1 || f.ngram > longestRun:
		return fault.Usagef("--ngram takes a number of words from 1 to %d", longestRun)
	case f.bands < 1 || f.rows < 1 || f.bands > mostHashes/f.rows:
		return fault.Usagef("--bands and --rows must be at least 1, and their product at most %d", mostHashes)
	}
	return nil
}
