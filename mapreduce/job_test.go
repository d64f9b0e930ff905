package mapreduce_test

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rankfold/rankfold/mapreduce"
	"github.com/rankfold/rankfold/mapreduce/mapreducetest"
)

func expect(t *testing.T, program mapreduce.Program, want string, args ...string) {
	t.Helper()
	if got := mapreducetest.Run(t, program, args...); got != want {
		t.Errorf("got\n%.600s\nwant\n%.600s", got, want)
	}
}

func lines[T any](items []T, format func(T) string) string {
	var text strings.Builder
	for _, item := range items {
		text.WriteString(format(item) + "\n")
	}
	return text.String()
}

// awkwardWords are often the start of one another, and hold the bytes that keys escape.
func awkwardWords(count int) []string {
	random := rand.New(rand.NewPCG(1, 2))
	words := make([]string, count)
	for i := range words {
		for range 1 + random.IntN(6) {
			words[i] += string("\x00\x01ab"[random.IntN(4)])
		}
	}
	return words
}

func TestCombinedAndReducedCountsAgree(t *testing.T) {
	words, counts := awkwardWords(20_000), map[string]int{}
	for _, word := range words {
		counts[word]++
	}
	want := lines(slices.Sorted(maps.Keys(counts)), func(word string) string { return fmt.Sprint(word, "\t", counts[word]) })
	combined := mapreduce.Job[string, int]{
		Input:   mapreduce.Range(0, int64(len(words))),
		Map:     func(r mapreduce.Record, emit func(string, int)) error { emit(words[r.Number], 1); return nil },
		Combine: mapreduce.Sum[int],
	}
	expect(t, combined, want)

	reduced := combined
	reduced.Columns, reduced.NoHeader = []mapreduce.Column{mapreduce.Text("word"), mapreduce.Int("count")}, true
	reduced.Reduce = func(group *mapreduce.Group[string, int], out *mapreduce.Rows) error {
		total := 0
		for n := range group.Values() {
			total += n
		}
		out.Row(group.Key(), total)
		return nil
	}
	expect(t, reduced, want)
	reduced.Combine = nil
	expect(t, reduced, want)
}

func TestSecondarySortKeepsTiesInInputOrder(t *testing.T) {
	type key struct {
		Name  string
		Score int `sort:"desc"`
	}
	type row struct {
		key
		place int64
	}
	var rows []row
	for place, word := range awkwardWords(5000) {
		rows = append(rows, row{key{word[:min(2, len(word))], len(word) - 3}, int64(place)})
	}
	job := mapreduce.Job[key, int64]{
		Input:   mapreduce.Range(0, int64(len(rows))),
		Map:     func(r mapreduce.Record, emit func(key, int64)) error { emit(rows[r.Number].key, r.Number); return nil },
		GroupBy: 1,
		Reduce: func(group *mapreduce.Group[key, int64], out *mapreduce.Rows) error {
			for range group.All() { // a second loop goes on after this record
				break
			}
			for key, place := range group.All() {
				out.Row(group.Key().Name, key.Score, place)
			}
			return nil
		},
		Columns: []mapreduce.Column{mapreduce.Text("name"), mapreduce.Int("score"), mapreduce.Int("place")},
	}
	sorted := slices.SortedStableFunc(slices.Values(rows), func(a, b row) int { return cmp.Or(cmp.Compare(a.Name, b.Name), b.Score-a.Score) })
	want := "name\tscore\tplace\n"
	for i := 1; i < len(sorted); i++ {
		if r := sorted[i]; r.Name == sorted[i-1].Name {
			want += fmt.Sprintf("%s\t%d\t%d\n", r.Name, r.Score, r.place)
		}
	}
	expect(t, job, want)
}

func TestAHotGroupIsCutAndEveryPieceGetsItsLeaders(t *testing.T) {
	type key struct {
		Name string
		Left bool
	}
	const lefts = 3000
	var cut atomic.Bool

	side := func(count int64, left bool) mapreduce.Source[key, string] {
		return mapreduce.Source[key, string]{Input: mapreduce.Range(0, count), Map: func(r mapreduce.Record, emit func(key, string)) error {
			emit(key{"hot", left}, fmt.Sprint(r.Number))
			return nil
		}}
	}
	job := mapreduce.Job[key, string]{
		Sources: []mapreduce.Source[key, string]{side(lefts, true), side(2, false)},
		GroupBy: 1,
		Leads:   func(k key) bool { return !k.Left },
		NewReducer: func(task *mapreduce.Task, out *mapreduce.Rows) (func(*mapreduce.Group[key, string]) error, error) {
			rights := mapreduce.NewSpool[string](task)
			return func(group *mapreduce.Group[key, string]) error {
				rights.Reset()
				seen := int64(0)
				for key, value := range group.All() {
					if !key.Left {
						rights.Add(value)
						continue
					}
					seen++
					for right := range rights.All() {
						out.Row(value + "+" + right)
					}
				}
				if seen < lefts {
					cut.Store(true)
				}
				return nil
			}, nil
		},
		Columns: []mapreduce.Column{mapreduce.Text("pair")}, NoHeader: true,
	}
	var want strings.Builder
	for left := range lefts {
		fmt.Fprintf(&want, "%d+0\n%[1]d+1\n", left)
	}
	expect(t, job, want.String())
	if !cut.Load() {
		t.Error("the group was never cut")
	}
}

