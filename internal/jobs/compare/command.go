package compare

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/groups"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/segment"
)

// Command returns "worker compare".
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:   "compare DIR | NAME=PATH…",
		Short: "Find the words that set each group of documents apart",
		Long: `Find the words that each group uses more than all the others, by log-likelihood (G²).
Each subfolder of DIR is a group or, if it has none, each file.`,
		Example: `  worker compare speeches/ --html speeches.html
  worker compare --word 'god,terror*,united states' speeches/
  worker compare --ngram 2 --context phrase speeches/
  worker compare --group-field year --bin 10 --word war --html trend.html speeches.jsonl
  worker compare early='letters/18*.txt' late='letters/19*.txt'
  mpirun -np 8 worker compare --group-field party --min-documents 5 debates.jsonl`,
	}
	var options Options
	var rule wordcount.RuleFlags
	var bins groups.ByField
	flags := command.Flags()
	flags.IntVar(&options.Top, "top", 20, "write the `N` strongest words of each group; 0 writes all")
	flags.StringSliceVar(&options.Words, "word", nil,
		"write these `WORDS` or phrases for each group, such as 'god,terror*,united states'")
	flags.Var(&options.Ngram, "ngram", "compare runs of `N` words, for key phrases")
	flags.Var(&options.Context, "context", "with --ngram, what a run stays within: document, paragraph, sentence, line or phrase")
	flags.Uint64Var(&options.MinDocuments, "min-documents", 1,
		"rank only words that are in `N` or more of the group's documents")
	flags.StringVar(&options.HTML, "html", "", "also write a page with charts and contexts to `FILE`")
	cli.MarkOutput(flags, "html")
	flags.StringVar(&options.Input.GroupField, "group-field", "",
		"group the documents by this `FIELD` of their records or paths")
	bins.AddBinFlag(flags)
	rule.AddFlags(flags)
	options.Input.AddFlags(flags)
	return cli.Job(command, func(settings *cli.Settings, arguments []string) (engine.Work, error) {
		for i, word := range options.Words {
			options.Words[i] = strings.TrimSpace(word)
		}
		options.Words = slices.DeleteFunc(options.Words, func(word string) bool { return word == "" })
		switch {
		case len(arguments) == 0:
			return nil, fault.Usagef("compare needs groups of documents: %s", groups.Usage)
		case options.Top < 0:
			return nil, fault.Usagef("--top takes a number of words, or 0 for all")
		case flags.Changed("word") && len(options.Words) == 0:
			return nil, fault.Usagef("--word takes words with commas between them, such as iran,god")
		case options.Ngram.Shortest() != options.Ngram.Longest():
			return nil, fault.Usagef("compare ranks phrases of one length at a time; give --ngram one number, such as 2")
		case len(options.Words) > 0 && options.Context != segment.Document:
			return nil, fault.Usagef("--word finds a phrase anywhere within a document; drop --context")
		}
		if err := options.Ngram.Check(); err != nil {
			return nil, err
		}
		if flags.Changed("bin") {
			bins.Field, options.Bins = options.Input.GroupField, &bins
			if err := bins.Prepare(&options.Input); err != nil {
				return nil, err
			}
		}
		return rule.Work(func(job *engine.Job, chosen *words.Rule) error {
			options.Rule = chosen
			return Run(job, arguments, options)
		})
	})
}
