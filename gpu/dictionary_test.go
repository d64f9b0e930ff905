//go:build cuda

package gpu

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/rankfold/rankfold/internal/gpu/cuda"
	"github.com/rankfold/rankfold/internal/gpu/dictionary"
	"github.com/rankfold/rankfold/internal/words"
)

var openOnce = sync.OnceValues(func() (*Device, error) { return Open(0) })

func device(t testing.TB) *Device { return must(openOnce())(t) }

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tally is a sink that counts n-grams, and checks their order.
type tally struct {
	query  dictionary.Query
	mutex  sync.Mutex
	counts map[string]uint64
	last   map[int]string // by worker

	folded, drains, outOfOrder int
}

func (s *tally) Fold(_ int, token []byte, count uint64, yield func([]byte)) {
	words.Standard().NewScanner().Tally(token, count, yield)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.folded++
}

func (s *tally) Take(text *dictionary.Text) error {
	s.drains++
	if s.query.Longest == 1 {
		return cmp.Or(text.Words(s.add), s.end())
	}
	return text.Grams(s.query, s.add, s.end)
}

func (s *tally) add(worker int, r *dictionary.Record) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if string(r.Text) <= s.last[worker] {
		s.outOfOrder++
	}
	s.last[worker] = string(r.Text)
	s.counts[string(r.Text)] += r.Count
}

func (s *tally) end() error {
	clear(s.last)
	return nil
}

// plainCounts counts the n-grams of each context.
func plainCounts(contexts [][]byte, shortest, longest int) map[string]uint64 {
	counts := map[string]uint64{}
	for _, context := range contexts {
		var all []string
		for word := range words.Standard().NewScanner().Words(context) {
			all = append(all, string(word))
			for length := shortest; length <= min(longest, len(all)); length++ {
				counts[strings.Join(all[len(all)-length:], " ")]++
			}
		}
	}
	return counts
}

// room is what a test gives a dictionary.
type room struct {
	workers                int
	deviceBytes, hostBytes int64
}

var roomy, cramped = room{3, 256 << 20, 1 << 20}, room{2, 256 << 10, 64 << 10}

