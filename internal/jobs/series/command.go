package series

import (
	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/jobs/internal/tables"
	"github.com/rankfold/rankfold/mapreduce"
)

// Command returns "worker series".
func Command() *cobra.Command {
	var job Program
	command := &cobra.Command{
		Use:   "series --key K --order T INPUT…",
		Short: "Sort a table's rows by key, then by a time, number or text",
		Long: `Gives every row, by key and then by T: as a number, a time or text, whichever
its first 1,000 filled cells are. Empty T comes last, and ties keep their order.`,
		Example: "  worker series --key sensor --order time readings.csv -o sorted.csv",
	}
	flags := command.Flags()
	flags.StringArrayVar(&job.Keys, "key", nil, "sort by this `COLUMN` first; repeat it for several")
	flags.Var(tables.OneColumn(&job.Order), "order", "sort each key's rows by this `COLUMN`")
	flags.StringVar(&job.OrderAs, "order-as", "", "read that column as this `KIND`: number, time or text")
	flags.StringVar(&job.TimeFormat, "time-format", "",
		"times have this `FORMAT`: dmy, mdy, or a pattern such as '%d/%m/%Y %H:%M'")
	flags.BoolVar(&job.Descending, "desc", false, "put each key's latest or greatest first")
	flags.StringArrayVar((*[]string)(&job.Missing), "missing", nil,
		"sort order cells that are this `TEXT`, such as NA, as empty ones; may be repeated")
	return tables.Command(command, func([]string) (mapreduce.Program, error) {
		if len(job.Keys) == 0 || job.Order == "" {
			return nil, fault.Usagef("name the columns with --key and --order")
		}
		return job, job.Check()
	})
}
