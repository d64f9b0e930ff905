package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// cgroup is a control group below this process's own, of the first version.
type cgroup string

// newCgroup returns a group with one limit. It needs root, and the controller
// under /sys/fs/cgroup; without them it says so and returns false.
func newCgroup(controller, name, setting string, value int64) (cgroup, bool) {
	groups, _ := os.ReadFile("/proc/self/cgroup")
	_, own, found := strings.Cut(string(groups), ":"+controller+":")
	own, _, _ = strings.Cut(own, "\n")
	path := filepath.Join("/sys/fs/cgroup", controller, own, fmt.Sprint("rankfold-", os.Getpid(), "-", name))
	if !found || os.Mkdir(path, 0o755) != nil {
		progressf("skipping a row that needs root and the %s controller of cgroup v1", controller)
		return "", false
	}
	cgroup(path).set(setting, value)
	return cgroup(path), true
}

func (g cgroup) set(setting string, value int64) {
	check(os.WriteFile(filepath.Join(string(g), setting), fmt.Append(nil, value), 0))
}

// enter returns the words that run the command after them inside the group.
func (g cgroup) enter() []string {
	return []string{"sh", "-c", `echo $$ >"$0/cgroup.procs" && exec "$@"`, string(g)}
}

func (g cgroup) remove() { check(os.Remove(string(g))) }
