//go:build cgo

package cluster

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
)

// endScript runs in mpirun's folder under /proc, which stays empty once that
// process has gone, so a later process with the same id is never hit. mpirun's
// children are the ssh clients that wait with it.
const endScript = `sleep 3
if [ -e ./stat ]; then kill -KILL "$0" $(grep -ls "^PPid:.$0\$" /proc/[0-9]*/status | cut -d/ -f3); fi`

// endStuckMPIRun sees to it that the mpirun above this rank, if it is on this
// host, ends soon after the rank. When a link is cut, mpirun waits a quarter of
// an hour for the lost host to confirm that its ranks are dead.
func endStuckMPIRun() {
	id, found := findMPIRun()
	if !found {
		return
	}
	ender := exec.Command("/bin/sh", "-c", endScript, strconv.Itoa(id))
	ender.Dir = fmt.Sprint("/proc/", id)
	ender.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // mpirun kills this rank's group
	_ = ender.Start()                                      // without it the user has to end mpirun
}

// findMPIRun looks past a proxy and a wrapper script.
func findMPIRun() (id int, found bool) {
	status := regexp.MustCompile(`^\d+ \((.*)\) \S (\d+)`)
	id = os.Getppid()
	for range 3 {
		content, _ := os.ReadFile(fmt.Sprint("/proc/", id, "/stat"))
		fields := status.FindStringSubmatch(string(content))
		if fields == nil {
			break
		}
		switch name, _, _ := strings.Cut(fields[1], "."); name {
		case "mpirun", "mpiexec", "orterun", "prterun":
			return id, true
		}
		id, _ = strconv.Atoi(fields[2])
	}
	return 0, false
}
