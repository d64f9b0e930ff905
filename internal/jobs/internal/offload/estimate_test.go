package offload

import (
	"fmt"
	"io"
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
	const each = 256
	for k := range 3 * each {
		write(fmt.Sprintf("many/%d/%d.txt", k%3, k), "0123456789")
	}
	write("few/a.txt", "123")
	write("few/.hidden", "12345")
	write("list", "few/a.txt\r\nmany/0\n")
	for argument, want := range map[string]float64{
		"many": 30 * each, "few": 3, "**/a.txt": 3,
		"many/[01]/*.txt": 20 * each, "@list": 3 + 10*each, "-": 0, "@absent": 0,
	} {
		if got := bytesOf(t.Context(), []string{argument}); math.Abs(got-want) > 0.01 {
			t.Errorf("%s has %v bytes, want %v", argument, got, want)
		}
	}
}

func TestAnEstimateLeavesAPipedListToTheJob(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	fmt.Fprintln(writer, "estimate.go")
	writer.Close()
	EstimateBytes([]string{fmt.Sprint("@/dev/fd/", reader.Fd())})
	if left, _ := io.ReadAll(reader); string(left) != "estimate.go\n" {
		t.Errorf("the pipe still holds %q", left)
	}
}
