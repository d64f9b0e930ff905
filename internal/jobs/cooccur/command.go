package cooccur

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/offload"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/segment"
)

var measures = []string{Count, Relative, PMI, PositivePMI, NormalPMI, G2, LogDice, TScore}

const measureNames = "count, relative, pmi, ppmi, npmi, g2, logdice or tscore"

// ownFlags are the flags that only this job has.
type ownFlags struct {
	Options
	command *cobra.Command
	rule    wordcount.RuleFlags
	weight  string
}

// Command returns "worker cooccur".
func Command() *cobra.Command {
	f := &ownFlags{command: &cobra.Command{
		Use:   "cooccur INPUT…",
		Short: "Count which words, or items in baskets, occur together",
		Long: `Count the pairs of words that stand near each other within one context.
Each row has the left word, the right word and a value, by left word, then right.
--format mtx and --format glove write ids, and list the words in FILE.vocab.`,
		Example: `  worker cooccur --window 2 --ordered --context sentence corpus/
  worker cooccur --node freedom --measure logdice --min-pair 5 --top 20 --with-count corpus/
  mpirun -np 8 worker cooccur --min-count 5 --measure ppmi corpus/ -o ppmi.mtx
  worker cooccur --context line --weight harmonic --window 15 corpus.txt --format glove -o cells.bin
  worker cooccur --baskets --measure relative orders.csv`,
	}}
	flags := f.command.Flags()
	flags.Var(&f.Context, "context", "what a pair stays within: document, paragraph, sentence, line or phrase")
	flags.IntVar(&f.Window, "window", 5, "pair words that are at most `N` apart; 0 is any distance")
	flags.BoolVar(&f.Ordered, "ordered", false, "count a pair only as (earlier, later)")
	flags.StringVar(&f.weight, "weight", "one", "the `WEIGHT` of a pair: one, or harmonic for 1 ÷ distance")
	flags.Uint64Var(&f.MinCount, "min-count", 1, "take out words that occur fewer than `N` times in all")
	flags.Int64Var(&f.MaxVocab, "max-vocab", 0, "keep only the `N` most frequent words (default: all)")
	flags.StringVar(&f.VocabFile, "vocab", "", "keep only the words in `FILE`, one a line, whose order gives their ids")
	flags.StringVar(&f.Measure, "measure", Count, "the `VALUE` to write: "+measureNames)
	flags.StringSliceVar(&f.Nodes, "node", nil, "write only the rows of these left `WORDS`, between commas")
	flags.Float64Var(&f.MinPair, "min-pair", 0, "leave out pairs that occur fewer than `N` times")
	flags.Int64Var(&f.Top, "top", 0, "keep the `N` best pairs of each left word, best first (default: all)")
	flags.BoolVar(&f.WithCount, "with-count", false, "add how often each pair occurs")
	flags.Float64Var(&f.Smoothing, "smoothing", 1,
		"for pmi and ppmi, raise the right-hand marginals to this `POWER`, such as 0.75")
	flags.StringVar(&f.Method, "method", Auto, "the `METHOD`, which changes only the cost: auto, pairs or stripes")
	flags.IntVar(&f.Buckets, "buckets", 0, "cut each stripe into `B` sub-stripes")
	flags.BoolVar(&f.Baskets, "baskets", false, "read each line as a basket of CSV cells, and pair all its items")
	f.rule.AddFlags(flags)
	f.Input.AddFlags(flags)
	flags.Lookup("separator").Usage = "the `CHARACTER`, or tab, between a basket's items (default: comma), " +
		"or else between a record's cells"
	return cli.GPUJob(f.command, f.prepare)
}

