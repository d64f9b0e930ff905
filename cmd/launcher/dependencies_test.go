package main

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// The launcher reads no input and no result. It only lists files, for scale's page cache.
func TestLauncherLinksNoFormatsAndNoMPI(t *testing.T) {
	t.Parallel()
	packages, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	unwanted := regexp.MustCompile(`parquet|klauspost|/xz|bzip2|gompi|gorgonia|rankfold/internal/(input|output|engine|cluster)\b`)
	allowed := regexp.MustCompile(`/internal/(input/(list|charset|chunk)|cluster/openmpi)$`)
	for name := range strings.FieldsSeq(string(packages)) {
		if unwanted.MatchString(name) && !allowed.MatchString(name) {
			t.Errorf("the launcher links %s", name)
		}
	}
}
