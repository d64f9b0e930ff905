package attribute

import (
	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/words"
)

const mostFeatures = 1_000_000

// Command returns "worker attribute".
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:   "attribute --train DIR INPUT…",
		Short: "Name the likely author of each document",
		Long: `Name the likely author of each document, by cosine Delta over the most frequent words.
Each subfolder of DIR holds one author's texts or, if it has none, each file does.
The score runs from -1 to 1, and the margin is its lead over the runner-up's.
A document that is like none of the authors earns a warning.`,
		Example: `  worker attribute --train speeches/ unsigned.txt
  worker attribute --train speeches/ --leave-one-out`,
	}
	var options Options
	var rule wordcount.RuleFlags
	flags := command.Flags()
	flags.StringArrayVar(&options.Train, "train", nil,
		"learn the authors from `DIR`, or from NAME=PATH given once for each")
	flags.IntVar(&options.Features, "features", 500, "use the `N` most frequent words")
	flags.BoolVar(&options.LeaveOneOut, "leave-one-out", false, "attribute each training document from all the others")
	flags.IntVar(&options.Evidence, "evidence", 0, "add a column with the `N` words that decided")
	flags.BoolVar(&options.Strangeness, "strangeness", false, "add a column that is over 1 for a document like none of the authors")
	flags.StringVar(&options.Input.GroupField, "group-field", "", "take each training record's author from this `FIELD`")
	rule.AddFlags(flags)
	options.Input.AddFlags(flags)
	return cli.Job(command, func(settings *cli.Settings, inputs []string) (engine.Work, error) {
		switch {
		case len(options.Train) == 0:
			return nil, fault.Usagef("attribute needs texts whose authors are known: --train DIR")
		case options.LeaveOneOut && len(inputs) > 0:
			return nil, fault.Usagef("--leave-one-out attributes the training documents, so it takes no inputs; drop %s",
				inputs[0])
		case !options.LeaveOneOut && len(inputs) == 0:
			return nil, fault.Usagef("name the documents to attribute, or test the training set with --leave-one-out")
		case options.LeaveOneOut && settings.Copies > 1:
			return nil, fault.Usagef("--copies would leave a copy of each held-out document in the training set; drop it")
		case options.Features < 1 || options.Features > mostFeatures:
			return nil, fault.Usagef("--features takes a number of words from 1 to %d", mostFeatures)
		case options.Evidence < 0:
			return nil, fault.Usagef("--evidence takes a number of words")
		}
		return rule.Work(func(job *engine.Job, chosen *words.Rule) error {
			options.Rule = chosen
			return Run(job, inputs, options)
		})
	})
}
