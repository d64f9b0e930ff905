package mapreduce

import (
	"context"
	"errors"
	"slices"

	"github.com/rankfold/rankfold/internal/driver"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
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
func (s Steps) Run(d *Driver) error { return s(d) }

// Driver is one rank's handle on a running program.
type Driver driver.Handle

// Args returns the command line's arguments, without the flags.
func (d *Driver) Args() []string { return slices.Clone(d.state().Arguments) }

// Context ends when the program fails on any rank, or is told to stop.
func (d *Driver) Context() context.Context { return d.job().Context() }

// Memory returns how many bytes this rank may hold in all: the flag --memory.
func (d *Driver) Memory() int64 { return int64(d.job().MemoryLimit()) }

// Warn logs a warning that every rank has come to, once.
func (d *Driver) Warn(message string) {
	if d.job().Comm().Rank() == 0 {
		d.job().Log().Warn().Msg(message)
	}
}

func (d *Driver) state() *driver.State { return (*driver.Handle)(d).State() }

func (d *Driver) job() *engine.Job { return d.state().Job }

// list finds the files at paths or, if there are none, at the arguments.
func (d *Driver) list(paths []string) (*input.Plan, error) {
	if len(paths) == 0 {
		paths = d.state().Arguments
	}
	return d.job().List(paths, d.state().Input)
}

func (d *Driver) claimOutput() error {
	if d.state().Written {
		return errors.New("a program has one result, so only one job may Run; pass on the others with Chain or Broadcast")
	}
	d.state().Written = true
	return nil
}
