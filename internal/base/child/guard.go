package child

import (
	"io"
	"os/exec"
	"syscall"
)

// Guard is a shell that waits for a pipe from this process to close, and then
// runs a script. So the script runs, once, even if this process dies of SIGKILL.
// Linux's parent-death signal would come again for each thread that dies.
type Guard struct {
	shell    *exec.Cmd
	lifeline io.Closer
}

// StartGuard starts a guard, as the leader of a new process group.
func StartGuard(script string, arguments ...string) (Guard, error) {
	script = "trap '' HUP INT TERM; read -r _; " + script
	waiting := exec.Command("/bin/sh", append([]string{"-c", script, "rankfold-guard"}, arguments...)...)
	waiting.Env = []string{}
	waiting.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := waiting.StdinPipe()
	if err != nil {
		return Guard{}, err
	}
	return Guard{waiting, lifeline}, waiting.Start()
}

// Pid returns the id of the guard and of its process group.
func (g Guard) Pid() int { return g.shell.Process.Pid }

// Finish has the script run now, and waits for it.
func (g Guard) Finish() {
	_ = g.lifeline.Close()
	_ = g.shell.Wait() // nothing more can be done about a failure
}
