// Package doctor finds what would ruin a run on a cluster, and says how to cure it.
package doctor

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/launcher/run"
)

// options say what the job will need.
type options struct {
	Paths       []string
	LocalInputs bool // each host has its own files at those paths
	GPU         bool
	Timeout     time.Duration
}

// finding is one problem, with all the hosts that have it.
type finding struct {
	hosts         []string
	problem, cure string
	warning       bool // a job can run in spite of it
}

type checker struct {
	options
	runner   *run.Runner
	findings []finding
}

// add notes a finding, unless it is empty, for one host or several.
func (c *checker) add(host fmt.Stringer, found finding) {
	if found.problem == "" {
		return
	}
	i := slices.IndexFunc(c.findings, func(f finding) bool { return f.problem == found.problem })
	if i < 0 {
		i, c.findings = len(c.findings), append(c.findings, found)
	}
	c.findings[i].hosts = append(c.findings[i].hosts, host.String())
}

func (c *checker) problems() (count int) {
	for _, found := range c.findings {
		if !found.warning {
			count++
		}
	}
	return count
}

// examine checks every host and prints what it finds. It fails if a job would.
func examine(ctx context.Context, runner *run.Runner, options options, out io.Writer) error {
	c := &checker{options: options, runner: runner}
	fmt.Fprintln(out, "program:", fault.Printable(runner.Program.Path))
	if c.checkMPI(out) {
		// What this machine sees is the measure for the others.
		here, err := runner.Here().Survey(ctx, run.Hosts{{}}, options.Timeout, options.Paths...)
		if err != nil {
			return err
		}
		hosts, err := runner.Survey(ctx, runner.Hosts, options.Timeout, options.Paths...)
		if err != nil {
			return err
		}
		printHosts(out, hosts)
		for _, facts := range hosts {
			c.checkHost(facts, here[0])
		}
		c.checkTogether(ctx, out)
	}
	for _, found := range c.findings {
		kind := "problem"
		if found.warning {
			kind = "warning"
		}
		fmt.Fprintf(out, "\n%s on %s: %s\n  cure: %s\n",
			kind, strings.Join(found.hosts, ", "), fault.Printable(found.problem), found.cure)
	}
	if count := c.problems(); count > 0 {
		return fmt.Errorf("found %s", run.Counted(count, "problem"))
	}
	_, err := fmt.Fprintln(out, "\nNo problem found.")
	return err
}

func printHosts(out io.Writer, hosts []run.Answer) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "\nhost\tcores\tmemory\tGPUs\tspill space\tversion")
	for _, facts := range hosts {
		if facts.Err != nil {
			fmt.Fprintf(table, "%v\t-\t-\t-\t-\t-\n", facts.Host)
			continue
		}
		fmt.Fprintf(table, "%v\t%d\t%v\t%d\t%v in %s\t%s\n", facts.Host, facts.Number("cores"), facts.Size("memory_kb"),
			facts.Number("gpus"), facts.Size("tmp_free_kb"), fault.Printable(facts.Text("tmp")),
			fault.Printable(facts.Text("version")))
	}
}
