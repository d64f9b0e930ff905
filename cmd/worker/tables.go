package main

import (
	"github.com/spf13/cobra"

	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/driver"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/fault"
	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/table"
	"github.com/rankfold/rankfold/mapreduce"
)

// tableJob adds the flags for reading tables to a command, after its own.
func tableJob(command *cobra.Command, prepare func(inputs []string) (mapreduce.Program, error)) *cobra.Command {
	var options table.Options
	var reading source.Options
	options.AddFlags(command.Flags())
	reading.AddEncodingFlag(command.Flags())
	command.Long += `

Tables are CSV, TSV, JSON Lines or Parquet. Columns go by name, in any letter
case, or by number from 1.`
	return cli.Job(command, func(_ *cli.Settings, inputs []string) (engine.Work, error) {
		program, err := prepare(inputs)
		if err == nil && len(inputs) == 0 {
			err = fault.Usagef("name the table to read, or - for standard input")
		}
		return func(job *engine.Job) error {
			handle := driver.New(job, inputs, reading)
			handle.State().Table = options
			return program.Run((*mapreduce.Driver)(handle))
		}, err
	})
}
