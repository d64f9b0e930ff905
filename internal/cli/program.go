package cli

import (
	"errors"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
)

// Program is one rank's state in a running program of package mapreduce.
type Program struct {
	Job       *engine.Job
	Arguments []string
	Input     input.Options
	// IsBuiltIn says that no answer of the program depends on where the splits end.
	IsBuiltIn bool
	Audit     Audit // nil in a real run

	Listings []Listing
	Stages   engine.StageID // how many there have been
	Written  bool           // a job has made the program's result
}

// Listing is the files that a list of paths led to.
type Listing struct {
	Paths []string
	Plan  *input.Plan
}

// Audit is how package mapreducetest looks into a program's jobs.
type Audit interface {
	// Fold combines all the values of one key, which are in the order of the input.
	Fold(values [][]byte, combine func(total, value []byte) []byte) []byte
	// WatchKeys returns what is to be shown each key of a job that has GroupPrefix.
	WatchKeys(groupPrefix func(encoded []byte) int) func(encoded []byte)
}

// Driver is the underlying type of mapreduce.Driver. So the project's own
// packages can convert one to the other, and users can reach nothing in it.
type Driver struct{ program *Program }

// Program returns the state behind the driver.
func (d *Driver) Program() *Program { return d.program }

// Work returns what each rank does: it calls run on a copy of the program.
func (p Program) Work(run func(*Driver) error) engine.Work {
	return func(job *engine.Job) error {
		own := p
		own.Job = job
		if err := run(&Driver{&own}); err != nil || own.Written {
			return err
		}
		return errors.New("the program made no result; end its Steps with a job's Run")
	}
}
