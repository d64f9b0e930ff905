package run

import (
	"debug/buildinfo"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/base/fault"
)

const module = "github.com/rankfold/rankfold"

// Program is the binary that the ranks run, with what its file tells about it.
type Program struct {
	Path     string // absolute, since other hosts have another PATH
	MPI      Family // empty if the file does not tell
	Rankfold bool   // it takes the worker's common flags
	IsWorker bool

	libraryFolders []string
}

// FindProgram looks for name, or by default for the worker: beside the
// launcher, on the path, and then in the working folder.
func FindProgram(name string) (Program, error) {
	candidates := []string{name, "./" + name}
	if name == "" {
		self, _ := os.Executable()
		candidates = []string{filepath.Join(filepath.Dir(self), "worker"), "worker", "./worker"}
	}
	for _, candidate := range candidates {
		if path, err := findExecutable(candidate); err == nil {
			return inspect(path), nil
		}
	}
	if name == "" {
		return Program{}, errors.New("there is no worker beside the launcher or on the path; " +
			"run make, or name it with --program")
	}
	return Program{}, fmt.Errorf("--program %s: there is no such executable file; check its path and its permissions", name)
}

func findExecutable(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// inspect reads the file instead of running it, as it may be any program.
func inspect(path string) Program {
	program := Program{Path: path}
	if info, err := buildinfo.ReadFile(path); err == nil {
		program.Rankfold, program.IsWorker = info.Main.Path == module, info.Path == module+"/cmd/worker"
		for _, dependency := range info.Deps {
			program.Rankfold = program.Rankfold || dependency.Path == module
		}
		for _, setting := range info.Settings {
			if program.Rankfold && setting.Key == "CGO_ENABLED" && setting.Value == "0" {
				program.MPI = NoMPI
			}
		}
	}
	file, err := elf.Open(path)
	if err != nil {
		return program
	}
	defer file.Close()
	libraries, _ := file.ImportedLibraries()
	switch i := slices.IndexFunc(libraries, func(name string) bool { return strings.HasPrefix(name, "libmpi") }); {
	case i < 0:
	case libraries[i] == "libmpi.so.40":
		program.MPI = OpenMPI
	case strings.HasSuffix(libraries[i], ".so.12"): // MPICH and all that share its interface
		program.MPI = MPICH
	}
	for _, tag := range []elf.DynTag{elf.DT_RUNPATH, elf.DT_RPATH} {
		paths, _ := file.DynString(tag)
		program.libraryFolders = append(program.libraryFolders, filepath.SplitList(strings.Join(paths, ":"))...)
	}
	return program
}

// CheckFlags has the worker parse args, and returns what it finds wrong. It asks
// for help, so nothing runs. A worker that cannot start here is not at fault:
// a login node may lack its MPI.
func (p Program) CheckFlags(args Arguments) error {
	if !p.IsWorker {
		return nil
	}
	_, err := exec.Command(p.Path, args.with("--help").Set("console", "--log-format")...).Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed && exit.ExitCode() == 2 {
		return fault.Usagef("%s", strings.TrimPrefix(strings.TrimSpace(string(exit.Stderr)), "error: "))
	}
	return nil
}
