package engine

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/output"
)

// corpus is seeded words, skewed as text is, in splits of 1,000 "bytes" each.
type corpus struct {
	Numbered
	seed                uint64
	perSplit, different int
	beforeSplit         func(split int) error
	beforeRange         func(stage string) error
}

func (corpus) SplitBytes(int) int64 { return 1000 }

func (c corpus) words(split int) (words []string) {
	random := rand.New(rand.NewPCG(c.seed, uint64(split)))
	for range random.IntN(2*c.perSplit + 1) {
		words = append(words, fmt.Sprint("w", random.IntN(1+random.IntN(1+random.IntN(c.different)))))
	}
	return words
}

type wordMapper struct {
	corpus
	task *Task
	emit func(t *Task, word string, split int)
}

func (m wordMapper) Map(split int) error {
	if m.beforeSplit != nil {
		if err := m.beforeSplit(split); err != nil {
			return err
		}
	}
	for _, word := range m.words(split) {
		m.emit(m.task, word, split)
		m.task.Count("words", 1)
	}
	return nil
}

func (wordMapper) Flush() error { return nil }
func (wordMapper) Close()       {}

func (c corpus) mapped(j *Job, stage StageID, order Order, emit func(*Task, string, int)) *Dataset {
	return j.Map(stage, c, order, func(t *Task) (Mapper, error) { return wordMapper{c, t, emit}, nil })
}

func (c corpus) reached(stage string) error {
	if c.beforeRange == nil {
		return nil
	}
	return c.beforeRange(stage)
}

func (c corpus) each(visit func(word string, split int)) {
	for split := range c.Splits() {
		for _, word := range c.words(split) {
			visit(word, split)
		}
	}
}

func (c corpus) tally() (counts map[string]uint64, sorted []string, total int) {
	counts = map[string]uint64{}
	c.each(func(word string, _ int) { counts[word]++; total++ })
	return counts, slices.Sorted(maps.Keys(counts)), total
}

func number(n uint64) []byte { return binary.BigEndian.AppendUint64(nil, n) }

var summed = Order{Combine: func(_, total, value []byte) []byte {
	return binary.BigEndian.AppendUint64(total[:0], binary.BigEndian.Uint64(total)+binary.BigEndian.Uint64(value))
}}

func (c corpus) counted(j *Job) *Dataset {
	return c.mapped(j, 1, summed, func(t *Task, word string, _ int) { t.Emit([]byte(word), number(1)) })
}

var lines = output.Schema{Columns: []output.Column{{Name: "line", Type: output.Text}}}

func writeLine(out *output.Rows, format string, args ...any) {
	out.String(fmt.Sprintf(format, args...))
	out.EndRow()
}

// testJob is a job, and a plain way to its answer.
type testJob struct {
	run  func(corpus, *Job) error
	want func(corpus, *strings.Builder)
}

var testJobs = map[string]testJob{
	"count, then rank by count": {
		func(c corpus, j *Job) error {
			ranked := c.counted(j).Then(2, Order{Cut: CutAnywhere}, func(t *Task, in *Records) error {
				for in.Next() {
					t.Emit(number(^binary.BigEndian.Uint64(in.Value())), in.Key())
				}
				return c.reached("ranking")
			})
			return ranked.Write(lines, func(_ *Task, in *Records, out *output.Rows) error {
				for place := in.Before(); in.Next(); place++ {
					writeLine(out, "%d %s %d of %d", place, in.Value(), ^binary.BigEndian.Uint64(in.Key()), j.Counters()["words"])
				}
				return c.reached("writing")
			})
		},
		func(c corpus, want *strings.Builder) {
			counts, words, total := c.tally()
			slices.SortStableFunc(words, func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
			for place, word := range words {
				fmt.Fprintf(want, "%d %s %d of %d\n", place, word, counts[word], total)
			}
		},
	},
	"index in input order": {
		func(c corpus, j *Job) error {
			index := c.mapped(j, 1, Order{}, func(t *Task, word string, split int) { t.Emit([]byte(word+"\x00"), fmt.Append(nil, " ", split)) })
			return index.Write(lines, func(_ *Task, in *Records, out *output.Rows) error {
				for in.NextGroup() {
					var splits []byte
					for in.NextInGroup() {
						splits = append(splits, in.Value()...)
					}
					writeLine(out, "%s%s", bytes.TrimSuffix(in.Group(), []byte{0}), splits)
				}
				return c.reached("writing")
			})
		},
		func(c corpus, want *strings.Builder) {
			index := map[string][]byte{}
			c.each(func(word string, split int) { index[word] = fmt.Append(index[word], " ", split) })
			for _, word := range slices.Sorted(maps.Keys(index)) {
				fmt.Fprintf(want, "%s%s\n", word, index[word])
			}
		},
	},
	"share of its group, by order inversion": {
		func(c corpus, j *Job) error {
			order := Order{Combine: summed.Combine, Group: func([]byte) int { return 2 }, Cut: CutWithLeads}
			return c.mapped(j, 1, order, func(t *Task, word string, _ int) {
				t.Emit([]byte(word[:2]), number(1))
				t.Emit([]byte(word[:2]+word), number(1))
			}).Write(lines, func(_ *Task, in *Records, out *output.Rows) error {
				for in.NextGroup() && in.NextInGroup() {
					for total := binary.BigEndian.Uint64(in.Value()); in.NextInGroup(); {
						writeLine(out, "%s %d/%d", in.Key()[2:], binary.BigEndian.Uint64(in.Value()), total)
					}
				}
				return c.reached("writing")
			})
		},
		func(c corpus, want *strings.Builder) {
			totals := map[string]int{}
			c.each(func(word string, _ int) { totals[word[:2]]++ })
			counts, words, _ := c.tally()
			for _, word := range words {
				fmt.Fprintf(want, "%s %d/%d\n", word, counts[word], totals[word[:2]])
			}
		},
	},
	"broadcast, then map only": {
		func(c corpus, j *Job) error {
			counts, counted := map[string]uint64{}, c.counted(j).Keep()
			for parity := range byte(2) {
				err := counted.Broadcast(func(_, value []byte) bool { return value[7]%2 == parity }, func(key, value []byte) error {
					counts[string(key)] += binary.BigEndian.Uint64(value)
					return nil
				})
				if err != nil {
					return err
				}
			}
			return c.mapped(j, 2, Order{Cut: CutBySplit}, func(t *Task, word string, _ int) {
				t.Emit([]byte(word), fmt.Append(nil, counts[word]))
			}).Write(lines, func(_ *Task, in *Records, out *output.Rows) error {
				for in.Next() {
					writeLine(out, "%d %s %s", in.Index(), in.Key(), in.Value())
				}
				return c.reached("writing")
			})
		},
		func(c corpus, want *strings.Builder) {
			counts, _, _ := c.tally()
			c.each(func(word string, split int) { fmt.Fprintf(want, "%d %s %d\n", split, word, counts[word]) })
		},
	},
}

const rankingJob = "count, then rank by count"

var jobNames = slices.Sorted(maps.Keys(testJobs))

func (c corpus) run(ctx context.Context, name string, ranks int, options Options) (string, error) {
	var result bytes.Buffer
	options.Output.Stdout = &result
	err := RunInProcess(ctx, ranks, options, func(j *Job) error { return testJobs[name].run(c, j) })
	return result.String(), err
}

func (c corpus) want(name string) string {
	var want strings.Builder
	testJobs[name].want(c, &want)
	return want.String()
}
