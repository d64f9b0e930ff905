package offload

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"
)

func TestEstimateBytes(t *testing.T) {
	t.Chdir(t.TempDir())
	write := func(path, content string) {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for k := range 3 * mostLooks {
		write(fmt.Sprintf("many/%d/%d.txt", k%3, k), "0123456789")
	}
	write("few/a.txt", "123")
	write("few/.hidden", "12345")
	write("list", "few/a.txt\r\nmany/0\n")
	for argument, want := range map[string]float64{
		"many": 30 * mostLooks, "few": 3, "many/[01]/*.txt": 20 * mostLooks, "@list": 3 + 10*mostLooks, "-": 0, "@absent": 0,
	} {
		if got := EstimateBytes([]string{argument}); math.Abs(got-want) > 0.01 {
			t.Errorf("%s has %v bytes, want %v", argument, got, want)
		}
	}
}
