// Worker is one rank of a rankfold job. Under mpirun or srun the ranks share the
// job; started alone, it does all of it on this machine's cores.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/jobs/attribute"
	"github.com/rankfold/rankfold/internal/jobs/compare"
	"github.com/rankfold/rankfold/internal/jobs/cooccur"
	"github.com/rankfold/rankfold/internal/jobs/count"
	"github.com/rankfold/rankfold/internal/jobs/dedup"
	"github.com/rankfold/rankfold/internal/jobs/find"
	"github.com/rankfold/rankfold/internal/jobs/join"
	"github.com/rankfold/rankfold/internal/jobs/merge"
	"github.com/rankfold/rankfold/internal/jobs/overlap"
	"github.com/rankfold/rankfold/internal/jobs/series"
	"github.com/rankfold/rankfold/internal/jobs/stats"
	"github.com/rankfold/rankfold/internal/jobs/stream"
	"github.com/rankfold/rankfold/internal/jobs/sum"
	"github.com/rankfold/rankfold/internal/jobs/summary"
)

func main() {
	root := newRoot()
	root.SetArgs(withCommand(root, os.Args[1:]))
	cli.Main(root)
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "worker",
		Short: "MapReduce for MPI clusters",
		Long: `worker is one rank of a rankfold job. Under mpirun or srun the ranks share the
job; started alone, it uses all of this machine's cores. Without a command it
counts words, and without inputs those of a built-in sample.`,
		Example: `  worker corpus/                             count words on this machine
  mpirun -np 8 worker corpus/ -o words.tsv   count them on eight ranks
  worker count --help                        show a job's flags`,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault), // files, beside the commands
	}
	root.AddCommand(
		attribute.Command(),
		compare.Command(),
		cooccur.Command(),
		count.Command(),
		dedup.Command(),
		find.Command(),
		join.Command(),
		merge.Command(),
		overlap.Command(),
		series.Command(),
		stats.Command(),
		stream.Command(),
		sum.Command(),
		summary.Command(),
	)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	return root
}
