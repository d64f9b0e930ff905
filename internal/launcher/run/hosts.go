// Package run starts a worker's ranks with the MPI or batch job at hand,
// watches them, and starts them again after a failure that a restart can cure.
package run

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// Host is a machine that a job may use.
type Host struct {
	Name  string // may start with USER@; empty for this machine without a hostfile
	Ranks int
	Cores int // what the batch job was given here; 0: all of the host's
}

func (h Host) String() string {
	if h.Name == "" {
		return "this machine"
	}
	return h.Name
}

// Hosts says where ranks run. Rank 0 is on the first.
type Hosts []Host

// add appends a host, or adds to it if it is already there.
func (hosts Hosts) add(host Host) Hosts {
	i := slices.IndexFunc(hosts, func(h Host) bool { return h.Name == host.Name })
	if i < 0 {
		return append(hosts, host)
	}
	hosts[i].Ranks += host.Ranks
	hosts[i].Cores += host.Cores
	return hosts
}

// Ranks returns the number of ranks on all hosts.
func (hosts Hosts) Ranks() (total int) {
	for _, host := range hosts {
		total += host.Ranks
	}
	return total
}

func (hosts Hosts) areThisMachine() bool {
	own, _ := os.Hostname()
	short, _, _ := strings.Cut(own, ".")
	return len(hosts) == 1 && slices.Contains([]string{"", "localhost", own, short}, hosts[0].Name)
}

// Each returns the hosts with the same number of ranks on each.
func (hosts Hosts) Each(ranks int) Hosts {
	hosts = slices.Clone(hosts)
	for i := range hosts {
		hosts[i].Ranks = ranks
	}
	return hosts
}

// Spread deals out ranks to the hosts in turn, so that a job gets as many
// machines as it can. A host whose slots are full waits until all are.
func (hosts Hosts) Spread(ranks int) Hosts {
	placed := hosts.Each(0)
	for round := 1; ranks > 0; {
		before := ranks
		for i := range placed {
			if ranks > 0 && placed[i].Ranks < round*hosts[i].Ranks {
				placed[i].Ranks++
				ranks--
			}
		}
		if ranks == before {
			round++
		}
	}
	return slices.DeleteFunc(placed, func(h Host) bool { return h.Ranks == 0 })
}

// threads shares out a batch job's cores. It returns 0, which leaves the choice
// to the ranks, if the cores are not known or the hosts differ.
func (hosts Hosts) threads() int {
	share := func(h Host) int { return min(h.Cores, max(1, h.Cores/h.Ranks)) }
	if slices.ContainsFunc(hosts, func(h Host) bool { return share(h) != share(hosts[0]) }) {
		return 0
	}
	return share(hosts[0])
}

func (hosts Hosts) mostRanks() (most int) {
	for _, host := range hosts {
		most = max(most, host.Ranks)
	}
	return most
}

// fillInOrder reports whether one number of ranks for each host gives this
// placement: only the last host may have fewer.
func (hosts Hosts) fillInOrder() bool {
	most := hosts.mostRanks()
	return !slices.ContainsFunc(hosts[:len(hosts)-1], func(h Host) bool { return h.Ranks != most })
}

func (hosts Hosts) names() (names []string) {
	for _, host := range hosts {
		names = append(names, host.Name)
	}
	return names
}

// list writes the hosts as Open MPI and MPICH take them: a:2,b:2.
func (hosts Hosts) list() string {
	entries := make([]string, len(hosts))
	for i, host := range hosts {
		entries[i] = fmt.Sprintf("%s:%d", host.Name, host.Ranks)
	}
	return strings.Join(entries, ",")
}

func (hosts Hosts) String() string {
	return Counted(hosts.Ranks(), "rank") + " on " + Counted(len(hosts), "host")
}

// Counted writes "1 rank" or "2 ranks".
func Counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}
