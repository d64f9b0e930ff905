package sortpartition

import (
	"bytes"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/runs"
)

const (
	// A round is barren when all of its samples are too long.
	mostBarrenRounds = 2
	// Every rank sees every sample. So many open cuts get few samples each, which
	// takes more rounds but fewer samples in all.
	mostPerCut, leastPerCut = 8, 3
	cheapSamples            = 256
	mostRounds              = 32
	// longestSample keeps the ranks from passing huge keys around.
	longestSample = 64 << 10
	// A cut may be off by one part of a slice in so many.
	finePrecision  = 200
	roughPrecision = 5
)

// candidate is a sampled key or group, where a cut might fall.
type candidate struct {
	key           []byte
	before, after int64 // records on all ranks before it, and up to its end
}

// search narrows down one cut.
type search struct {
	target    int64
	low, high *candidate // the nearest known on either side; nil at the ends
	found     *candidate
}

// splitters finds keys that cut the ranks' runs evenly. Each round, the ranks
// sample the stretches where cuts are still open, and count together what lies
// before each sample. All ranks see the same numbers, so all decide alike.
//
// Say that two ranks hold 1,000 records, so that the one cut belongs at 500:
//
//	round  samples          records before each    still open
//	1      dog, hat, owl    210, 440, 730          from hat to owl
//	2      ink, lamp, net   468, 499, 655          none: lamp is within 0.5%
type splitters struct {
	comm      Collective
	own       Runs
	rule      Rule
	total     int64
	tolerance int64
	searches  []search
	random    *rand.Rand
}

func findSplitters(ctx context.Context, comm Collective, own Runs, rule Rule, parts int) (*splitters, error) {
	size := own.Len()
	if rule.ByBytes {
		size = own.Bytes()
	}
	total, err := comm.Sum(ctx, size)
	if err != nil {
		return nil, err
	}
	s := &splitters{comm: comm, own: own, rule: rule, total: total[0], searches: make([]search, parts-1)}
	s.tolerance = s.total / int64(parts) / finePrecision
	if rule.Rough {
		s.tolerance = s.total / int64(parts) / roughPrecision
	}
	s.random = rand.New(rand.NewPCG(uint64(comm.Rank()), 0))
	for i := range s.searches {
		// Rounding up fills the low ranks first when there are few records.
		share, spare := s.total/int64(parts), s.total%int64(parts)
		s.searches[i].target = int64(i+1)*share + (int64(i+1)*spare+int64(parts)-1)/int64(parts)
	}
	barrenRounds := 0
	for range mostRounds {
		open := s.openSearches()
		if len(open) == 0 || barrenRounds == mostBarrenRounds {
			break
		}
		candidates, err := s.gatherCandidates(ctx, open)
		if err != nil {
			return nil, err
		}
		if len(candidates) == 0 {
			barrenRounds++
		}
		for _, one := range open {
			one.narrow(candidates, s.tolerance)
		}
	}
	return s, nil
}

func (s *splitters) openSearches() (open []*search) {
	for i := range s.searches {
		if one := &s.searches[i]; one.found == nil && one.target < s.total {
			open = append(open, one)
		}
	}
	return open
}

func (one *search) narrow(candidates []candidate, tolerance int64) {
	next := sort.Search(len(candidates), func(i int) bool { return candidates[i].after > one.target })
	if next > 0 && (one.low == nil || candidates[next-1].after > one.low.after) {
		one.low = &candidates[next-1]
	}
	if next < len(candidates) && (one.high == nil || candidates[next].before < one.high.before) {
		one.high = &candidates[next]
	}
	switch {
	case one.high != nil && one.high.before <= one.target+tolerance:
		one.found = one.high
	case one.low != nil && one.low.before >= one.target-tolerance:
		one.found = one.low
	}
}

