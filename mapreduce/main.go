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
	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/driver"
)

// Main runs a program as this process's command, and exits. The command takes
// the flags that all jobs have, and any that were declared with package flag.
// Main parses those, so do not call [flag.Parse], and read them only in the
// program's functions.
func Main(program Program) {
	command := &cobra.Command{
		Use:               filepath.Base(os.Args[0]) + " [flags] INPUT…",
		Short:             "A rankfold job. Start it alone, or with mpirun or srun.",
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	var mistake error
	driver.Command(command, program, func(settings *cli.Settings) error {
		if mistake != nil {
			return mistake
		}
		settings.Facts = func() map[string]string { return map[string]string{"program": executableHash()} }
		return flag.CommandLine.Parse(append([]string{"--"}, command.Flags().Args()...)) // for flag.Args
	})
	mistake = addOwnFlags(command)
	command.SetArgs(withTwoDashes(os.Args[1:]))
	cli.Main(command)
}

// addOwnFlags puts the flags of package flag in front of the command's.
func addOwnFlags(command *cobra.Command) (mistake error) {
	common := command.Flags()
	command.ResetFlags()
	all := command.Flags()
	flag.VisitAll(func(own *flag.Flag) {
		if common.Lookup(own.Name) != nil || len(own.Name) == 1 && common.ShorthandLookup(own.Name) != nil {
			mistake = fmt.Errorf("the program declares the flag %q, which every job has already; rename it", own.Name)
		} else {
			all.AddGoFlag(own)
		}
	})
	all.AddFlagSet(common)
	all.SortFlags = false
	if flag.Parsed() {
		return errors.New("the program calls flag.Parse, which would refuse the flags of every job; leave that to Main, and read your flags in the job's functions or in Steps")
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
