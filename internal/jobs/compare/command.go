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
)

// Command returns "worker compare".
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:   "compare DIR | NAME=PATH…",
		Short: "Find the words that set each group of documents apart",
		Long: `Find the words that each group uses more than all the others, by log-likelihood (G²).
Each subfolder of DIR is a group or, if it has none, each file.`,
		Example: `  worker compare speeches/ --html speeches.html
  worker compare --word iran,god,troops speeches/
  worker compare early='letters/18*.txt' late='letters/19*.txt'
  mpirun -np 8 worker compare --group-field party --min-documents 5 debates.jsonl`,
	}
	var options Options
	var rule wordcount.RuleFlags
	flags := command.Flags()
	flags.IntVar(&options.Top, "top", 20, "write the `N` strongest words of each group; 0 writes all")
	flags.StringSliceVar(&options.Words, "word", nil, "write these `WORDS` for each group, such as iran,god")
	flags.Uint64Var(&options.MinDocuments, "min-documents", 1,
		"rank only words that are in `N` or more of the group's documents")
	flags.StringVar(&options.HTML, "html", "", "also write a page with charts and contexts to `FILE`")
	cli.MarkOutput(flags, "html")
	flags.StringVar(&options.Input.GroupField, "group-field", "",
		"group JSON Lines, CSV or Parquet records by this `FIELD`")
	rule.AddFlags(flags)
	options.Input.AddFlags(flags)
	return cli.Job(command, func(settings *cli.Settings, arguments []string) (work engine.Work, err error) {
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
		case options.HTML == "-":
			return nil, fault.Usagef("--html takes the name of a file, since the table goes to standard output")
		}
		options.Rule, err = rule.Rule()
		return func(job *engine.Job) error { return Run(job, arguments, options) }, err
	})
}
