package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/driver"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/mapreduce"
)

// oneColumn is a flag that names a column. It refuses to be repeated, as --key
// may be, since keeping only the last would give a wrong result in silence.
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

// tableJob adds the flags for reading tables to a command, after its own.
func tableJob(command *cobra.Command, prepare func(inputs []string) (mapreduce.Program, error)) *cobra.Command {
	var reading source.Options
	reading.Table.AddFlags(command.Flags())
	reading.AddEncodingFlag(command.Flags())
	command.Long += `

Tables are CSV, TSV, JSON Lines or Parquet. Columns go by name, in any letter
case, or by number from 1.`
	return cli.Job(command, func(_ *cli.Settings, inputs []string) (engine.Work, error) {
		program, err := prepare(inputs)
		if err == nil && len(inputs) == 0 {
			err = fault.Usagef("name the table to read, or - for standard input")
		}
		return driver.Work(program, driver.Options{Arguments: inputs, Input: reading}), err
	})
}