func TestAPartitionHasOneReducer(t *testing.T) {
	expect(t, mapreduce.Job[int64, struct{}]{
		Input:     mapreduce.Range(-500, 500),
		Map:       func(r mapreduce.Record, emit func(int64, struct{})) error { emit(r.Number/2, struct{}{}); return nil },
		Combine:   func(struct{}, struct{}) struct{} { return struct{}{} },
		Partition: func(key int64) int { return int(key % 2) },
		NewReducer: func(task *mapreduce.Task, out *mapreduce.Rows) (func(*mapreduce.Group[int64, struct{}]) error, error) {
			var keys []int64
			task.OnClose(func() error { out.Row(keys[0], keys[len(keys)-1], len(keys)); return nil })
			return func(group *mapreduce.Group[int64, struct{}]) error { keys = append(keys, group.Key()); return nil }, nil
		},
		Columns: []mapreduce.Column{mapreduce.Int("first"), mapreduce.Int("last"), mapreduce.Int("keys")},
	}, "first\tlast\tkeys\n-249\t-1\t125\n-250\t248\t250\n1\t249\t125\n")
}

func TestACodecIsASortOrder(t *testing.T) {
	backwards := func(text []byte) []byte { text = bytes.Clone(text); slices.Reverse(text); return text }
	words := awkwardWords(2000)
	job := mapreduce.Job[string, struct{}]{
		Input: mapreduce.Range(0, int64(len(words))),
		Map: func(r mapreduce.Record, emit func(string, struct{})) error {
			emit(words[r.Number], struct{}{})
			return nil
		},
		KeyCodec: mapreduce.Codec[string]{
			Append: func(buffer []byte, word string) []byte { return append(buffer, backwards([]byte(word))...) },
			Decode: func(encoded []byte) string { return string(backwards(encoded)) },
		},
		Reduce: func(group *mapreduce.Group[string, struct{}], out *mapreduce.Rows) error {
			for range group.Values() {
				out.Row(group.Key())
			}
			return nil
		},
		Columns: []mapreduce.Column{mapreduce.Text("word")}, NoHeader: true,
	}
	rhyming := slices.SortedFunc(slices.Values(words), func(a, b string) int { return bytes.Compare(backwards([]byte(a)), backwards([]byte(b))) })
	expect(t, job, strings.Join(rhyming, "\n")+"\n")
	job.Combine = func(struct{}, struct{}) struct{} { return struct{}{} }
	expect(t, job, strings.Join(slices.Compact(rhyming), "\n")+"\n")
}

func TestValuesThatGrowAsTheyAreCombined(t *testing.T) {
	type extremes struct{ Longest, Least []byte }
	words := awkwardWords(3000)
	expect(t, mapreduce.Job[bool, extremes]{
		Input: mapreduce.Range(0, int64(len(words))),
		Map: func(r mapreduce.Record, emit func(bool, extremes)) error {
			word := []byte(words[r.Number])
			emit(word[0] == 'a', extremes{word, word})
			return nil
		},
		Combine: func(total, value extremes) extremes {
			if cmp.Or(len(value.Longest)-len(total.Longest), bytes.Compare(value.Longest, total.Longest)) > 0 {
				total.Longest = value.Longest
			}
			if bytes.Compare(value.Least, total.Least) < 0 {
				total.Least = value.Least
			}
			return total
		},
	}, fmt.Sprintf("false\t%s\t\x00\ntrue\t%s\ta\n", longest(words, false), longest(words, true)))
}

func longest(words []string, startsWithA bool) string {
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return (word[0] == 'a') != startsWithA })
	return slices.MaxFunc(words, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
}

