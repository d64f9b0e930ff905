// Package driver starts mapreduce programs for the project's own commands and
// tests. It holds what they need of package mapreduce and its users must not see.
package driver

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
)

// New returns a *mapreduce.Driver. That package imports this one, so it sets New.
var New func(*State) any

// Program is a mapreduce.Program; D is *mapreduce.Driver.
type Program[D any] interface{ Run(D) error }

// Options are what a program is started with.
type Options struct {
	Arguments []string
	Input     input.Options

	// These are for package mapreducetest, and hold records in memory.
	Fold      Fold
	CheckKeys bool
}

// State is one rank's part in a running program.
type State struct {
	Options
	Job     *engine.Job
	Written bool // a job has made the program's result
}

// Fold is the order in which a combiner meets the values of a key.
type Fold uint8

// The first is that of a real run.
const (
	FoldAsTheyCome Fold = iota
	FoldForwards
	FoldBackwards
	FoldInPairs
)

// Work returns what each rank does to run a program.
func Work[D any](program Program[D], options Options) engine.Work {
	return func(job *engine.Job) error {
		state := &State{Options: options, Job: job}
		if err := program.Run(New(state).(D)); err != nil || state.Written {
			return err
		}
		return errors.New("the program made no result; end its Steps with a job's Run")
	}
}

// Command makes command run a program on its arguments, and adds the flags for
// reading and those of every job. Check, unless nil, is called once the flags are
// parsed and before MPI starts.
func Command[D any](command *cobra.Command, program Program[D], check func(*cli.Settings) error) *cobra.Command {
	var reading input.Options
	reading.Table.AddFlags(command.Flags()) // first, since the reading flags have only some of these
	reading.AddFlags(command.Flags())
	return cli.Job(command, func(settings *cli.Settings, arguments []string) (work engine.Work, err error) {
		if check != nil {
			err = check(settings)
		}
		return Work(program, Options{Arguments: arguments, Input: reading}), err
	})
}
