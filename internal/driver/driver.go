// Package driver lets the project's own commands and tests make a
// mapreduce.Driver, which users cannot:
//
//	program.Run((*mapreduce.Driver)(driver.New(job, arguments, options)))
package driver

import (
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/table"
)

// Handle is the underlying type of mapreduce.Driver. Its field is unexported so
// that the public type shows none.
type Handle struct{ state State }

// State is what a program runs with.
type State struct {
	Job       *engine.Job
	Arguments []string
	Input     input.Options
	Table     table.Options // from the flags
	Fold      Fold
	// Written is true once a job has made the program's result.
	Written bool
}

// Fold is the order in which a combiner meets the values of a key.
type Fold uint8

// All but the first hold a key's values in memory, and are for tests.
const (
	FoldAsTheyCome Fold = iota
	FoldForwards
	FoldBackwards
	FoldInPairs
)

// New returns a handle on a job.
func New(job *engine.Job, arguments []string, options input.Options) *Handle {
	return &Handle{State{Job: job, Arguments: arguments, Input: options}}
}

// State returns what is behind the handle.
func (h *Handle) State() *State { return &h.state }
