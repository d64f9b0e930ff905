package summary

import (
	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/words"
)

// Command returns "worker summary".
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:        "summary INPUT…",
		SuggestFor: []string{"summarise", "summarize"},
		Short:      "Count documents, words, distinct words and bytes",
		Long: `Say how much text there is: documents, those without words, words, distinct words,
bytes of text, and the shortest, median and longest document in words. All are exact.`,
		Example: `  worker summary corpus/
  worker summary --group-field source --where language=en 'shards/*.jsonl.gz'
  mpirun -np 8 worker summary --group-field date --bin year crawl/ -o years.csv`,
	}
	var o options
	var rule wordcount.RuleFlags
	o.groups.AddFlags(command.Flags())
	rule.AddFlags(command.Flags())
	o.input.AddFlags(command.Flags())
	return cli.Job(command, func(_ *cli.Settings, inputs []string) (engine.Work, error) {
		if len(inputs) == 0 {
			return nil, fault.Usagef("name the files or folders to sum up, or - for standard input")
		}
		if err := o.groups.Prepare(&o.input); err != nil {
			return nil, err
		}
		return rule.Work(func(job *engine.Job, chosen *words.Rule) error {
			o.rule = chosen
			return run(job, inputs, o)
		})
	})
}
