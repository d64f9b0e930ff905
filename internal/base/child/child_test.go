package child

import (
	"bytes"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

// lateReader takes nothing until the process has ended and been waited for.
type lateReader struct {
	process chan *os.Process
	taken   bytes.Buffer
}

func (r *lateReader) Write(data []byte) (int, error) {
	if process, first := <-r.process; first {
		for process.Signal(syscall.Signal(0)) == nil {
			time.Sleep(time.Millisecond)
		}
	}
	return r.taken.Write(data)
}

func TestOutputIsWholeThoughItsPipeStaysOpen(t *testing.T) {
	// cat keeps both streams open until the test closes its input.
	input, release, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer input.Close()
	defer release.Close()
	command := exec.Command("sh", "-c", "cat <&3 & echo complaint >&2; head -c 50000 /dev/zero")
	stdout, stderr := &lateReader{process: make(chan *os.Process, 1)}, new(bytes.Buffer)
	command.Stdout, command.Stderr, command.ExtraFiles = stdout, stderr, []*os.File{input}
	wait, err := Start(command)
	if err != nil {
		t.Fatal(err)
	}
	stdout.process <- command.Process
	close(stdout.process)
	if err := wait(); err != nil || stdout.taken.Len() != 50000 || stderr.String() != "complaint\n" {
		t.Errorf("got %d bytes, %q and %v", stdout.taken.Len(), stderr, err)
	}
}

func TestMissingProgram(t *testing.T) {
	command := exec.Command("./absent")
	command.Stdout = new(bytes.Buffer)
	if _, err := Start(command); err == nil {
		t.Error("it started")
	}
}
