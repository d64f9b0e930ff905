// Package scale runs one job at several sizes and reports how its time changes.
package scale

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/launcher/run"
)

const ranksPlaceholder = "{ranks}"

// options describe an experiment. Every combination of the lists is run.
type options struct {
	Ranks, Hosts, Threads []int
	Weak                  bool
	Repeat                int
	Cache                 string // warm or cold
	Folder                string
	Overwrite             bool
	Args                  run.Arguments
}

// check refuses what is wrong on any cluster.
func (o options) check() error {
	outside := func(n int) bool { return n < 1 || n > run.MostRanks }
	switch {
	case o.Folder == "":
		return fault.Usagef("name a folder for the results with -o DIR")
	case len(o.Args) == 0:
		return fault.Usagef("say what to measure after --, " +
			"as in: launcher scale --ranks 1,2,4 -o results -- count corpus/")
	case len(o.Ranks)+len(o.Hosts) == 0 && len(o.Threads) < 2:
		return fault.Usagef("say what to vary, as in --ranks 1,2,4")
	case slices.ContainsFunc(slices.Concat(o.Ranks, o.Hosts, o.Threads, []int{o.Repeat}), outside):
		return fault.Usagef("--ranks, --hosts, --threads and --repeat take numbers from 1 to %d", run.MostRanks)
	case o.Cache != warm && o.Cache != cold:
		return fault.Usagef("--cache is %s or %s, not %q", warm, cold, o.Cache)
	case o.Args.ReadsStdin():
		return fault.Usagef("every run must read the input again, so it cannot be standard input; save it to a file")
	case o.Args.Has("--threads"):
		return fault.Usagef("put --threads before --, so that the results can record it")
	case o.Args.Has("--local-inputs"):
		return fault.Usagef("with --local-inputs the input changes with the hosts, so the runs cannot be compared")
	case !o.Weak && o.hasPlaceholder():
		return fault.Usagef("%s changes the input with the ranks, which is weak scaling; add --weak", ranksPlaceholder)
	}
	if copies := o.Args.Value("--copies"); o.Weak && !o.hasPlaceholder() && copies != "" {
		if _, err := strconv.Atoi(copies); err != nil {
			return fault.Usagef("--copies takes a number, not %q", copies)
		}
	}
	return nil
}

func (o options) hasPlaceholder() bool {
	return slices.ContainsFunc(o.Args, func(word string) bool { return strings.Contains(word, ranksPlaceholder) })
}

// setting is one size of the job, with the runs that it has had.
type setting struct {
	job            run.Job
	oversubscribed bool
	runs           []trial
}

func (s *setting) ranks() int { return s.job.Hosts.Ranks() }

// cores is how many the setting would keep busy.
func (s *setting) cores() int { return s.ranks() * s.job.Threads }

func (s *setting) String() string {
	return s.job.Hosts.String() + ", " + run.Counted(s.job.Threads, "thread") + " each"
}

// plan returns the settings, smallest first.
func (o options) plan(available run.Hosts) (settings []*setting, err error) {
	for _, hostCount := range distinct(o.Hosts, len(available)) {
		if hostCount > len(available) {
			return nil, fault.Usagef("--hosts asks for %d hosts, but there are only %d; list more with --hostfile",
				hostCount, len(available))
		}
		hosts := available[:hostCount]
		for _, ranks := range distinct(o.Ranks, hosts.Ranks()) {
			if ranks < hostCount && len(o.Hosts) > 0 {
				continue
			}
			for _, threads := range distinct(o.Threads, 1) {
				job := run.Job{Hosts: hosts.Spread(ranks), Threads: threads, Args: o.argumentsFor(ranks)}
				settings = append(settings, &setting{job: job})
			}
		}
	}
	if len(settings) == 0 {
		return nil, fault.Usagef("every host needs a rank, but all of --ranks are below --hosts")
	}
	slices.SortStableFunc(settings, func(a, b *setting) int { return cmp.Compare(a.cores(), b.cores()) })
	return settings, nil
}

func distinct(numbers []int, otherwise int) []int {
	if len(numbers) == 0 {
		return []int{otherwise}
	}
	return slices.Compact(slices.Sorted(slices.Values(numbers)))
}

func (o options) argumentsFor(ranks int) run.Arguments {
	if o.Weak && !o.hasPlaceholder() {
		copies, _ := strconv.Atoi(o.Args.Value("--copies"))
		return o.Args.Set(strconv.Itoa(max(copies, 1)*ranks), "--copies")
	}
	return WithRanks(o.Args, ranks)
}

// WithRanks puts a number where args hold {ranks}.
func WithRanks(args run.Arguments, ranks int) run.Arguments {
	args = slices.Clone(args)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], ranksPlaceholder, strconv.Itoa(ranks))
	}
	return args
}

// needsMoreCores reports whether a job has more threads than cores on any
// machine. Several hosts may be one machine.
func needsMoreCores(job run.Job, facts map[string]run.Answer) bool {
	threads := map[string]int64{}
	for _, host := range job.Hosts {
		known := facts[host.Name]
		threads[known.Text("machine")] += int64(host.Ranks * job.Threads)
		overBatchShare := host.Cores > 0 && host.Ranks*job.Threads > host.Cores
		if overBatchShare || threads[known.Text("machine")] > known.Number("cores") {
			return true
		}
	}
	return false
}
