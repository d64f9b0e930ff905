// Package tables makes a command of a job that reads tables through package mapreduce.
package tables

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/mapreduce"
)

// OneColumn returns a flag that names a column. It refuses to be repeated, as --key
// may be, since keeping only the last would give a wrong result in silence.
func OneColumn(name *string) pflag.Value { return oneColumn{name} }

type oneColumn struct{ name *string }

func (c oneColumn) Type() string   { return "column" }
func (c oneColumn) String() string { return *c.name }

func (c oneColumn) Set(name string) error {
	if *c.name != "" {
		return fmt.Errorf("it takes one column, and already has %q", *c.name)
	}
	*c.name = name
	return nil
}

// Size returns the bytes of the table at a path that the job has opened. Unlike
// TableInput.Size it leaves saved work alone when they change, so it may decide
// only which stages there are and how they share their work.
func Size(d *mapreduce.Driver, path string) int64 {
	listings := (*cli.Driver)(d).Program().Listings
	at := slices.IndexFunc(listings, func(l cli.Listing) bool { return slices.Equal(l.Paths, []string{path}) })
	return listings[at].Plan.Bytes()
}

// Command adds the flags for reading tables to a command, after its own, and then
// those of every job. Prepare checks the flags, before MPI starts.
func Command(command *cobra.Command, prepare func(inputs []string) (mapreduce.Program, error)) *cobra.Command {
	var reading input.Options
	reading.Table.AddFlags(command.Flags())
	reading.AddEncodingFlag(command.Flags())
	reading.Format.AddFlag(command.Flags())
	reading.Selection.AddFlags(command.Flags())
	command.Long += `

Tables are CSV, TSV, JSON Lines, Parquet or Arrow. Columns go by name, in any
letter case, or by number from 1.`
	return cli.Job(command, func(_ *cli.Settings, inputs []string) (engine.Work, error) {
		program, err := prepare(inputs)
		if err == nil && len(inputs) == 0 {
			err = fault.Usagef("name the table to read, or - for standard input")
		}
		run := func(d *cli.Driver) error { return program.Run((*mapreduce.Driver)(d)) }
		return cli.Program{Arguments: inputs, Input: reading, IsBuiltIn: true}.Work(run), err
	})
}
