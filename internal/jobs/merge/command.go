package merge

import (
	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/usage"
	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/engine"
)

// Command returns "worker merge".
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:        "merge RESULT…",
		SuggestFor: []string{"combine"},
		Short:      "Add up earlier results of count or cooccur",
		Long: `Add up earlier results of count, or of cooccur --measure count: files or folders of parts,
as TSV, CSV, JSON Lines or Parquet. The rows are those of a recount if the results
are of disjoint inputs, and were counted alike and without limits.`,
		Example: `  worker merge 2023.tsv 2024.parquet -o words.parquet
  worker merge --top 20 words.parquet 2025.tsv
  worker merge --kind cooccur a.tsv b.tsv`,
	}
	var o options
	var sort string
	flags := command.Flags()
	flags.Var(&o.named, "kind", "the `KIND` of results without a header: "+kindNames(0)+" (default count)")
	flags.Int64Var(&o.top, "top", 0, "keep the `N` most frequent words, in all or of each group or left word (default: all)")
	flags.StringVar(&sort, "sort", "word", "sort by `KEY`: word, or count for the most frequent first")
	flags.Uint64Var(&o.minCount, "min-count", 1, "leave out words or pairs that occur fewer than `N` times in all")
	flags.Var(&o.groups.Bin, "bin", "sort the groups by value, in bins of `N`, year or month, as count does")
	endInputs := usage.Inputs.Begin(flags)
	flags.BoolVar(&o.isRaw, "raw-input", false, "the CSV was written with --raw-cells, so take no ' off its cells")
	flags.BoolVar(&o.input.Table.SkipBadRows, "skip-bad-rows", false, "leave out rows that cannot be read, and say how many")
	flags.BoolVar(&o.input.Table.NoQuotes, "no-quotes", false, `read " as an ordinary character`)
	o.input.AddEncodingFlag(flags)
	o.input.Format.AddFlag(flags)
	o.input.Selection.AddFlags(flags)
	endInputs()
	return cli.Job(command, func(_ *cli.Settings, inputs []string) (engine.Work, error) {
		switch {
		case len(inputs) == 0:
			return nil, fault.Usagef("name the results to add up")
		case sort != "word" && sort != "count":
			return nil, fault.Usagef("--sort takes word or count, not %q", sort)
		case o.top < 0:
			return nil, fault.Usagef("--top takes a number of words, or 0 for all")
		case o.top > 0 && sort == "word" && flags.Changed("sort"):
			return nil, fault.Usagef("--top puts the most frequent words first; drop --sort word")
		}
		o.isRanked = o.top > 0 || sort == "count"
		return func(job *engine.Job) error { return run(job, inputs, o) }, nil
	})
}
