package memory

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheLowestCgroupLimitCounts(t *testing.T) {
	root := t.TempDir()
	for path, limit := range map[string]string{"job/memory.max": "1000\n", "job/task/memory.max": "max\n", "memory/old/memory.limit_in_bytes": "500\n"} {
		path = filepath.Join(root, path)
		if os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, []byte(limit), 0o666) != nil {
			t.Fatal("cannot write", path)
		}
	}
	for groups, want := range map[string]int64{"0::/job/task\n": 1000, "5:cpu:/job\n4:memory:/old\n": 500} {
		if got := cgroupLimit(root, groups); got != want {
			t.Errorf("%q gave %d, want %d", groups, got, want)
		}
	}
}
