package stats

import (
	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/jobs/internal/tables"
	"github.com/rankfold/rankfold/mapreduce"
)

// Command returns "worker stats".
func Command() *cobra.Command {
	var job Program
	command := &cobra.Command{
		Use:   "stats --key K --value V INPUT…",
		Short: "Count, sum, mean, min and max of a table's column, by key",
		Long: `Gives a row "K count sum mean min max" for each key. Empty, NA and NULL values
are left out. The decimals are summed exactly, then rounded once.`,
		Example: "  worker stats --key station --value temperature readings.csv",
	}
	flags := command.Flags()
	flags.StringArrayVar(&job.Keys, "key", nil, "group by this `COLUMN`; repeat it for several")
	flags.Var(tables.OneColumn(&job.Value), "value", "the `COLUMN` of numbers")
	flags.StringArrayVar((*[]string)(&job.Missing), "missing", nil,
		"also leave out values that are this `TEXT`, such as N/A or -999; may be repeated")
	return tables.Command(command, func([]string) (mapreduce.Program, error) {
		if len(job.Keys) == 0 || job.Value == "" {
			return nil, fault.Usagef("name the columns with --key and --value")
		}
		return job, nil
	})
}
