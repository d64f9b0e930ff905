package mapreduce_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
)

func TestScripts(t *testing.T) {
	harness.Scripts(t, "testdata", "examples/wordcount", "examples/anagrams", "examples/sensors", "examples/unknown")
}

func TestAnExampleBuildsAsAModuleOfItsOwn(t *testing.T) {
	root, folder := harness.Root(t), t.TempDir()
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	// The same requirements keep the build off the network.
	goMod := strings.Replace(read("go.mod"), module, "example.com/mine", 1) + "\nrequire " + module + " v0.0.0\nreplace " + module + ` => "` + root + "\"\n"
	write := func(name, text string) error { return os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666) }
	if err := errors.Join(write("go.mod", goMod), write("go.sum", read("go.sum")), write("main.go", read("examples/wordcount/main.go"))); err != nil {
		t.Fatal(err)
	}
	goTool := func(args ...string) string {
		command := exec.Command("go", args...)
		command.Dir = folder
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("go %v: %v\n%s", args, err, output)
		}
		return string(output)
	}
	goTool("build", "-buildvcs=false", "-ldflags=-w", "-o", "mine")
	got := harness.Command{Program: filepath.Join(folder, "mine"), Args: []string{"-"}, Stdin: strings.NewReader("b a b")}.Output(t)
	if got != "a\t1\nb\t2\n" {
		t.Errorf("got %q", got)
	}
	packages := goTool("list", "-deps")
	for _, unwanted := range []string{"gorgonia.org", module + "/gpu", module + "/internal/chart"} {
		if strings.Contains(packages, unwanted) {
			t.Errorf("a user's program links %s", unwanted)
		}
	}
}
