package count_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
)

func TestCommand(t *testing.T) { harness.Scripts(t, "testdata") }

func TestAgreesWithTheReference(t *testing.T) {
	inputs := map[string][]string{
		"speeches":  {harness.Corpus(t, "speeches")},
		"languages": {harness.Corpus(t, "languages")},
	}
	for _, name := range []string{
		"gutenberg-alice-bom-crlf", "latin1-french-udhr", "nfd-lingala-udhr",
		"pdf-ligatures-geotopo", "pdf-soft-hyphens-court-opinion", "utf16le-bom-treaty",
	} {
		inputs["wild"] = append(inputs["wild"], harness.Corpus(t, "wild", name+".txt"))
	}
	for name, paths := range inputs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			args := append([]string{"count"}, paths...)
			sameAtAnyRanks(t, args, harness.Reference(t, args...))
		})
	}
}

func TestAgreesWithTheReferenceOnADictionary(t *testing.T) {
	const dictionary = "/usr/share/dictd/gcide.dict.dz"
	if _, err := os.Stat(dictionary); err != nil {
		t.Skip("Debian's dict-gcide is not installed")
	}
	t.Parallel()
	folder := filepath.Dir(harness.ReferenceScript(t))
	oracle := harness.Command{Program: "python3", Args: []string{"-B", "testdata/count_by_fields.py", folder, dictionary}}
	sameAtAnyRanks(t, []string{"count", dictionary}, oracle.Output(t))
}

func sameAtAnyRanks(t *testing.T, args []string, want string) {
	t.Helper()
	for _, ranks := range []int{harness.Alone, 1, 2, 3, 8} {
		if harness.Output(t, ranks, args...) != want {
			t.Errorf("the count at %d ranks is not the reference's", ranks)
		}
	}
}

func TestWarnsOnceOfLongWordsAndUnspacedScripts(t *testing.T) {
	text := strings.Repeat(strings.Repeat("a", 5000)+" ภาษาไทย ", 100) + strings.Repeat("z", 3<<20)
	result := harness.Command{Args: []string{"count", "-"}, Stdin: strings.NewReader(text)}.Run(t)
	if result.Stdout != "ภาษาไทย\t100\n" || strings.Count(result.Stderr, "skipped: 101\n") != 1 || strings.Count(result.Stderr, "Thai") != 1 {
		t.Errorf("%.500q", []string{result.Stdout, result.Stderr})
	}
}

func TestTheWarningOfUnspacedTextGoesByTheWholeInput(t *testing.T) {
	const word = "ภาษาไทย" // 21 bytes
	path := filepath.Join(t.TempDir(), "thai.txt")
	for times, want := range map[int]string{47: "", 48: "at least 1008 bytes of Thai"} {
		if err := os.WriteFile(path, []byte(strings.Repeat(word+" is the name of a language in Asia ", times)), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, ranks := range []int{harness.Alone, 3} {
			got := harness.Run(t, ranks, "count", "--split-size", "100", "--threads", "4", path)
			if got.Status != 0 || !strings.Contains(got.Stderr, want) || strings.Contains(got.Stderr, "Thai") != (want != "") {
				t.Errorf("%d words at %d ranks: status %d, %q", times, ranks, got.Status, got.Stderr)
			}
		}
	}
}
