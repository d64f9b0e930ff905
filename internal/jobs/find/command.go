package find

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/words"
)

const widest = 1000

// Command returns "worker find".
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:        "find --phrase P… | --phrases FILE  INPUT…",
		SuggestFor: []string{"concordance", "grep", "kwic", "search"},
		Short:      "Count given phrases, and show where they stand",
		Long: `Count phrases: consecutive words of one document, cut and folded as the text is.
A * is any rest of a word, or any one word. Many phrases cost little more than one.`,
		Example: `  worker find --phrase 'united states' --phrase 'terror*' corpus/
  worker find --phrase 'freedom of *' --lines --sample 20 corpus/
  worker find --phrase slavery --group-field year --bin 10 speeches.jsonl --html slavery.html
  mpirun -np 8 worker find --phrases names.txt --by-document --id-field url 'crawl/*.parquet'`,
	}
	var o options
	var rule wordcount.RuleFlags
	flags := command.Flags()
	flags.Var(queryFlag{&o.queries, false}, "phrase", "look for this `PHRASE`; may be repeated")
	flags.Var(queryFlag{&o.queries, true}, "phrases", "look for the phrases in `FILE`, one a line; may be repeated")
	flags.BoolVar(&o.byDocument, "by-document", false, "write phrase, document and count")
	flags.BoolVar(&o.lines, "lines", false, "write each match with the text around it")
	flags.IntVar(&o.width, "width", 8, "with --lines or --html, quote `N` words on each side")
	flags.IntVar(&o.sample, "sample", 0, "with --lines or --html, quote a fixed sample of `N` matches of each phrase")
	flags.StringVar(&o.html, "html", "", "also write a page with the trend over the groups, and quotations, to `FILE`")
	cli.MarkOutput(flags, "html")
	o.groups.AddFlags(flags)
	rule.AddFlags(flags)
	o.input.AddFlags(flags)
	return cli.Job(command, func(_ *cli.Settings, inputs []string) (engine.Work, error) {
		if err := o.check(inputs, flags.Changed); err != nil {
			return nil, err
		}
		return rule.Work(func(job *engine.Job, chosen *words.Rule) error {
			o.rule = chosen
			return run(job, inputs, o)
		})
	})
}

func (o *options) check(inputs []string, isGiven func(flag string) bool) error {
	switch {
	case len(o.queries) == 0:
		return fault.Usagef("say what to find, with --phrase 'some words' or --phrases FILE")
	case len(inputs) == 0:
		return fault.Usagef("name the files or folders to search, or - for standard input")
	case slices.Contains(inputs, "-") && slices.Contains(o.queries, query{"-", true}):
		return fault.Usagef("standard input cannot be both the phrases and the text; put one of them in a file")
	case o.lines && o.byDocument:
		return fault.Usagef("--lines and --by-document give different rows; choose one")
	case !o.quotes() && (isGiven("width") || isGiven("sample")):
		return fault.Usagef("--width and --sample shape quotations; add --lines or --html")
	case o.width < 0 || o.width > widest:
		return fault.Usagef("--width takes a number of words from 0 to %d", widest)
	case isGiven("sample") && o.sample < 1:
		return fault.Usagef("--sample takes a number of matches from 1 up; without it --lines gives all")
	}
	return nil
}
