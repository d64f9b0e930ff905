// Package harness lets tests build the real programs, run them alone or under
// mpirun, and compare them with the reference answers.
//
//	got := harness.Output(t, 3, "count", harness.Corpus(t, "speeches"))
//	want := harness.Reference(t, "count", harness.Corpus(t, "speeches"))
//
// A test skips when it needs MPI, Python or the corpus and that is missing.
package harness

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
)

// Worker returns the path of an up-to-date worker.
func Worker(t testing.TB) string { return Build(t, "cmd/worker") }

// Launcher returns the path of an up-to-date launcher.
func Launcher(t testing.TB) string { return Build(t, "cmd/launcher") }

var builds sync.Map // a main package's folder to its func() error

// Build returns the path of the program in a folder of the repository, such as
// "examples/grep". All test processes share it, so it is linked only once.
func Build(t testing.TB, folder string) string {
	t.Helper()
	root := Root(t)
	program := filepath.Join(programFolder(t), path.Base(folder))
	once, _ := builds.LoadOrStore(folder, sync.OnceValue(func() error { return build(root, folder, program) }))
	if err := once.(func() error)(); err != nil {
		t.Fatal(err)
	}
	return program
}

func programFolder(t testing.TB) string { return filepath.Join(Root(t), "build", "test") }

func build(root, folder, program string) error {
	if err := os.MkdirAll(filepath.Dir(program), 0o777); err != nil {
		return err
	}
	lock, err := os.Create(program + ".lock")
	if err != nil {
		return err
	}
	defer lock.Close()
	// Where the file system has no locks, the cost is only a second link.
	_ = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX)

	command := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", program, "./"+folder)
	command.Dir = root
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build %s: %w\n%s", folder, err, output)
	}
	return dependOnSources(root)
}

// dependOnSources opens every source folder. go test notes that, and so does
// not reuse a cached result after the program has changed.
func dependOnSources(root string) error {
	return filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || name == filepath.Join(root, "build")) {
			return filepath.SkipDir
		}
		return nil
	})
}

// Taken at once, since a test may change its folder.
var startFolder, _ = os.Getwd()

// Root returns the repository's top folder.
func Root(t testing.TB) string {
	t.Helper()
	for folder := startFolder; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			return folder
		}
	}
	t.Fatalf("no go.mod above %s", startFolder)
	return ""
}