// deviceCounts has each worker feed some of the contexts.
func deviceCounts(device *cuda.Device, in room, query dictionary.Query, contexts [][]byte) (*tally, error) {
	options := dictionary.Options{Workers: in.workers, DeviceBytes: in.deviceBytes}
	if query.Longest > 1 {
		options.Keeps = dictionary.Order
	}
	card := dictionary.NewCard(device, in.hostBytes)
	defer card.Close()
	d, err := card.New(options)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	sink := &tally{query: query, counts: map[string]uint64{}, last: map[int]string{}}
	var group errgroup.Group
	for worker := range in.workers {
		group.Go(func() error {
			feed, err := d.NewFeed(sink)
			if err != nil {
				return err
			}
			defer feed.Close()
			for k := worker; k < len(contexts); k += in.workers {
				if err := errors.Join(feed.Add(contexts[k]), feed.Break(0)); err != nil {
					return err
				}
			}
			return feed.Flush()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return sink, d.Drain(sink, true)
}

func inContexts(text []byte) (contexts [][]byte) {
	for chunk := range slices.Chunk(text, 20_000) {
		contexts = append(contexts, bytes.ToValidUTF8(chunk, nil), nil)
	}
	return contexts
}

// awkwardTexts returns texts of about size bytes, by name.
func awkwardTexts(size int) map[string][]byte {
	random := rand.New(rand.NewPCG(3, 4))
	repeat := func(piece func() string) (text []byte) {
		for len(text) < size {
			text = append(text, piece()...)
		}
		return text
	}
	pieces := []string{"a", "Z", "9", "é", "É", " ", " ", "'a", ".B", ",1", ".. ", "' ", "-", "中", "の", "ア", "\n", "@[`{/:", "\u0301"}
	return map[string][]byte{
		"mixed":    repeat(func() string { return pieces[random.IntN(len(pieces))] }),
		"bytes":    repeat(func() string { return string([]byte{byte(random.Uint32())}) }),
		"distinct": repeat(func() string { return fmt.Sprintf("%x ", random.Uint32()) }),
		"one word": repeat(func() string { return "the " }),
		"lengths":  repeat(func() string { return strings.Repeat("x", random.IntN(130)) + " " }),
		"prefixes": repeat(func() string { return fmt.Sprintf("samebegi%08d%d ", random.IntN(9), random.IntN(99)) }),
		"huge":     repeat(func() string { return strings.Repeat("Ab", random.IntN(9000)) + " and " }),
		"han":      repeat(func() string { return string(rune(0x4E00+random.IntN(3000))) + " "[:random.IntN(50)/49] }),
	}
}

func TestDictionaryAgreesWithThePlainVersion(t *testing.T) {
	for name, text := range awkwardTexts(sized(60<<10, 300<<10)) {
		contexts := inContexts(text)
		for _, c := range []struct {
			room
			shortest, longest int
		}{{roomy, 1, 1}, {cramped, 1, 1}, {roomy, 7, 7}, {cramped, 1, 2}} {
			query := dictionary.Query{Shortest: c.shortest, Longest: c.longest}
			got := must(deviceCounts(device(t).card, c.room, query, contexts))(t)
			if want := plainCounts(contexts, c.shortest, c.longest); !maps.Equal(want, got.counts) {
				t.Errorf("%s, %+v: %d different n-grams, want %d, or other counts", name, c, len(got.counts), len(want))
			}
			if got.outOfOrder > 0 {
				t.Errorf("%s, %+v: %d n-grams are out of order", name, c, got.outOfOrder)
			}
			if name == "distinct" && (got.folded > 0 || (got.drains > 1) != (c.room == cramped)) {
				t.Errorf("%+v: the host folded %d plain tokens, in %d drains", c, got.folded, got.drains)
			}
		}
	}
}

func TestTokenCounterGivesEveryToken(t *testing.T) {
	long, got := strings.Repeat("long", 9), map[string]uint64{}
	counter := must(device(t).NewTokenCounter(false, func(token []byte, count uint64) { got[string(token)] += count }))(t)
	defer counter.Close()
	for range 2 {
		check(t, counter.Add([]byte("One, two; TWO été 3.5 "+long)))
		check(t, counter.Add([]byte("one")))
		check(t, counter.Flush())
	}
	if want := (map[string]uint64{"one": 4, "two": 4, "été": 2, "3.5": 2, long: 2}); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// skewed returns contexts in which a few of a small number of words are frequent.
func skewed(count int, skew float64) [][]byte {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), skew, 1, 500)
	var text []byte
	for range count {
		text = fmt.Appendf(text, "w%d ", zipf.Uint64())
	}
	return inContexts(text)
}

func TestOnlyUnwantedNGramsAreLeftOut(t *testing.T) {
	// With little memory the places are sorted in slices, and with much skew one n-gram fills several.
	inSlices := roomy
	inSlices.deviceBytes = 9 << 20
	for _, skew := range []float64{1.1, 5} {
		contexts := skewed(150_000, skew)
		all := plainCounts(contexts, 2, 3)
		byCount := slices.Sorted(maps.Values(all))
		for _, wanted := range []dictionary.Query{{Top: 10}, {MinCount: 3}, {Top: 1 << 40}} {
			wanted.Shortest, wanted.Longest = 2, 3
			least := wanted.MinCount
			if wanted.Top > 0 {
				least = byCount[max(int64(len(all))-wanted.Top, 0)]
			}
			got := must(deviceCounts(device(t).card, inSlices, wanted, contexts))(t).counts
			for gram, count := range all {
				if got[gram] != count && (count >= least || got[gram] != 0) {
					t.Fatalf("skew %v, %+v: %q has %d, want %d", skew, wanted, gram, got[gram], count)
				}
			}
			if len(got) > len(all) || skew < 2 && wanted.Top == 10 && len(got) > len(all)/10 {
				t.Errorf("skew %v, %+v: kept %d of %d", skew, wanted, len(got), len(all))
			}
		}
	}
}

// stingyDriver asks for far too much memory in one of the allocations.
type stingyDriver struct {
	cuda.Driver
	untilFailure atomic.Int64
}

type stingyQueue struct {
	cuda.Queue
	driver *stingyDriver
}

func (d *stingyDriver) size(bytes int) int {
	if d.untilFailure.Add(-1) == 0 {
		return 1 << 45
	}
	return bytes
}

func (d *stingyDriver) NewQueue(ptx string, deviceBytes, pinnedBytes int) (cuda.Queue, cuda.Address, []byte, error) {
	q, memory, pinned, err := d.Driver.NewQueue(ptx, d.size(deviceBytes), pinnedBytes)
	return stingyQueue{q, d}, memory, pinned, err
}

func (q stingyQueue) Allocate(bytes int) cuda.Address { return q.Queue.Allocate(q.driver.size(bytes)) }

func TestRunningOutOfMemoryAnywhereIsAnError(t *testing.T) {
	contexts := append(skewed(3000, 1.1), []byte("Été, "+strings.Repeat("long", 9)))
	for failing := int64(1); ; failing++ {
		stingy, d := &stingyDriver{Driver: device(t).card.Driver}, *device(t).card
		stingy.untilFailure.Store(failing)
		d.Driver = stingy
		_, err := deviceCounts(&d, room{3, 16 << 20, 1 << 20}, dictionary.Query{Shortest: 2, Longest: 2, Top: 5}, contexts)
		if stingy.untilFailure.Load() > 0 {
			check(t, err)
			return
		}
		if !errors.Is(err, cuda.ErrFull) {
			t.Fatalf("allocation %d failed, and the error is %v", failing, err)
		}
	}
}
