package sum

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/offload"
)

// Command returns "worker sum".
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:   "sum EXPR --to N",
		Short: "Sum an expression over a range of integers",
		Long: `sum adds up EXPR for every integer i from --from to --to. EXPR may hold numbers,
i, + - * / ^, sqrt, abs and brackets. Each term is a float64; the terms are
added with no rounding, and the sum is rounded once.`,
		Example: `  worker sum 'sqrt(i)' --to 1e8
  worker sum '(-1)^(i+1)/i' --to 1e12 --gpu
  worker sum --to 10 -- '-1/i'`,
		Args: func(_ *cobra.Command, arguments []string) error {
			if len(arguments) != 1 {
				return errors.New("sum takes one expression, in quotes, such as 'sqrt(i)'")
			}
			return nil
		},
	}
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if strings.HasPrefix(err.Error(), "unknown shorthand flag") {
			return fmt.Errorf("%w; an expression that starts with a minus goes last, after --", err)
		}
		return err
	})
	from, to := Index(1), Index(0)
	command.Flags().Var(&from, "from", "the first i")
	command.Flags().Var(&to, "to", "the last i, such as 1000 or 1e8")
	return cli.GPUJob(command, func(settings *cli.Settings, arguments []string) (engine.Work, error) {
		if !command.Flags().Changed("to") {
			return nil, fault.Usagef("sum needs --to, the last i")
		}
		series, err := NewSeries(arguments[0], from, to)
		if err != nil {
			return nil, err
		}
		return series.Job(offload.Prepare(offload.Mode(settings.GPU), settings.Threads, series.Work)), nil
	})
}
