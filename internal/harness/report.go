package harness

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/rankfold/rankfold/internal/report"
)

// ReadReport returns what --report wrote to path.
func ReadReport(t testing.TB, path string) (r report.Report) {
	t.Helper()
	content, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(content, &r)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}
