package join

import (
	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/jobs/internal/tables"
	"github.com/rankfold/rankfold/mapreduce"
)

// Command returns "worker join".
func Command() *cobra.Command {
	var job Program
	var on []string
	command := &cobra.Command{
		Use:   "join --on K LEFT RIGHT",
		Short: "Join two tables on a key",
		Long: `Gives K, the other left columns and the other right columns, by key, then in
LEFT's order, then in RIGHT's. An empty key matches nothing.`,
		Example: `  worker join --on customer orders.csv customers.csv
  worker join --left-on customer --right-on id --type left orders/ customers.parquet`,
	}
	flags := command.Flags()
	flags.StringArrayVar(&on, "on", nil, "match on this `COLUMN`; repeat it for several")
	flags.StringArrayVar(&job.LeftOn, "left-on", nil, "the key's `COLUMN` in LEFT, in place of --on")
	flags.StringArrayVar(&job.RightOn, "right-on", nil, "the key's `COLUMN` in RIGHT, in place of --on")
	flags.StringVar(&job.Type, "type", "inner", "the `TYPE` of join: inner, left, right, full, semi or anti")
	flags.StringVar(&job.Strategy, "strategy", "shuffle",
		"join in this `WAY`: shuffle, or broadcast, which holds RIGHT in memory and keeps LEFT's order")
	return tables.Command(command, func(inputs []string) (mapreduce.Program, error) {
		switch {
		case len(inputs) != 2:
			return nil, fault.Usagef("join takes two tables, LEFT and RIGHT, not %d; "+
				"for a table in several files give a folder or a glob in quotes", len(inputs))
		case inputs[0] == "-" && inputs[1] == "-":
			return nil, fault.Usagef("only one of LEFT and RIGHT can be standard input")
		case on != nil && job.LeftOn != nil && job.RightOn != nil:
			return nil, fault.Usagef("--on has no use beside --left-on and --right-on; " +
				"repeat those for a key of several columns")
		}
		if job.LeftOn == nil {
			job.LeftOn = on
		}
		if job.RightOn == nil {
			job.RightOn = on
		}
		return job, job.Check()
	})
}
