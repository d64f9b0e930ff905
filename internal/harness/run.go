package harness

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rankfold/rankfold/internal/base/child"
)

// Alone is the number of ranks that runs a program without mpirun.
const Alone = 0

// timeLimit ends a program that hangs. It is far above what any test needs.
const timeLimit = 3 * time.Minute

// Command is a program to run.
type Command struct {
	Program string // default: the worker
	Ranks   int
	Args    []string
	Dir     string
	Env     []string // added to the test's own
	Stdin   io.Reader
}

// Result is what a program left.
type Result struct {
	Stdout, Stderr string
	Status         int // -1 after a fatal signal
}

// Run runs the worker, which may fail.
func Run(t testing.TB, ranks int, args ...string) Result {
	t.Helper()
	return Command{Ranks: ranks, Args: args}.Run(t)
}

// Output runs the worker, which must succeed, and returns its standard output.
func Output(t testing.TB, ranks int, args ...string) string {
	t.Helper()
	return Command{Ranks: ranks, Args: args}.Output(t)
}

// Run runs the command, which may fail.
func (c Command) Run(t testing.TB) Result {
	t.Helper()
	return c.Start(t).Wait()
}

// Output runs the command, which must succeed, and returns its standard output.
func (c Command) Output(t testing.TB) string {
	t.Helper()
	result := c.Run(t)
	if result.Status != 0 {
		t.Fatalf("%s %q at %d ranks: exit status %d\n%s", cmp.Or(c.Program, "worker"), c.Args, c.Ranks, result.Status, result.Stderr)
	}
	return result.Stdout
}

// Process is a running program, or the mpirun of its ranks.
type Process struct {
	*os.Process
	t              testing.TB
	ctx            context.Context
	command        *exec.Cmd
	wait           func() error
	stdout, stderr lockedBuffer
}

// Start starts the command. It is stopped at the end of the test at the latest.
func (c Command) Start(t testing.TB) *Process {
	t.Helper()
	if c.Program == "" {
		c.Program = Worker(t)
	}
	line := append([]string{c.Program}, c.Args...)
	if c.Ranks != Alone {
		line = append([]string{MPIRun(t), "-np", strconv.Itoa(c.Ranks)}, line...)
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	command := exec.CommandContext(ctx, line[0], line[1:]...)
	p := &Process{t: t, ctx: ctx, command: command}
	command.Dir = c.Dir
	command.Env = slices.Concat(os.Environ(), mpiEnvironment(t.TempDir()), c.Env)
	command.Stdin, command.Stdout, command.Stderr = c.Stdin, &p.stdout, &p.stderr
	// SIGKILL would leave mpirun's ranks behind.
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = 10 * time.Second
	wait, err := child.Start(command)
	if err != nil {
		cancel()
		t.Fatal(err)
	}
	t.Cleanup(func() {
		cancel()
		_ = wait()
	})
	p.Process, p.wait = command.Process, wait
	return p
}

// Wait waits for the program's end.
func (p *Process) Wait() Result {
	p.t.Helper()
	_ = p.wait()
	if p.ctx.Err() != nil {
		p.t.Fatalf("%s did not end within %v\n%s", p.command, timeLimit, p.stderr.String())
	}
	return Result{p.stdout.String(), p.stderr.String(), p.command.ProcessState.ExitCode()}
}

// Await waits until done returns true.
func (p *Process) Await(what string, done func() bool) {
	p.t.Helper()
	for !done() {
		if p.ctx.Err() != nil {
			p.t.Fatalf("%s: waited in vain for %s\n%s", p.command, what, p.stderr.String())
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// Stderr returns what the program has logged so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// AwaitStderr waits until the program has logged text.
func (p *Process) AwaitStderr(text string) {
	p.t.Helper()
	p.Await(text, func() bool { return strings.Contains(p.stderr.String(), text) })
}

type lockedBuffer struct {
	lock   sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.lock.Lock()
	defer b.lock.Unlock()
	return b.buffer.Write(data)
}

func (b *lockedBuffer) String() string {
	b.lock.Lock()
	defer b.lock.Unlock()
	return b.buffer.String()
}
