// Package release builds release 1.0.0 from the git history, and holds today's
// programs to what that release does.
package release

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
)

// releaseCommit is release 1.0.0.
const releaseCommit = "fef7f90"

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func execute(t testing.TB, folder string, line ...string) {
	t.Helper()
	command := exec.Command(line[0], line[1:]...)
	command.Dir = folder
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
}

// releaseFolder returns a folder with the release's sources, and its programs in
// bin. They are built once for all checkouts, without MPI so that any may use them.
func releaseFolder(t testing.TB) string {
	t.Helper()
	if exec.Command("git", "-C", harness.Root(t), "cat-file", "-e", releaseCommit+"^{commit}").Run() != nil {
		t.Skip("there is no git history that holds release 1.0.0")
	}
	cache, err := os.UserCacheDir()
	check(t, err)
	folder := filepath.Join(cache, "rankfold", "release-"+releaseCommit+"-"+runtime.GOARCH)
	check(t, os.MkdirAll(folder, 0o777))
	lock, err := os.Create(folder + ".lock")
	check(t, err)
	defer lock.Close()
	check(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))

	if _, err := os.Stat(filepath.Join(folder, "bin")); err == nil {
		return folder
	}
	archive := filepath.Join(t.TempDir(), "release.tar")
	execute(t, harness.Root(t), "git", "archive", "-o", archive, releaseCommit)
	execute(t, folder, "tar", "xf", archive)
	execute(t, folder, "env", "CGO_ENABLED=0",
		"go", "build", "-buildvcs=false", "-ldflags=-w", "-o", "unfinished/", "./cmd/worker", "./examples/...")
	check(t, os.Rename(filepath.Join(folder, "unfinished"), filepath.Join(folder, "bin")))
	return folder
}

// released returns the path of one of the release's programs.
func released(t testing.TB, program string) string {
	t.Helper()
	return filepath.Join(releaseFolder(t), "bin", program)
}