func (s *splitters) gatherCandidates(ctx context.Context, open []*search) ([]candidate, error) {
	samples, err := s.sample(ctx, open)
	if err != nil {
		return nil, err
	}
	byRank, err := s.comm.Gather(ctx, samples)
	if err != nil {
		return nil, err
	}
	if samples, err = packDistinct(bytes.Join(byRank, nil)); err == nil {
		samples, err = s.comm.Broadcast(ctx, samples)
	}
	if err != nil {
		return nil, err
	}
	keys, err := unpackKeys(samples)
	if err != nil {
		return nil, err
	}
	bounds := make([]runs.Bound, 0, 2*len(keys))
	for _, key := range keys {
		bounds = append(bounds, runs.Bound{Key: key}, s.rule.after(key))
	}
	counts, err := countEverywhere(ctx, s.comm, s.own, s.rule, bounds)
	if err != nil {
		return nil, err
	}
	candidates := make([]candidate, len(keys))
	for i, key := range keys {
		candidates[i] = candidate{key, counts[2*i], counts[2*i+1]}
	}
	return candidates, nil
}

// packDistinct sorts the samples, and writes each once: a byte that says how much it
// shares with the one before, and the rest.
func packDistinct(samples []byte) (packed []byte, err error) {
	keys, err := cluster.SplitPrefixed(samples)
	slices.SortFunc(keys, bytes.Compare)
	var last, item []byte
	for _, key := range slices.CompactFunc(keys, bytes.Equal) {
		shared := 0
		for shared < min(len(last), len(key), math.MaxUint8) && last[shared] == key[shared] {
			shared++
		}
		item = append(append(item[:0], byte(shared)), key[shared:]...)
		packed, last = cluster.AppendPrefixed(packed, item), key
	}
	return packed, err
}

func unpackKeys(packed []byte) ([][]byte, error) {
	keys, err := cluster.SplitPrefixed(packed)
	var last []byte
	for i, item := range keys {
		if len(item) == 0 || int(item[0]) > len(last) {
			return nil, runs.ErrDamaged
		}
		keys[i] = slices.Clip(slices.Concat(last[:item[0]], item[1:]))
		last = keys[i]
	}
	return keys, err
}

// countEverywhere returns how much of all ranks' runs comes before each of the
// ascending bounds.
func countEverywhere(ctx context.Context, comm Collective, own Runs, rule Rule, bounds []runs.Bound) ([]int64, error) {
	byRun, err := runs.Locate(ctx, own, rule.Threads, rule.measure(), bounds)
	if err != nil {
		return nil, err
	}
	sums := make([]int64, len(bounds))
	for _, positions := range byRun {
		for i, position := range positions {
			sums[i] += position
		}
	}
	return comm.Sum(ctx, sums...)
}

// sample returns this rank's keys at even steps through each open stretch.
func (s *splitters) sample(ctx context.Context, open []*search) (samples []byte, err error) {
	bounds, steps := s.stretches(open)
	next := make([]float64, len(steps))
	for i, step := range steps {
		next[i] = step * s.random.Float64()
	}
	byRun, err := runs.Locate(ctx, s.own, s.rule.Threads, s.rule.measure(), bounds)
	if err != nil {
		return nil, err
	}
	for run, positions := range byRun {
		c := runs.NewCursor(s.own[run])
		for i, step := range steps {
			from, size := positions[2*i], float64(positions[2*i+1]-positions[2*i])
			for ; next[i] < size; next[i] += step {
				key, err := c.KeyAt(s.rule.measure(), from+int64(next[i]))
				if err != nil {
					return nil, err
				}
				if unit := s.rule.unit(key); len(unit) <= longestSample {
					samples = cluster.AppendPrefixed(samples, unit)
				}
			}
			next[i] -= size
		}
	}
	return samples, nil
}

// stretches returns the two bounds of each stretch of keys that holds open
// cuts, and how many records should lie between its samples.
func (s *splitters) stretches(open []*search) (bounds []runs.Bound, steps []float64) {
	samplesPerCut := min(max(cheapSamples/len(open), leastPerCut), mostPerCut)
	for len(open) > 0 {
		first, cuts := open[0], 1
		for cuts < len(open) && open[cuts].low == first.low {
			cuts++
		}
		from, to, size := runs.Bound{}, runs.Bound{End: true}, s.total
		if first.high != nil {
			to, size = runs.Bound{Key: first.high.key}, first.high.before
		}
		if first.low != nil {
			from, size = s.rule.after(first.low.key), size-first.low.after
		}
		bounds, steps = append(bounds, from, to), append(steps, max(1, float64(size)/float64(cuts*samplesPerCut)))
		open = open[cuts:]
	}
	return bounds, steps
}
