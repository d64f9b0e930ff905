package mapreduce_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
)

// read returns a file of the repository.
func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(harness.Root(t), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func goTool(t *testing.T, folder string, args ...string) string {
	t.Helper()
	command := exec.Command("go", args...)
	command.Dir = folder
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("go %v: %v\n%s", args, err, output)
	}
	return string(output)
}

func goSnippets(t *testing.T, page string) (snippets []string) {
	t.Helper()
	for _, match := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read(t, page), -1) {
		snippets = append(snippets, match[1])
	}
	if len(snippets) == 0 {
		t.Fatalf("%s shows no Go", page)
	}
	return snippets
}

func TestThePatternsAreCutFromTestedCode(t *testing.T) {
	root := harness.Root(t)
	examples, err := filepath.Glob(filepath.Join(root, "examples/*/*.go"))
	if err != nil {
		t.Fatal(err)
	}
	code := read(t, "mapreduce/example_test.go")
	for _, path := range examples {
		code += read(t, strings.TrimPrefix(path, root))
	}
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	for _, snippet := range goSnippets(t, "docs/patterns.md") {
		if !strings.Contains(squeeze(code), squeeze(snippet)) {
			t.Errorf("no example has this code of docs/patterns.md:\n%s", snippet)
		}
	}
}

// overlay returns a flag for the go command that adds or replaces files of the repository.
func overlay(t *testing.T, files map[string]string) string {
	t.Helper()
	folder, replaced := t.TempDir(), map[string]string{}
	for path, text := range files {
		copied := filepath.Join(folder, strings.ReplaceAll(path, "/", "-"))
		write(t, copied, text)
		replaced[filepath.Join(harness.Root(t), path)] = copied
	}
	list, err := json.Marshal(map[string]any{"Replace": replaced})
	if err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(folder, "overlay.json"), string(list))
	return "-overlay=" + filepath.Join(folder, "overlay.json")
}

func TestTheRecipesForAJobAndAFormatWork(t *testing.T) {
	root, snippets := harness.Root(t), goSnippets(t, "CONTRIBUTING.md")
	formats := strings.NewReplacer(
		"import (", "import (\n\t\""+module+"/internal/input/ini\"",
		"[]*format.Format{", "[]*format.Format{&ini.Format,",
	).Replace(read(t, "internal/input/formats.go"))
	listed := strings.NewReplacer(
		"import (", "import (\n\t\""+module+"/internal/jobs/lengths\"",
		"root.AddCommand(", "root.AddCommand(lengths.Command(),",
	).Replace(read(t, "cmd/worker/main.go"))
	added := overlay(t, map[string]string{
		"cmd/worker/main.go":                    listed,
		"internal/jobs/lengths/lengths.go":      snippets[0],
		"internal/jobs/lengths/lengths_test.go": snippets[1],
		"internal/input/formats.go":             formats,
		"internal/input/ini/ini.go":             snippets[2],
	})
	tests := filepath.Join(t.TempDir(), "lengths.test") // go test would enter the folder, which does not exist
	goTool(t, root, "test", "-c", "-vet=off", "-o", tests, added, "./internal/jobs/lengths")
	harness.Command{Program: tests}.Output(t)

	worker, input := filepath.Join(t.TempDir(), "worker"), filepath.Join(t.TempDir(), "a.ini")
	goTool(t, root, "build", "-ldflags=-w", "-o", worker, added, "./cmd/worker")
	write(t, input, "one=four\none=7\n")
	for args, want := range map[string]string{
		"lengths --value value": "length\tcells\n1\t1\n4\t1\n",
		"count --field name":    "one\t2\n",
	} {
		if got := (harness.Command{Program: worker, Args: append(strings.Fields(args), input)}).Output(t); got != want {
			t.Errorf("%s gives %q, want %q", args, got, want)
		}
	}
}
