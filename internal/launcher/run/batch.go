package run

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
)

// batchHosts returns the hosts of the batch job that this process is in, if any.
func batchHosts() (Hosts, error) {
	switch {
	case inSlurm():
		return slurmHosts()
	case inPBS():
		return pbsHosts()
	case inLSF():
		return lsfHosts()
	}
	return nil, nil
}

func inSlurm() bool { return os.Getenv("SLURM_JOB_NODELIST") != "" }
func inPBS() bool   { return os.Getenv("PBS_NODEFILE") != "" }
func inLSF() bool   { return os.Getenv("LSB_MCPU_HOSTS") != "" }

// slurmHosts gives each host the tasks that the job asked for. A job that asked
// only for nodes gets one rank on each, whose threads use the node's cores.
func slurmHosts() (hosts Hosts, err error) {
	output, err := exec.Command("scontrol", "show", "hostnames", os.Getenv("SLURM_JOB_NODELIST")).Output()
	if err != nil {
		return nil, fmt.Errorf("cannot list this Slurm job's hosts with scontrol: %w; name them with --hostfile", err)
	}
	names := strings.Fields(string(output))
	if len(names) == 0 {
		return nil, fmt.Errorf("SLURM_JOB_NODELIST=%s holds no host; name them with --hostfile",
			os.Getenv("SLURM_JOB_NODELIST"))
	}
	cores := slurmCounts(os.Getenv("SLURM_JOB_CPUS_PER_NODE"), len(names))
	tasks := make([]int, len(names))
	if os.Getenv("SLURM_NTASKS")+os.Getenv("SLURM_NTASKS_PER_NODE") != "" {
		tasks = slurmCounts(os.Getenv("SLURM_TASKS_PER_NODE"), len(names))
	}
	for i, name := range names {
		hosts = append(hosts, Host{Name: name, Ranks: max(1, tasks[i]), Cores: cores[i]})
	}
	return hosts, nil
}

// slurmCounts expands "72(x2),36" to one number for each host, 0 where unknown.
func slurmCounts(text string, hosts int) []int {
	counts := make([]int, hosts)
	next := 0
	for entry := range strings.SplitSeq(text, ",") {
		count, repeats := 0, 1
		_, _ = fmt.Sscanf(entry, "%d(x%d)", &count, &repeats)
		for ; repeats > 0 && next < hosts; repeats, next = repeats-1, next+1 {
			counts[next] = count
		}
	}
	return counts
}

// pbsHosts reads the node file, which has a line for each rank. NCPUS is the
// threads of one rank; Torque, which has a line for each core, does not set it.
func pbsHosts() (Hosts, error) {
	hosts, err := readHostfile(os.Getenv("PBS_NODEFILE"))
	threads, _ := strconv.Atoi(os.Getenv("NCPUS"))
	for i := range hosts {
		hosts[i].Cores = min(hosts[i].Ranks*cmp.Or(threads, 1), runtime.NumCPU())
	}
	return hosts, err
}

// lsfHosts reads "a 16 b 16". A slot of LSF's is a core.
func lsfHosts() (hosts Hosts, err error) {
	words := strings.Fields(os.Getenv("LSB_MCPU_HOSTS"))
	for ; len(words) >= 2; words = words[2:] {
		cores, err := parseSlots(words[1])
		if err != nil {
			return nil, fmt.Errorf("LSB_MCPU_HOSTS: %w; name the hosts with --hostfile", err)
		}
		hosts = hosts.add(Host{Name: words[0], Cores: cores})
	}
	return hosts.Each(1), nil
}
