package harness

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Hosts are host1 to host4, in network namespaces; see scripts/test-hosts.sh.
type Hosts struct {
	Hostfile string
	Local    string // a folder that is each host's own

	t           testing.TB
	script, dir string
}

// NewHosts makes four hosts that last until the end of the test. It needs root.
func NewHosts(t testing.TB) *Hosts {
	t.Helper()
	script, dir := bringUp(t, "test-hosts.sh")
	return &Hosts{Hostfile: filepath.Join(dir, "hostfile"), Local: filepath.Join(dir, "local"), t: t, script: script, dir: dir}
}

// On returns the command that runs a program on a host, from 1 to 4.
func (h *Hosts) On(host int, program string, args ...string) Command {
	return Command{Program: h.script, Args: slices.Concat([]string{"exec", h.dir, strconv.Itoa(host), program}, args)}
}

// Disk returns the folder that the host sees as Local.
func (h *Hosts) Disk(host int) string { return filepath.Join(h.dir, "host"+strconv.Itoa(host)) }

// Cut unplugs a host: its packets vanish.
func (h *Hosts) Cut(host int) { h.do("cut", host) }

// Mend plugs a host in again.
func (h *Hosts) Mend(host int) { h.do("mend", host) }

// Processes returns the ids of the processes on a host.
func (h *Hosts) Processes(host int) (ids []int) {
	for word := range strings.FieldsSeq(h.do("pids", host)) {
		id, _ := strconv.Atoi(word)
		ids = append(ids, id)
	}
	return ids
}

func (h *Hosts) do(action string, host int) string {
	h.t.Helper()
	return Command{Program: h.script, Args: []string{action, h.dir, strconv.Itoa(host)}}.Output(h.t)
}

// NewSlurm starts a one-node Slurm that lasts until the end of the test, and
// returns a maker of commands that can reach it. It needs root.
func NewSlurm(t testing.TB) func(program string, args ...string) Command {
	t.Helper()
	script, dir := bringUp(t, "test-slurm.sh")
	return func(program string, args ...string) Command {
		return Command{Program: script, Args: slices.Concat([]string{"exec", dir, program}, args)}
	}
}

func bringUp(t testing.TB, name string) (script, dir string) {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Fatal("making network namespaces needs root")
	}
	script, dir = filepath.Join(Root(t), "scripts", name), t.TempDir()
	t.Cleanup(func() { Command{Program: script, Args: []string{"down", dir}}.Output(t) })
	Command{Program: script, Args: []string{"up", dir}}.Output(t)
	return script, dir
}
