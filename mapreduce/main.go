package mapreduce

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
)

// Main runs a program as this process's command, and exits. The command takes
// the flags that all jobs have, and any that were declared with package flag or
// pflag. Main parses those, so do not call [flag.Parse], and read them only in
// the program's functions. A common flag gives way to one of the same name,
// unless the launcher needs it, as it does --threads and --output.
func Main(program Program) {
	command := &cobra.Command{
		Use:               filepath.Base(os.Args[0]) + " [flags] INPUT…",
		Short:             "A rankfold job. Start it alone, or with mpirun or srun.",
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	mistake := addOwnFlags(command.Flags())
	var reading input.Options
	readingFlags := pflag.NewFlagSet("", pflag.ContinueOnError)
	reading.Table.AddFlags(readingFlags) // first, since the reading flags have only some of these
	reading.AddFlags(readingFlags)
	cli.AddYielding(command.Flags(), readingFlags)
	cli.Job(command, func(settings *cli.Settings, arguments []string) (engine.Work, error) {
		if mistake != nil {
			return nil, mistake
		}
		settings.Facts = func() map[string]string { return map[string]string{"program": executableHash()} }
		run := func(d *cli.Driver) error { return program.Run((*Driver)(d)) }
		err := flag.CommandLine.Parse(append([]string{"--"}, arguments...)) // for flag.Args
		return cli.Program{Arguments: arguments, Input: reading}.Work(run), err
	})
	command.SetArgs(withTwoDashes(os.Args[1:]))
	cli.Main(command)
}

// addOwnFlags adds the flags that the program has declared.
func addOwnFlags(flags *pflag.FlagSet) (mistake error) {
	flag.VisitAll(func(own *flag.Flag) {
		if cli.IsReserved(own.Name) {
			mistake = fmt.Errorf("the program declares the flag %q, which every job has already; rename it", own.Name)
		} else {
			flags.AddGoFlag(own)
		}
	})
	pflag.VisitAll(func(own *pflag.Flag) {
		if !cli.IsReserved(own.Name) && flags.Lookup(own.Name) == nil {
			flags.AddFlag(own)
		}
	})
	if flag.Parsed() {
		return errors.New("the program calls flag.Parse, which would refuse the flags of every job; " +
			"leave that to Main, and read your flags in the job's functions or in Steps")
	}
	return mistake
}

// withTwoDashes lets the program's own flags be written -name, as package flag does.
func withTwoDashes(arguments []string) []string {
	arguments = slices.Clone(arguments)
	for i := 0; i < len(arguments) && arguments[i] != "--"; i++ {
		name, _, _ := strings.Cut(arguments[i], "=")
		if len(name) > 2 && name[0] == '-' && flag.Lookup(name[1:]) != nil {
			arguments[i] = "-" + arguments[i]
		}
	}
	return arguments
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
