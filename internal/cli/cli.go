// Package cli makes a command of a job: it gives it the flags that all jobs have,
// starts MPI and the engine, and turns the outcome into one message and an exit
// status. The worker and users' own programs share it.
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/usage"
	"github.com/rankfold/rankfold/internal/base/version"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/output"
)

// Prepare checks a command's arguments and returns its work. It runs on every
// rank before MPI starts, and may change the settings.
type Prepare func(settings *Settings, arguments []string) (engine.Work, error)

// Job adds the common flags to command, and makes it run what prepare returns.
// The job runs on the CPU, and says so if --gpu asks otherwise.
func Job(command *cobra.Command, prepare Prepare) *cobra.Command {
	return newJob(command, prepare, false)
}

// GPUJob is Job for a job that heeds Settings.GPU.
func GPUJob(command *cobra.Command, prepare Prepare) *cobra.Command {
	return newJob(command, prepare, true)
}

const warningAtStart = "warning at the start"

// WarnAtStart has a job's command log a warning, once its flags have said how.
func WarnAtStart(command *cobra.Command, message string) {
	command.Annotations = map[string]string{warningAtStart: message}
}

func newJob(command *cobra.Command, prepare Prepare, hasGPUPath bool) *cobra.Command {
	settings := new(Settings)
	settings.common = settings.flags()
	AddYielding(command.Flags(), settings.common)
	command.SetUsageFunc(usage.PrintInSections)
	command.RunE = func(command *cobra.Command, arguments []string) error {
		settings.Started, settings.OwnsProcess = time.Now(), true
		settings.Identity = func(format int) map[string]string { return settings.identity(command, arguments, format) }
		settings.Arguments = arguments
		if err := settings.check(arguments); err != nil {
			return err
		}
		if warning := command.Annotations[warningAtStart]; warning != "" && cluster.Launched().Rank == 0 {
			settings.Log.Warn().Msg(warning)
		}
		work, err := prepare(settings, arguments)
		if err == nil {
			_, err = output.FormatOf(settings.Output)
		}
		if fault.KindOf(err) == fault.Usage {
			return err
		}
		if !hasGPUPath && settings.GPU != "off" && cluster.Launched().Rank == 0 {
			settings.Log.Warn().Msgf("%s has no GPU path; running on the CPU", command.Name())
		}
		if err != nil { // it may be this host's alone, so the others must hear of it
			work = func(*engine.Job) error { return err }
		}
		return run(settings, work)
	}
	return command
}

// ran is the outcome of a job that started, and has been logged.
type ran struct{ error }

func (r ran) Unwrap() error { return r.error }

func run(settings *Settings, work engine.Work) error {
	comm, err := cluster.Join(settings.StallTimeout)
	if err != nil {
		// The ranks cannot agree on who speaks, so the others give rank 0 time to.
		if cluster.Launched().Rank != 0 {
			time.Sleep(5 * time.Second)
		}
		settings.Log.Error().Bool("retry", fault.KindOf(err) == fault.Retry).Msg(err.Error())
		return ran{err}
	}
	defer comm.Close()
	if err := engine.Run(untilSignal(settings.Checkpoint), comm, settings.Options, work); err != nil {
		return ran{err}
	}
	return nil
}

// untilSignal returns a context that ends when the user or a scheduler asks the
// job to stop.
func untilSignal(checkpoint string) context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGXCPU)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		name := unix.SignalName((<-signals).(syscall.Signal))
		advice := "with --checkpoint DIR a stopped job can resume"
		if checkpoint != "" {
			advice = "run the same command again to resume from " + checkpoint
		}
		cancel(cluster.Stop{Signal: name, Advice: advice})
	}()
	return ctx
}

// Main runs a program whose commands come from Job, and exits.
func Main(root *cobra.Command) {
	if root.Flags().Lookup("version") == nil {
		root.Version = version.String() + ", " + cluster.Library()
	}
	if root.Flags().ShorthandLookup("h") != nil && root.Flags().Lookup("help") == nil { // cobra would panic
		root.Flags().Bool("help", false, "help for "+root.Name())
	}
	root.SetVersionTemplate("rankfold {{.Version}}\n")
	root.SilenceErrors, root.SilenceUsage = true, true
	usage.AcceptExponents(root)
	speaks := cluster.Launched().Rank == 0
	if !speaks {
		root.SetOut(io.Discard)
	}
	command, err := root.ExecuteC()
	if err == nil || errors.As(err, new(ran)) {
		os.Exit(fault.ExitStatus(err))
	}
	// Every rank has met the same wrong usage. If the others failed too, the
	// launcher might end rank 0 before it has said why.
	if !speaks {
		os.Exit(0)
	}
	log := newLog(wantsJSON(os.Args))
	// Cobra spreads its suggestions over several lines.
	message := strings.NewReplacer("\n\n", ". ", "\n\t", " ").Replace(strings.TrimSpace(usage.FlagError(err).Error()))
	log.Error().Msgf("%s (see %s --help)", message, command.CommandPath())
	os.Exit(2)
}
