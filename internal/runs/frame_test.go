package runs

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var codings = []Coding{Plain, FrontCoded, Compressed, spillCoded}

// countsRun is like a count of n-grams: close keys, and mostly the same small number.
func countsRun(store *Store, size int) Run {
	records := make([]record, size)
	for i := range records {
		count := binary.LittleEndian.AppendUint64(nil, uint64(1+i%7/6*i))
		records[i] = record{fmt.Sprintf("some words %d and %d", i/5, i*i%997), string(count)}
	}
	return writeRun(store, records, size)
}

var awkwardValues = rapid.Custom(func(t *rapid.T) string {
	length := rapid.SampledFrom([]int{0, 1, 8, 8, 8, 16, 17, 64, 72, 130}).Draw(t, "length")
	return string(rapid.SliceOfN(rapid.SampledFrom([]byte{0, 0, 0, 0, 0, 0, 1, 0xff}), length, length).Draw(t, "value"))
})

func TestEveryCodingKeepsTheRecords(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(awkwardValues, 1, 4).Draw(t, "values")
		records := drawRecords(t)
		if rapid.Bool().Draw(t, "counts") {
			zeros := string(make([]byte, 6))
			values = []string{"\x01\x00" + zeros, zeros + "\x01\x00", "12345678", values[0]}
			keys := rapid.StringMatching(`(k{29})?[ab]{0,5}(k{29})?`)
			for _, key := range rapid.SliceOfN(keys, 60, 99).Draw(t, "more") {
				records = append(records, record{key: key})
			}
		}
		for i := range records {
			records[i].value = rapid.SampledFrom(values).Draw(t, "value")
		}
		if rapid.Bool().Draw(t, "large") {
			records = append(records, record{"large", strings.Repeat("x", blockSize)})
		}
		store := newStore(t, 1<<30)
		run := writeRun(store, records, rapid.IntRange(1, 200).Draw(t, "perBlock"))
		for _, coding := range codings {
			again := must(ReadFrames(store, must(AppendFrames(nil, run, coding))))
			got := read(t, List{again})
			if again.Len() != run.Len() || !slices.Equal(got, read(t, List{run})) {
				t.Fatalf("coding %d gave %q", coding, got)
			}
		}
	})
}

func TestCountsShrinkOnTheWire(t *testing.T) {
	run := countsRun(newStore(t, 1<<30), 20_000)
	for coding, share := range map[Coding]float64{FrontCoded: 0.3, Compressed: 0.15} {
		if size := len(must(AppendFrames(nil, run, coding))); float64(size) > share*float64(run.Bytes()) {
			t.Errorf("coding %d left %d bytes of %d", coding, size, run.Bytes())
		}
	}
}

func BenchmarkFrames(b *testing.B) {
	store := newStore(b, 1<<30)
	run := countsRun(store, 200_000)
	for name, coding := range map[string]Coding{"plain": Plain, "front-coded": FrontCoded, "compressed": Compressed} {
		frames := must(AppendFrames(nil, run, coding))
		b.Run(name+"/write", func(b *testing.B) {
			b.SetBytes(run.Bytes())
			for b.Loop() {
				frames = must(AppendFrames(frames[:0], run, coding))
			}
		})
		b.Run(name+"/read", func(b *testing.B) {
			b.SetBytes(run.Bytes())
			for b.Loop() {
				must(ReadFrames(store, frames)).Release()
			}
		})
	}
}

// FuzzReadFrames mends the first checksum, so that the fuzzer gets past it.
func FuzzReadFrames(f *testing.F) {
	run := writeRun(newStore(f, 1<<20), []record{{"a", "1"}, {"b", strings.Repeat("2", 200)}, {"c", ""}}, 2)
	for _, coding := range codings {
		f.Add(must(AppendFrames(nil, run, coding)))
		f.Add(must(AppendFrames(nil, countsRun(newStore(f, 1<<20), 40), coding)))
	}
	f.Fuzz(func(t *testing.T, frames []byte) {
		if len(frames) >= frameHeader {
			end := min(len(frames), frameHeader+int(binary.LittleEndian.Uint32(frames[4:])))
			binary.LittleEndian.PutUint32(frames, crc32.Checksum(frames[4:end], castagnoli()))
		}
		store := newStore(t, 1<<30)
		run, err := ReadFrames(store, frames)
		if err != nil {
			return
		}
		records := read(t, List{run})
		for _, coding := range codings {
			again := must(ReadFrames(store, must(AppendFrames(nil, run, coding))))
			if int64(len(records)) != run.Len() || !slices.Equal(records, read(t, List{again})) {
				t.Errorf("%q do not survive coding %d", records, coding)
			}
		}
	})
}
