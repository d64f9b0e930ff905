// Package stream runs Hadoop Streaming jobs: mappers and reducers that are
// programs, which read and write lines.
//
// Each piece of an input file gets a mapper process, and each partition one
// reducer process, as in Hadoop. The partition and the sort order are encoded in
// front of a key, so the engine's byte order does the rest. The job stands on the
// engine and not on package mapreduce, since it moves whole blocks of raw lines
// and names its own part files.
package stream

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/output"
)

// mapStage is the id that checkpoints hold.
const mapStage engine.StageID = 1

// Prepare checks the arguments, puts what they say about input and output into
// options, and returns the job.
func (a *Arguments) Prepare(options *engine.Options) (engine.Work, error) {
	c, err := a.config()
	if err != nil {
		return nil, err
	}
	result := &options.Output
	switch {
	case c.output == "" && result.Path == "":
		return nil, fault.Usagef("-output is missing; name a new folder, or use -o - for standard output")
	case c.output != "" && result.Path != "":
		return nil, fault.Usagef("give either -output or -o, not both")
	case c.output == "-":
		result.Path = c.output
	case c.output != "":
		result.Path, result.NewFolder = strings.TrimSuffix(c.output, "/")+"/", true
		result.Format = cmp.Or(result.Format, output.TSV) // whatever the folder is called
	}
	result.WholeParts = c.reducer != nil || c.mapOnly()
	if c.compression != "" {
		format, err := output.FormatOf(*result)
		if err != nil {
			return nil, err
		}
		result.Format = format + c.compression
	}
	options.SplitSize = cmp.Or(options.SplitSize, memory.Size(c.splitSize))
	outputPath := result.Path
	reading := input.Options{Raw: true}
	if a.format != "" && a.format != "text" {
		reading = input.Options{Format: a.format}
	}
	reading.Selection = a.selection
	return func(engineJob *engine.Job) error {
		return (&job{config: *c, Job: engineJob}).run(reading, outputPath)
	}, nil
}

// job is one rank's part in a streaming job.
type job struct {
	config
	*engine.Job

	plan        *input.Plan
	folder      string   // that holds the shipped files, or ""
	id          string   // Hadoop's job id, without "job_"
	environment []string // of every command
}

func (j *job) run(reading input.Options, outputPath string) (err error) {
	for _, note := range j.notes {
		j.LogOnce().Warn().Msg(note)
	}
	if len(j.files) > 0 {
		if j.folder, err = os.MkdirTemp(absolute(j.Tmp()), "rankfold-stream-"); err != nil {
			return fault.File("ship the files to", j.Tmp(), err)
		}
	}
	sweeper, mark, err := startSweeper(j.folder)
	if err != nil {
		_ = os.Remove(j.folder)
		return fault.File("run", shell, err)
	}
	defer sweeper.Finish()
	if err := j.prepareCommands(); err != nil {
		return err
	}
	if j.plan, err = j.List(j.inputs, reading); err != nil {
		return err
	}
	if err := j.prepareEnvironment(outputPath, mark); err != nil {
		return err
	}
	schema := output.Schema{Columns: []output.Column{{Name: "key"}, {Name: "value"}}, Parts: j.layout.reducers,
		OmitEmpty: j.lazyOutput}
	if j.mapOnly() {
		schema.Parts = j.plan.PieceCount()
		return j.Map(mapStage, j.plan, engine.Order{Cut: engine.CutBySplit}, j.newMapper).WriteParts(schema, j.writeMapped)
	}
	order := engine.Order{
		Group:    func([]byte) int { return j.layout.partitionBytes() },
		Describe: j.layout.describe,
	}
	if j.reducer == nil { // only a process must see its whole partition
		order.Cut = engine.CutAnywhere
	}
	return j.Map(mapStage, j.plan, order, j.newMapper).WriteParts(schema, j.reduce)
}

// prepareCommands ships the files and finds the programs, before any input is read.
func (j *job) prepareCommands() (err error) {
	if j.files, err = loadShippedFiles(j.Context(), j.Comm(), j.files); err != nil {
		return err
	}
	for _, file := range j.files {
		if err := file.place(j.folder); err != nil {
			return err
		}
	}
	var errs [3]error
	j.mapper, errs[0] = j.mapper.find(j.folder)
	j.combiner, errs[1] = j.combiner.find(j.folder)
	j.reducer, errs[2] = j.reducer.find(j.folder)
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	return j.dependOnMapSide()
}

func (j *job) prepareEnvironment(outputPath, mark string) (err error) {
	id := fmt.Sprintf("%d_0001", time.Now().UnixMilli())
	if j.id, err = cluster.BroadcastValue(j.Context(), j.Comm(), id); err != nil {
		return err
	}
	// With the launcher's variables, a command that uses MPI would pose as this rank.
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "OMPI_") || strings.HasPrefix(variable, "PMIX_") ||
			strings.HasPrefix(variable, "PMI_")
	})
	if j.folder != "" {
		inherited = append(inherited, "PWD="+j.folder)
	}
	known := properties{
		"mapreduce.job.id":                            "job_" + j.id,
		"mapreduce.job.maps":                          strconv.Itoa(j.plan.PieceCount()),
		"mapreduce.job.reduces":                       strconv.Itoa(j.layout.reducers),
		"mapreduce.output.fileoutputformat.outputdir": absolute(outputPath),
	}
	j.environment = slices.Concat(inherited, []string{mark, "TMPDIR=" + absolute(j.Tmp())},
		properties{"mapreduce.job.name": "streamjob"}.environment(), j.properties.environment(), known.environment())
	return nil
}