func (f *ownFlags) prepare(settings *cli.Settings, inputs []string) (work engine.Work, err error) {
	settings.Output.JobFormats = []string{output.MatrixMarket, output.GloVe}
	format, err := output.FormatOf(settings.Output)
	if err != nil {
		return nil, err
	}
	if err := f.check(format); err != nil {
		return nil, err
	}
	if err := f.checkBaskets(); err != nil {
		return nil, err
	}
	f.Harmonic = f.weight == "harmonic"
	slices.Sort(f.Nodes) // so that a checkpoint does not depend on their order
	if f.Baskets {
		f.Window = 0
		f.Separator, f.Input.Table.Separator = f.Input.Table.Separator, 0
	}
	f.GPU = offload.Prepare(offload.Mode(settings.GPU), settings.Threads, func() offload.Work {
		return spared(offload.EstimateBytes(inputs) * float64(settings.Copies))
	})
	return f.rule.Work(func(job *engine.Job, chosen *words.Rule) error {
		f.Rule = chosen
		if err := f.spellNodes(); err != nil {
			return err
		}
		return Run(job, inputs, f.Options)
	})
}

func (f *ownFlags) check(format string) error {
	given := f.command.Flags().Changed
	isPMI := f.Measure == PMI || f.Measure == PositivePMI
	switch {
	case f.Window < 0:
		return fault.Usagef("--window takes a number of words, or 0 for any distance")
	case f.weight != "one" && f.weight != "harmonic":
		return fault.Usagef("--weight takes one or harmonic, not %q", f.weight)
	case f.MaxVocab < 0:
		return fault.Usagef("--max-vocab takes a number of words, or 0 for all")
	case !slices.Contains(measures, f.Measure):
		return fault.Usagef("--measure takes %s, not %q", measureNames, f.Measure)
	case !(f.MinPair >= 0):
		return fault.Usagef("--min-pair takes a number of times, such as 5")
	case f.Top < 0:
		return fault.Usagef("--top takes a number of pairs for each left word, or 0 for all")
	case f.WithCount && hasIDs(format):
		return fault.Usagef("the %s format has one value for each pair; drop --with-count, or write rows", format)
	case given("node") && len(f.Nodes) == 0:
		return fault.Usagef("--node takes words, such as freedom,liberty")
	case !(f.Smoothing > 0 && f.Smoothing <= 1):
		return fault.Usagef("--smoothing takes a power above 0 and up to 1, such as 0.75")
	case given("smoothing") && !isPMI:
		return fault.Usagef("--smoothing changes only PMI; add --measure pmi or --measure ppmi")
	case !slices.Contains([]string{Auto, Pairs, Stripes}, f.Method):
		return fault.Usagef("--method takes auto, pairs or stripes, not %q", f.Method)
	case given("buckets") && f.Buckets < 1:
		return fault.Usagef("--buckets must be at least 1")
	case given("buckets") && f.Method == Pairs:
		return fault.Usagef("--buckets cuts stripes; drop it, or use --method stripes")
	}
	return nil
}

func (f *ownFlags) spellNodes() error {
	for i, written := range f.Nodes {
		written = strings.TrimSpace(written)
		node := f.spell([]byte(written))
		switch {
		case len(node) == 0:
			return fault.Usagef("--node has an empty word; put one between each two commas")
		case !f.Baskets && strings.ContainsAny(written, " \t"):
			return fault.Usagef("--node takes single words, not %q; put commas between them", written)
		case !f.Baskets && f.Rule.Stops(node):
			return fault.Usagef("--node %s is a stop word, so it has no pairs; take it out of --stopwords", written)
		case f.Rule.Stems():
			node = f.Rule.NewScanner().Accept(node, 1)
		}
		f.Nodes[i] = string(node)
	}
	slices.Sort(f.Nodes)
	f.Nodes = slices.Compact(f.Nodes)
	return nil
}

func (f *ownFlags) checkBaskets() error {
	given := f.command.Flags().Changed
	if !f.Baskets {
		if given("separator") && !given("field") {
			return fault.Usagef("--separator divides the items of a basket, or the cells of a record; add --baskets or --field")
		}
		return nil
	}
	for _, name := range []string{"window", "ordered", "weight", "words", "stopwords", "language", "stem"} {
		if given(name) {
			return fault.Usagef("--baskets pairs all the cells of a line as they are, in no order; drop --%s", name)
		}
	}
	if given("context") && f.Context != segment.Line {
		return fault.Usagef("with --baskets each line is a context; drop --context")
	}
	return nil
}
