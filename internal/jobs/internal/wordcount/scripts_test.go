package wordcount

import (
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/words/icu"
)

func TestScripts(t *testing.T) { harness.Scripts(t, "testdata") }

func TestDictionaryScripts(t *testing.T) {
	if _, err := icu.Version(); err != nil {
		t.Skip("ICU is not installed")
	}
	harness.Scripts(t, "testdata/icu")
}
