package count

import (
	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/offload"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/words"
)

// ownFlags are the flags that only this job has.
type ownFlags struct {
	Options
	command *cobra.Command
	rule    wordcount.RuleFlags
	sort    string
}

// Command returns "worker count".
func Command() *cobra.Command {
	f := &ownFlags{command: &cobra.Command{
		Use:   "count INPUT…",
		Short: "Count words",
		Long: `Count the words of files, folders, quoted globs, @list-files or standard input (-).
Each row has a word and its count, in the order of the words.`,
		Example: `  worker count --top 20 --stopwords stop.txt corpus/
  mpirun -np 8 worker count corpus/ -o words.tsv
  worker count --documents --min-count 5 'news/*.jsonl.gz' -o words.parquet
  worker count --documents --per-million --dispersion --top 100 corpus/
  worker count --by-document corpus/ -o matrix.mtx`,
	}}
	flags := f.command.Flags()
	flags.Int64Var(&f.Top, "top", 0, "keep the `N` most frequent words, most frequent first (default: all)")
	flags.StringVar(&f.sort, "sort", "word", "sort by `KEY`: word, or count for the most frequent first")
	flags.Uint64Var(&f.MinCount, "min-count", 1, "leave out words that occur fewer than `N` times in all")
	flags.BoolVar(&f.Documents, "documents", false, "add how many documents hold each word")
	flags.BoolVar(&f.PerMillion, "per-million", false, "add each word's rate in a million words")
	flags.BoolVar(&f.Dispersion, "dispersion", false, "add Gries's DP: 0 for a word that all documents use alike, up to 1")
	flags.Var(&f.MinDocuments, "min-documents", "leave out words that fewer than `N` documents hold, or a share such as 1%")
	flags.Var(&f.MaxDocuments, "max-documents", "leave out words that more than `N` documents hold, or a share such as 95%")
	flags.StringVar(&f.VocabFile, "vocab", "", "keep only the words in `FILE`, one a line; they are a matrix's columns")
	flags.BoolVar(&f.TFIDF, "tfidf", false, "with --by-document, write TF-IDF weights in place of counts")
	flags.BoolVar(&f.ByDocument, "by-document", false, "write word, document and count, or with --format mtx a matrix")
	flags.Var(&f.Lengths, "ngram", "count runs of `N` words, joined by spaces; 1-3 counts all those lengths")
	flags.Var(&f.Context, "context", "with --ngram, what a run stays within: document, paragraph, sentence, line or phrase")
	f.Groups.AddFlags(flags)
	f.rule.AddFlags(flags)
	f.Input.AddFlags(flags)
	return cli.GPUJob(f.command, f.prepare)
}

func (f *ownFlags) prepare(settings *cli.Settings, inputs []string) (work engine.Work, err error) {
	settings.Output.JobFormats = []string{output.MatrixMarket}
	if err := f.check(settings); err != nil {
		return nil, err
	}
	if err := f.Groups.Prepare(&f.Input); err != nil {
		return nil, err
	}
	f.GPU = offload.Prepare(offload.Mode(settings.GPU), settings.Threads, func() offload.Work {
		return f.work(offload.EstimateBytes(inputs) * float64(settings.Copies))
	})
	f.ByCount = f.sort == "count"
	return f.rule.Work(func(job *engine.Job, chosen *words.Rule) error {
		f.Rule = chosen
		if len(inputs) == 0 {
			return f.countSample(job)
		}
		return Run(job, inputs, f.Options)
	})
}

func (f *ownFlags) check(settings *cli.Settings) error {
	format, err := output.FormatOf(settings.Output)
	switch {
	case err != nil:
		return err
	case f.sort != "word" && f.sort != "count":
		return fault.Usagef("--sort takes word or count, not %q", f.sort)
	case f.Top < 0:
		return fault.Usagef("--top takes a number of words, or 0 for all")
	case f.Top > 0 && f.sort == "word" && f.command.Flags().Changed("sort"):
		return fault.Usagef("--top puts the most frequent words first; drop --sort word")
	case f.ByDocument && (f.Top > 0 || f.sort == "count" || f.Documents):
		return fault.Usagef("--by-document goes with neither --top, --sort count nor --documents; " +
			"--min-count leaves out rare words")
	case f.ByDocument && f.Groups.IsSet():
		return fault.Usagef("--group-field goes with --documents, but not with --by-document")
	case f.ByDocument && (f.PerMillion || f.Dispersion):
		return fault.Usagef("--per-million and --dispersion describe a word in all documents; drop --by-document")
	case f.TFIDF && !f.ByDocument:
		return fault.Usagef("--tfidf weighs a word in each document; add --by-document")
	case f.MaxDocuments.isSet() && f.MaxDocuments.number == 0:
		return fault.Usagef("--max-documents %v would keep no word; leave it out for no limit", f.MaxDocuments)
	case f.MaxDocuments.isBelow(f.MinDocuments):
		return fault.Usagef("--max-documents %v is below --min-documents %v, so no word would be kept",
			f.MaxDocuments, f.MinDocuments)
	case format == output.MatrixMarket && !f.ByDocument:
		return fault.Usagef("the mtx format is a matrix of documents by words; add --by-document")
	}
	return f.Lengths.Check()
}

func (f *ownFlags) countSample(job *engine.Job) error {
	const name = "sample"
	f.Input.Builtin = map[string]string{name: Sample}
	if err := Run(job, []string{name}, f.Options); err != nil {
		return err
	}
	job.LogOnce().Info().Msg("that was the built-in sample; to count your own files, run: worker count FILE-OR-FOLDER…")
	return nil
}
