package offload

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/version"
	"github.com/rankfold/rankfold/internal/cluster"
)

const (
	cudaWorker = "worker-cuda"
	// replacedBy names the program that an earlier exec started.
	replacedBy = "RANKFOLD_REPLACED_BY"
)

// becomeCUDAWorker returns only if it fails.
func becomeCUDAWorker() error {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return fmt.Errorf("cannot find this program's folder: %w", err)
	}
	path := filepath.Join(filepath.Dir(self), cudaWorker)
	if os.Getenv(replacedBy) == path {
		return fmt.Errorf("%s was built without CUDA; build it with make cuda", path)
	}
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("there is no %s in %s; build it with make cuda, and keep it beside worker", cudaWorker, filepath.Dir(self))
	}
	if err := probe(path); err != nil {
		return err
	}
	return fault.File("run", path, syscall.Exec(path, os.Args, append(os.Environ(), replacedBy+"="+path)))
}

// probe checks that the program can start here, since after the exec nobody
// could report that it cannot, and that it speaks this worker's protocol.
func probe(path string) error {
	command := exec.Command(path, "--version")
	command.Env = []string{} // it must not take itself for a rank
	for _, setting := range os.Environ() {
		if strings.HasPrefix(setting, "LD_") {
			command.Env = append(command.Env, setting)
		}
	}
	output, err := command.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		said, _, _ := strings.Cut(string(exit.Stderr), "\n")
		if strings.Contains(said, "libcuda.so") {
			return errors.New("this host has no NVIDIA driver (libcuda.so.1)")
		}
		return fmt.Errorf("%s cannot start (%w): %s", path, err, said)
	}
	if err != nil {
		return fault.File("run", path, err)
	}
	theirs, ours := strings.TrimSpace(string(output)), "rankfold "+version.String()+", "+cluster.Library()
	if theirs != ours {
		return fmt.Errorf("%s is %q, but this worker is %q; build both with make cuda", path, theirs, ours)
	}
	return nil
}
