package stream

import (
	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
)

// Command returns "worker stream".
func Command() *cobra.Command {
	var hadoop *Arguments
	var inputFormat input.FormatName
	var selection input.Selection
	command := cli.Job(&cobra.Command{
		Use:   "stream -input PATH -output DIR -mapper CMD [-reducer CMD]",
		Short: "Run a Hadoop Streaming job",
		Long: `Run a Hadoop Streaming job unchanged: put "worker stream" in place of
"hadoop jar hadoop-streaming.jar". The commands read and write lines of a key, a
tab and a value, and run without a shell.

Hadoop's flags:
  -input PATH…          files, folders or patterns; may be repeated
  -output DIR           a new folder, for part-00000… and _SUCCESS
  -mapper CMD           runs for each piece of an input file
  -combiner CMD         runs on a mapper's sorted output
  -reducer CMD          runs for each partition; NONE for a map-only job
  -numReduceTasks N     the number of partitions (default 1); 0 for a map-only job
  -partitioner CLASS    org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner
  -inputformat CLASS    TextInputFormat (the default) or KeyValueTextInputFormat
  -file PATH            ship a file to the commands' working folder
  -files A,B#NAME       the same, for a list
  -cmdenv NAME=VALUE    set a variable for the commands
  -D NAME=VALUE         set a property, such as stream.num.map.output.key.fields
  -lazyOutput           leave out empty parts`,
		Example: `  worker stream -input logs/ -output sorted -mapper cat -reducer cat
  mpirun -np 8 worker stream -files map.py,reduce.py -numReduceTasks 8 \
      -input corpus/ -output counts -mapper map.py -reducer reduce.py`,
		DisableFlagParsing: true, // Hadoop's long flags have one dash
	}, func(settings *cli.Settings, arguments []string) (engine.Work, error) {
		if len(arguments) > 0 {
			return nil, fault.Usagef("unexpected argument %q; put quotes around a command that has arguments", arguments[0])
		}
		hadoop.format, hadoop.selection = inputFormat, selection
		return hadoop.Prepare(&settings.Options)
	})
	inputFormat.AddFlag(command.Flags())
	selection.AddFlags(command.Flags())
	runJob := command.RunE
	command.RunE = func(command *cobra.Command, words []string) (err error) {
		if hadoop, words, err = SplitArguments(words); err != nil {
			return err
		}
		if err := command.Flags().Parse(words); err != nil {
			return err
		}
		if command.Flags().Changed("help") {
			return command.Help()
		}
		return runJob(command, command.Flags().Args())
	}
	return command
}
