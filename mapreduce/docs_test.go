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

func TestTheRecipeForABuiltInJobCompiles(t *testing.T) {
	root, folder := harness.Root(t), t.TempDir()
	added := map[string]string{}
	for i, snippet := range goSnippets(t, "CONTRIBUTING.md") {
		path := []string{"internal/jobs/lengths/lengths.go", "cmd/worker/lengths.go", "internal/jobs/lengths/lengths_test.go"}[i]
		path = strings.Replace(path, "_test.go", "_check.go", 1) // so that it is compiled with the rest
		added[filepath.Join(root, path)] = filepath.Join(folder, strings.ReplaceAll(path, "/", "-"))
		write(t, added[filepath.Join(root, path)], snippet)
	}
	overlay, err := json.Marshal(map[string]any{"Replace": added})
	if err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(folder, "overlay.json"), string(overlay))
	goTool(t, root, "list", "-export", "-overlay", filepath.Join(folder, "overlay.json"), "./cmd/worker") // compiles, but does not link
}
