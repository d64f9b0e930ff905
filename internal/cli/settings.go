package cli

import (
	"os"
	"slices"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/pflag"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/usage"
	"github.com/rankfold/rankfold/internal/engine"
)

// leastMemory is the smallest --memory that leaves room for a thread's buffers.
const leastMemory = 1 << 20

// Settings are the flags that every job has.
type Settings struct {
	engine.Options
	// Facts are what decides the answer besides the flags, arguments and inputs.
	Facts func() map[string]string
	// GPU is --gpu: auto, sum, full or off.
	GPU string

	explain, quiet      bool
	logLevel, logFormat string
	common              *pflag.FlagSet
}

func (s *Settings) flags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	s.addInputFlags(flags)
	s.addOutputFlags(flags)
	s.addResourceFlags(flags)
	s.addRecoveryFlags(flags)
	s.addLogFlags(flags)
	return flags
}

func (s *Settings) addInputFlags(flags *pflag.FlagSet) {
	defer usage.Inputs.Begin(flags)()
	flags.IntVar(&s.Copies, "copies", 1, "read every input `N` times, for experiments")
	flags.BoolVar(&s.LocalInputs, "local-inputs", false, "take the inputs on each host as that host's own shard")
	flags.BoolVar(&s.SkipBadFiles, "skip-bad-files", false,
		"go on past files that cannot be opened or are cut short, and name them")
	flags.Var(&s.SplitSize, "split-size", "cut the input into splits of this size")
	flags.Lookup("split-size").Hidden = true
}

func (s *Settings) addOutputFlags(flags *pflag.FlagSet) {
	defer usage.Outputs.Begin(flags)()
	flags.StringVarP(&s.Output.Path, "output", "o", "",
		"write to the file `PATH`, or to parts in the folder PATH/ (default: standard output)")
	flags.StringVar(&s.Output.Format, "format", "", "write `FORMAT`: tsv, csv, jsonl, parquet, "+
		"or a matrix format where the job has one (default: by the extension of -o, or tsv)")
	flags.BoolVar(&s.Output.Overwrite, "overwrite", false, "replace the parts in an output folder")
	flags.BoolVar(&s.Output.RawCells, "raw-cells", false, "in CSV, do not guard text that a spreadsheet would run")
}

func (s *Settings) addResourceFlags(flags *pflag.FlagSet) {
	defer usage.Resources.Begin(flags)()
	flags.Var(&s.Memory, "memory",
		"the most that one rank holds, such as 256M or 4G (default: its share of half the host's)")
	flags.IntVar(&s.Threads, "threads", 0, "use `N` threads in each rank (default: its share of the cores)")
	flags.StringVar(&s.Tmp, "tmp", "", "spill to `DIR` (default: $TMPDIR)")
	flags.StringVar(&s.GPU, "gpu", "off", "use a GPU in this `MODE`: auto, sum, full or off")
	flags.Lookup("gpu").NoOptDefVal = "auto"
}

func (s *Settings) addRecoveryFlags(flags *pflag.FlagSet) {
	defer usage.Recovery.Begin(flags)()
	flags.StringVar(&s.Checkpoint, "checkpoint", "", "save finished work in `DIR`, and resume from it")
	flags.DurationVar(&s.CheckpointEvery, "checkpoint-every", 30*time.Second, "save work at least once in this `TIME`")
	flags.DurationVar(&s.StallTimeout, "stall-timeout", time.Minute,
		"end the job when a rank is silent for this `TIME`; 0 never does")
}

func (s *Settings) addLogFlags(flags *pflag.FlagSet) {
	defer usage.Logs.Begin(flags)()
	flags.StringVar(&s.Report, "report", "", "write the run's figures to `FILE`, as JSON")
	flags.StringVar(&s.Profile, "profile", "", "write each rank's processor and heap profiles and a trace to `DIR`")
	flags.BoolVar(&s.explain, "explain", false, "show each rank's keys, before and after the fixup")
	flags.BoolVar(&s.Progress, "progress", false, "log how far the job is")
	flags.BoolVarP(&s.quiet, "quiet", "q", false, "log only errors")
	flags.StringVar(&s.logLevel, "log-level", "info", "log from `LEVEL` up: debug, info, warn or error")
	flags.StringVar(&s.logFormat, "log-format", "console", "log in this `FORMAT`: console or json")
}

func (s *Settings) check(arguments []string) error {
	level, err := zerolog.ParseLevel(s.logLevel)
	switch {
	case err != nil || level < zerolog.DebugLevel || level > zerolog.ErrorLevel:
		return fault.Usagef("--log-level is %q; choose debug, info, warn or error", s.logLevel)
	case s.logFormat != "console" && s.logFormat != "json":
		return fault.Usagef("--log-format is %q; choose console or json", s.logFormat)
	case !slices.Contains(gpuModes, s.GPU):
		return fault.Usagef("--gpu is %q; choose auto, sum, full or off", s.GPU)
	case s.GPU == "auto" && slices.ContainsFunc(arguments, isStrayGPUMode):
		return fault.Usagef("--gpu takes its mode after an equals sign, as in --gpu=full")
	case s.Threads < 1 && s.common.Changed("threads"):
		return fault.Usagef("--threads must be at least 1")
	case s.Copies < 1:
		return fault.Usagef("--copies must be at least 1")
	case s.Memory != 0 && s.Memory < leastMemory:
		return fault.Usagef("--memory is %d bytes, and must be at least 1M; write a size with its unit, such as 256M or 4G",
			s.Memory)
	case s.CheckpointEvery < 0 || s.StallTimeout < 0:
		return fault.Usagef("--checkpoint-every and --stall-timeout cannot be negative")
	}
	if s.quiet {
		level = zerolog.ErrorLevel
	}
	s.Log = newLog(s.logFormat == "json").Level(level)
	if s.explain {
		s.Explain = os.Stderr
	}
	return nil
}

var gpuModes = []string{"auto", "sum", "full", "off"}

func isStrayGPUMode(argument string) bool {
	if !slices.Contains(gpuModes, argument) {
		return false
	}
	_, err := os.Lstat(argument)
	return err != nil
}
