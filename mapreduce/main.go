package mapreduce

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/driver"
)

// Main runs a program as this process's command, and exits. The command takes
// the flags that all jobs have, and any that were declared with package flag.
// Main parses those, so read them only in the program's functions.
func Main(program Program) {
	var clash error
	command := driver.Command(&cobra.Command{
		Use:               filepath.Base(os.Args[0]) + " [flags] INPUT…",
		Short:             "A rankfold job. Start it alone, or with mpirun or srun.",
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}, program, func(settings *cli.Settings) error {
		settings.Facts = func() map[string]string { return map[string]string{"program": executableHash()} }
		return clash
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