func TestAMapperMayEmitAsItCloses(t *testing.T) {
	expect(t, mapreduce.Job[string, int]{
		NewMapper: func(task *mapreduce.Task, emit func(string, int)) (func(mapreduce.Record) error, error) {
			size := 0
			task.OnClose(func() error { emit("bytes", size); return nil })
			return func(line mapreduce.Record) error { size += len(line.Bytes); return nil }, nil
		},
		Combine: mapreduce.Sum[int],
	}, "bytes\t600\n", mapreducetest.File(t, strings.Repeat("one\r\n\ntwo\n", 100)))
}

func TestAMapOnlyJobLooksThingsUpInABroadcastTable(t *testing.T) {
	var input, want strings.Builder
	want.WriteString("line\tlength\thalf\tnothing\n")
	for n := 3000; n > 0; n-- {
		line := strings.Repeat("x", n%7)
		fmt.Fprintln(&input, line)
		fmt.Fprintf(&want, "%s\t%d\t%v\t\n", line, -len(line), float64(len(line))/2)
	}
	expect(t, mapreduce.Steps(func(d *mapreduce.Driver) error {
		halves := map[int64]float64{}
		err := mapreduce.Broadcast(d, mapreduce.Job[int64, float64]{
			Input: mapreduce.Range(0, 7),
			Map: func(r mapreduce.Record, emit func(int64, float64)) error {
				emit(r.Number, float64(r.Number)/2)
				return nil
			},
		}, func(n int64, half float64) error { halves[n] = half; return nil })
		if err != nil {
			return err
		}
		return mapreduce.MapOnly{
			Map: func(line mapreduce.Record, out *mapreduce.Rows) error {
				out.Row(line.Bytes, int16(-len(line.Bytes)), halves[int64(len(line.Bytes))], nil)
				return nil
			},
			Columns: []mapreduce.Column{mapreduce.Text("line"), mapreduce.Int("length"), mapreduce.Float("half"), mapreduce.Int("nothing")},
		}.Run(d)
	}), want.String(), mapreducetest.File(t, input.String()))
}

func TestDocumentsAreWholeAndMayBeEmpty(t *testing.T) {
	long, empty := mapreducetest.File(t, strings.Repeat("a line\n", 50_000)), mapreducetest.File(t, "")
	expect(t, mapreduce.Job[string, int]{
		Input: mapreduce.Documents(),
		Map:   func(r mapreduce.Record, emit func(string, int)) error { emit(r.Document(), len(r.Bytes)); return nil },
	}, long+"\t350000\n"+empty+"\t0\n", long, empty)
}

func TestOnlyDocumentsAreExtractedFromTheirFormat(t *testing.T) {
	subtitles := mapreducetest.File(t, "1\n0:01,0 --> 0:02,0\npears\n")
	job := mapreduce.Job[int, int]{
		Input: mapreduce.Lines(),
		Map: func(r mapreduce.Record, emit func(int, int)) error {
			emit(len(r.Bytes), 1)
			return nil
		},
	}
	expect(t, job, "1\t1\n5\t1\n17\t1\n", subtitles)
	job.Input = mapreduce.Documents()
	expect(t, job, "6\t1\n", subtitles)
}

func TestASpoolLargerThanMemoryIsReadTwice(t *testing.T) {
	const count = 100_000
	expect(t, mapreduce.MapOnly{
		Input: mapreduce.Range(0, 1),
		NewMapper: func(task *mapreduce.Task, out *mapreduce.Rows) (func(mapreduce.Record) error, error) {
			spool := mapreduce.NewSpool[int64](task)
			return func(mapreduce.Record) error {
				for n := range int64(2 * count) {
					if spool.Add(n - count); n == count-1 {
						spool.Reset()
					}
				}
				for range 2 {
					values := slices.Collect(spool.All())
					out.Row(spool.Len(), len(values) == count && values[0] == 0 && values[count-1] == count-1 && slices.IsSorted(values))
				}
				return nil
			}, nil
		},
		Columns: []mapreduce.Column{mapreduce.Int("length"), mapreduce.Text("right")}, NoHeader: true,
	}, "100000\ttrue\n100000\ttrue\n")
}

func TestMoreKeysOfEveryLengthThanMemoryHolds(t *testing.T) {
	const keys = 20_000
	padding := strings.Repeat("\x00", 30)
	key := func(n int64) string { return fmt.Sprintf("%05d", n/30) + padding[:n%30] }
	var want strings.Builder
	for n := range int64(keys) {
		fmt.Fprintf(&want, "%s\t%d\n", key(n), n+n+keys)
	}
	expect(t, mapreduce.Job[string, int64]{
		Input: mapreduce.Range(0, 2*keys),
		Map: func(r mapreduce.Record, emit func(string, int64)) error {
			emit(key(r.Number%keys), r.Number)
			return nil
		},
		Combine: mapreduce.Sum[int64],
	}, want.String())
}
