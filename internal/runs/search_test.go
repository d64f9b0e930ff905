package runs

import (
	"os"
	"strings"
	"testing"
)

type countedFile struct {
	SpillFile
	reads *int
}

func (f countedFile) ReadAt(buffer []byte, offset int64) (int, error) {
	*f.reads++
	return f.SpillFile.ReadAt(buffer, offset)
}

func TestSearchesLeaveLargeRecordsOnDisk(t *testing.T) {
	reads := 0
	store := NewStore(0, func() (SpillFile, error) { return countedFile{must(CreateSpillFile(os.TempDir())), &reads}, nil })
	defer store.Close()
	large := strings.Repeat("x", 2*blockSize)
	run := writeRun(store, []record{{"a", large}, {"b" + large, ""}, {"c", large}}, 10)

	bounds := []Bound{{Key: []byte("a")}, AfterKey([]byte("a")), {Key: []byte("c")}, AfterKey([]byte("c"))}
	for want, got := range must(Positions(run, InRecords, bounds...)) {
		if got != int64(want) {
			t.Errorf("%d records are before %q, want %d", got, bounds[want].Key, want)
		}
	}
	if key := must(Key(run, 2)); string(key) != "c" {
		t.Errorf("the last key is %q", key)
	}
	if reads != 0 {
		t.Errorf("the spill file was read %d times", reads)
	}
}
