package stream

import (
	"io"
	"os/exec"
	"syscall"
)

const shell = "/bin/sh"

// processGroup holds a command and all that it starts. Its leader is a shell that
// waits for a pipe from this process to close, and then kills the group. So
// nothing is left running even if this process dies of SIGKILL.
type processGroup struct {
	leader   *exec.Cmd
	lifeline io.Closer
}

func newProcessGroup() (*processGroup, error) {
	leader := exec.Command(shell, "-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0")
	leader.Env = []string{}
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := leader.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &processGroup{leader, lifeline}, leader.Start()
}

// id cannot pass to another group before close, which reaps the leader.
func (g *processGroup) id() int { return g.leader.Process.Pid }

func (g *processGroup) kill() { _ = syscall.Kill(-g.id(), syscall.SIGKILL) }

func (g *processGroup) close() {
	_ = g.lifeline.Close()
	g.kill()
	_ = g.leader.Wait() // it was killed
}
