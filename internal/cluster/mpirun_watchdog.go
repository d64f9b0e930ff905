//go:build cgo

package cluster

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
)

//go:embed mpirun_watchdog.sh
var watchdogScript string

// startMPIRunWatchdog sees to it that the mpirun above this rank, if it is on this
// host, ends soon after the rank. When a link is cut, mpirun waits a quarter of
// an hour for the lost host to confirm that its ranks are dead. The watchdog is
// a process of its own, since it must outlive the rank.
func startMPIRunWatchdog() {
	id, found := findMPIRun()
	if !found {
		return
	}
	watchdog := exec.Command("/bin/sh", "-c", watchdogScript, "rankfold-watchdog", strconv.Itoa(id))
	watchdog.Dir = fmt.Sprint("/proc/", id)
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // mpirun kills this rank's group
	_ = watchdog.Start()                                      // without it the user has to end mpirun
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
