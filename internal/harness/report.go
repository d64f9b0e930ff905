package harness

import (
	"testing"

	"github.com/rankfold/rankfold/internal/report"
)

// ReadReport returns what --report wrote to path.
func ReadReport(t testing.TB, path string) report.Report {
	t.Helper()
	r, err := report.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return r
}
