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

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/launcher/launch"
)

// Options say what the job will need.
type Options struct {
	Paths       []string
	LocalInputs bool // each host has its own files at those paths
	GPU         bool
	Patience    time.Duration
}

// finding is one problem, with all the hosts that have it.
type finding struct {
	hosts         []string
	problem, cure string
	warning       bool // a job can run in spite of it
}

type examination struct {
	Options
	cluster  *launch.Cluster
	findings []finding
}

func (e *examination) add(host launch.Host, found finding) {
	i := slices.IndexFunc(e.findings, func(f finding) bool { return f.problem == found.problem })
	if i < 0 {
		i, e.findings = len(e.findings), append(e.findings, found)
	}
	e.findings[i].hosts = append(e.findings[i].hosts, host.String())
}

func (e *examination) problems() (count int) {
	for _, found := range e.findings {
		if !found.warning {
			count++
		}
	}
	return count
}

// Run examines every host and prints what it finds. It fails if a job would.
func Run(ctx context.Context, cluster *launch.Cluster, options Options, out io.Writer) error {
	e := &examination{Options: options, cluster: cluster}
	fmt.Fprintln(out, "program:", cluster.Program.Path)
	if e.checkMPI(out) {
		// What this machine sees is the measure for the others.
		here, err := cluster.Here().Survey(ctx, launch.Hosts{{}}, options.Patience, options.Paths...)
		if err != nil {
			return err
		}
		hosts, err := cluster.Survey(ctx, cluster.Hosts, options.Patience, options.Paths...)
		if err != nil {
			return err
		}
		printHosts(out, hosts)
		for _, facts := range hosts {
			e.checkHost(facts, here[0])
		}
		e.checkTogether(ctx, out)
	}
	for _, found := range e.findings {
		kind := "problem"
		if found.warning {
			kind = "warning"
		}
		fmt.Fprintf(out, "\n%s on %s: %s\n  cure: %s\n", kind, strings.Join(found.hosts, ", "), found.problem, found.cure)
	}
	if count := e.problems(); count > 0 {
		return fmt.Errorf("found %s", launch.Counted(count, "problem"))
	}
	_, err := fmt.Fprintln(out, "\nNo problem found.")
	return err
}

func printHosts(out io.Writer, hosts []launch.Facts) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "\nhost\tcores\tmemory\tGPUs\tspill space\tversion")
	for _, facts := range hosts {
		if facts.Err != nil {
			fmt.Fprintf(table, "%v\t-\t-\t-\t-\t-\n", facts.Host)
			continue
		}
		fmt.Fprintf(table, "%v\t%d\t%v\t%d\t%v in %s\t%s\n", facts.Host, facts.Number("cores"), memory.Size(facts.Number("memory_kb")<<10),
			facts.Number("gpus"), memory.Size(facts.Number("tmp_free_kb")<<10), facts.Text("tmp"), facts.Text("version"))
	}
}
