package input_test

import (
	"os"
	"testing"
	"time"

	"github.com/rankfold/rankfold/internal/input"
)

func writeA(t *testing.T, content string) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("a", []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func backdateA(t *testing.T) {
	if err := os.Chtimes("a", time.Unix(0, 0), time.Unix(0, 0)); err != nil {
		t.Fatal(err)
	}
}

func fingerprintOfA(t *testing.T, options input.Options) string {
	plan, err := input.List(t.Context(), []string{"a"}, options)
	if err != nil {
		t.Fatal(err)
	}
	return plan.Fingerprint()
}

func TestTheFingerprintNoticesChanges(t *testing.T) {
	writeA(t, "one")
	first := fingerprintOfA(t, input.Options{})
	if fingerprintOfA(t, input.Options{SpoolFolder: "."}) != first {
		t.Error("the same input has two fingerprints")
	}
	otherOption := fingerprintOfA(t, input.Options{Field: "body"})
	backdateA(t)
	if otherOption == first || fingerprintOfA(t, input.Options{}) == first {
		t.Error("a change kept the fingerprint")
	}
}

func TestTheFingerprintIsTheSameInEveryRelease(t *testing.T) {
	writeA(t, "one\ntwo\n")
	backdateA(t)
	if got := fingerprintOfA(t, input.Options{Encoding: "koi8-r", Copies: 2, SplitSize: 4}); got != "12db7e1c565163e4b111227b6240b44d" {
		t.Errorf("the fingerprint is %s, so earlier checkpoints would be refused", got)
	}
}
