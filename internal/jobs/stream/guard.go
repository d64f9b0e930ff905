package stream

import (
	"crypto/rand"
	"io"
	"os/exec"
	"syscall"
)

const shell = "/bin/sh"

// guard is a shell that waits for a pipe from this process to close, and then
// runs a script. So the script runs even if this process dies of SIGKILL.
type guard struct {
	shell    *exec.Cmd
	lifeline io.Closer
}

func startGuard(script string, arguments ...string) (guard, error) {
	waiting := exec.Command(shell, append([]string{"-c", "trap '' HUP INT TERM; read -r _; " + script, "rankfold-guard"}, arguments...)...)
	waiting.Env = []string{}
	waiting.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := waiting.StdinPipe()
	if err != nil {
		return guard{}, err
	}
	return guard{waiting, lifeline}, waiting.Start()
}

// finish has the script run now, and waits for it.
func (g guard) finish() {
	_ = g.lifeline.Close()
	_ = g.shell.Wait() // nothing more can be done about a failure
}

// processGroup holds a command and all that it starts. A guard leads it.
type processGroup struct{ guard }

func newProcessGroup() (processGroup, error) {
	leader, err := startGuard("kill -s KILL 0")
	return processGroup{leader}, err
}

// id cannot pass to another group before finish, which reaps the leader.
func (g processGroup) id() int { return g.shell.Process.Pid }

func (g processGroup) kill() { _ = syscall.Kill(-g.id(), syscall.SIGKILL) }

// sweepScript kills the processes that have the variable $1, again if they have
// forked meanwhile, and removes the folder $2. Only Linux shows their variables.
const sweepScript = `
for round in 1 2 3 4 5 6 7 8; do
	marked=$(command -p grep -lsF "$1" /proc/[0-9]*/environ)
	[ -n "$marked" ] || break
	for path in $marked; do
		path=${path#/proc/}
		kill -s KILL "${path%/environ}"
	done
done
[ -z "$2" ] || command -p rm -rf -- "$2"`

// startSweeper returns a guard that tidies up after a rank's commands, and a
// variable for their environment. By it the guard finds the processes that have
// left their group, as timeout, setsid and daemons do. The name is the random
// part, so that a job within a job has both.
func startSweeper(shippedFolder string) (_ guard, mark string, _ error) {
	mark = "RANKFOLD_STREAM_" + rand.Text() + "=1"
	sweeper, err := startGuard(sweepScript, mark, shippedFolder)
	return sweeper, mark, err
}
