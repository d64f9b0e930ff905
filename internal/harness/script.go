package harness

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Scripts runs each .txtar file in a folder as a parallel subtest, with the
// worker and the programs of the further folders on the path. Beside
// testscript's own commands, a script has:
//
//	exec worker ARGS…                  run it alone
//	[!] mpirun -np 3 worker ARGS…      without MPI, skip the rest of the script
//	status 2 worker ARGS…              demand this exit status; also before mpirun
//	reference count $CORPUS/speeches   reference.py; without Python, skip the rest
//	[mpi] and [corpus]                 conditions
//
// $ROOT is the repository. UPDATE_SCRIPTS=1 rewrites the files that cmp expects.
func Scripts(t *testing.T, folder string, programs ...string) {
	t.Helper()
	Worker(t)
	for _, program := range programs {
		Build(t, program)
	}
	shared := []string{
		"PATH=" + programFolder(t) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"ROOT=" + Root(t),
		"CORPUS=" + corpusFolder(),
		"MPIRUN=" + findMPIRun(),
		"LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH"),
		"MPIEXEC_TIMEOUT=" + strconv.Itoa(int(timeLimit.Seconds())),
	}
	testscript.RunT(scriptTest{t}, testscript.Params{
		Dir:           folder,
		UpdateScripts: os.Getenv("UPDATE_SCRIPTS") != "",
		Setup: func(env *testscript.Env) error {
			env.Values[testKey{}] = env.T()
			for _, setting := range append(mpiEnvironment(t.TempDir()), shared...) {
				name, value, _ := strings.Cut(setting, "=")
				env.Setenv(name, value)
			}
			return nil
		},
		Condition: condition,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"mpirun":    programCommand("mpirun"),
			"reference": programCommand("reference"),
			"status":    statusCommand,
		},
	})
}

func condition(name string) (bool, error) {
	switch name {
	case "mpi":
		return findMPIRun() != "", nil
	case "corpus":
		return corpusFolder() != "", nil
	}
	return false, errors.New("unknown condition")
}

func programCommand(name string) func(*testscript.TestScript, bool, []string) {
	return func(script *testscript.TestScript, mustFail bool, args []string) {
		if status := execute(script, name, args); (status != 0) != mustFail {
			script.Fatalf("unexpected exit status %d", status)
		}
	}
}

func statusCommand(script *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		script.Fatalf("usage: status N PROGRAM ARGS…")
	}
	if status := execute(script, args[1], args[2:]); strconv.Itoa(status) != args[0] {
		script.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func execute(script *testscript.TestScript, name string, args []string) (status int) {
	switch name {
	case "mpirun":
		if name = findMPIRun(); name == "" {
			script.Value(testKey{}).(testscript.T).Skip(noMPI)
		}
	case "reference":
		if !hasPython() {
			script.Value(testKey{}).(testscript.T).Skip(noPython)
		}
		name, args = "python3", append([]string{filepath.Join(script.Getenv("ROOT"), referenceScript)}, args...)
	}
	err := script.Exec(name, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	script.Check(err)
	return 0
}

// scriptTest runs scripts under a test. Of a script that skips, it logs only why.
type scriptTest struct{ *testing.T }

func (t scriptTest) Run(name string, run func(testscript.T)) {
	t.T.Run(name, func(t *testing.T) { run(scriptTest{t}) })
}

func (t scriptTest) Verbose() bool { return testing.Verbose() }

func (t scriptTest) Log(args ...any) {
	if !t.Skipped() {
		t.T.Log(args...)
	}
}

// testKey finds a script's own subtest among its values.
type testKey struct{}
