package mapreduce

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/driver"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
)

// Main runs a program as this process's command, and exits. The command takes
// the flags that all jobs have, and any that were declared with package flag.
// Main parses those, so read them only in the program's functions.
func Main(program Program) {
	var reading input.Options
	var clash error
	command := &cobra.Command{
		Use:               filepath.Base(os.Args[0]) + " [flags] INPUT…",
		Short:             "A rankfold job. Start it alone, or with mpirun or srun.",
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	reading.Table.AddFlags(command.Flags()) // first, since the reading flags have only some of these
	reading.AddFlags(command.Flags())
	cli.Job(command, func(settings *cli.Settings, arguments []string) (engine.Work, error) {
		settings.Facts = func() map[string]string { return map[string]string{"program": executableHash()} }
		return func(job *engine.Job) error {
			d := (*Driver)(driver.New(job, arguments, reading))
			d.state().Table = reading.Table
			if err := program.Run(d); err != nil || d.state().Written {
				return err
			}
			return errors.New("the program made no result; end its Steps with a job's Run")
		}, clash
	})
	flag.VisitAll(func(own *flag.Flag) {
		if command.Flags().Lookup(own.Name) != nil || len(own.Name) == 1 && command.Flags().ShorthandLookup(own.Name) != nil {
			clash = fmt.Errorf("the program declares the flag %q, which every job has already; rename it", own.Name)
			return
		}
		command.Flags().AddGoFlag(own)
	})
	cli.Main(command)
}

// executableHash keeps a changed program from resuming the old one's checkpoint.
func executableHash() string {
	hash := xxh3.New()
	if path, err := os.Executable(); err == nil {
		if file, err := os.Open(path); err == nil {
			_, _ = io.Copy(hash, file) // a failed read only refuses the checkpoint
			_ = file.Close()
		}
	}
	return fmt.Sprintf("%x", hash.Sum64())
}
