package mapreduce

import (
	"fmt"
	"slices"

	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/input"
)

// list finds the files at paths. Jobs that name the same paths share one listing,
// so they all see the same files, and the same copy of standard input or a pipe.
// That copy is made only if the program may read its input again.
func (d *Driver) list(paths []string, use reading, isAsWritten bool) (*input.Plan, error) {
	for _, earlier := range d.state().Listings {
		same := slices.Equal(earlier.Paths, paths)
		for _, file := range earlier.Plan.Files() {
			if file.Stream && slices.Contains(paths, earlier.Paths[file.Argument]) && (!same || file.Spool == "") {
				return nil, fmt.Errorf("%s was used up by an earlier job of the program; "+
					"save it to a file, and name that", file.Name())
			}
		}
		if same {
			return earlier.Plan.WithAsWritten(isAsWritten), nil
		}
	}
	options := d.state().Input
	options.AsWritten = isAsWritten
	options.SplitsAreSeen = use.seesSplits && !d.state().IsBuiltIn
	if use.mayReread {
		options.SpoolFolder = d.state().Job.Tmp()
	}
	plan, err := d.state().Job.List(paths, options)
	if err == nil {
		d.state().Listings = append(d.state().Listings, cli.Listing{Paths: slices.Clone(paths), Plan: plan})
	}
	return plan, err
}
