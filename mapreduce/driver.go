package mapreduce

import (
	"context"
	"errors"
	"slices"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/engine"
)

// Program is what [Main] runs: a [Job], a [MapOnly] or [Steps].
type Program interface {
	Run(*Driver) error
}

// Steps is a program that prepares its job: it may look at the arguments, or
// [Broadcast] a small result, before it runs the one job that writes the output.
// Every rank calls it, and must run the same jobs in the same order.
type Steps func(*Driver) error

// Run calls the function.
func (s Steps) Run(d *Driver) error { return guarded(func() error { return s(d) }) }

// Driver is one rank's handle on a running program. [Main] makes it.
type Driver cli.Driver

func (d *Driver) state() *cli.Program { return (*cli.Driver)(d).Program() }

// nextStage numbers a program's stages in the order in which it describes them,
// that which writes the result too. Checkpoints hold these ids, so nothing may be
// added to the sequence.
func (d *Driver) nextStage() engine.StageID {
	d.state().Stages++
	return d.state().Stages
}

// Args returns the command line's arguments, without the flags.
func (d *Driver) Args() []string { return slices.Clone(d.state().Arguments) }

// Context ends when the program fails on any rank, or is told to stop.
func (d *Driver) Context() context.Context { return d.state().Job.Context() }

// MemoryLimit returns how many bytes this rank may hold in all: the flag --memory.
func (d *Driver) MemoryLimit() int64 { return int64(d.state().Job.MemoryLimit()) }

// Warn logs a warning once for the whole program. Every rank must call it.
func (d *Driver) Warn(message string) { d.state().Job.LogOnce().Warn().Msg(message) }

// Usagef returns an error for a wrong command line, formatted as by [fmt.Errorf].
// A program that returns it exits with status 2; any other error gives status 1.
func Usagef(format string, args ...any) error { return fault.Usagef(format, args...) }

func (d *Driver) claimOutput() error {
	if d.state().Written {
		return errors.New("a program has one result, so only one job may Run; pass on the others with Chain or Broadcast")
	}
	d.state().Written = true
	return nil
}
