package stream

import (
	"crypto/rand"
	"syscall"

	"github.com/rankfold/rankfold/internal/base/child"
)

const shell = "/bin/sh"

// processGroup holds a command and all that it starts. A guard leads it.
type processGroup struct{ child.Guard }

func newProcessGroup() (processGroup, error) {
	leader, err := child.StartGuard("kill -s KILL 0")
	return processGroup{leader}, err
}

// id cannot pass to another group before Finish, which reaps the leader.
func (g processGroup) id() int { return g.Pid() }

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
func startSweeper(shippedFolder string) (_ child.Guard, mark string, _ error) {
	mark = "RANKFOLD_STREAM_" + rand.Text() + "=1"
	sweeper, err := child.StartGuard(sweepScript, mark, shippedFolder)
	return sweeper, mark, err
}
