package sortpartition

import (
	"bytes"
	"context"

	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/runs"
)

// Rule says where and how runs are cut. The zero value cuts between any two keys.
type Rule struct {
	// Group returns the length of the start that a key shares with its group.
	// No group's start may be the start of another's. Cuts fall between groups.
	Group func(key []byte) int
	// Leads, with Group, allows cuts inside a group. Records whose key has nothing
	// or a zero byte after the group's start lead it, and go to every slice of it.
	Leads bool
	// WithinKeys, without Group, allows cuts among records that have one key.
	WithinKeys bool
	// ByBytes, without WithinKeys, makes slices even in bytes and not in records.
	ByBytes bool
	// Rough lets slices differ by tens of percent, and is quicker for it.
	Rough bool
	// Threads is how many runs may be searched at once.
	Threads int
}

// Cut is where one slice ends and the next starts. All ranks see the same cuts.
type Cut struct {
	// Key is the first key after the cut, or a place just before it.
	Key []byte
	// End says that the cut is after every key.
	End bool
	// Position is the number of records, or bytes, before the cut, on all ranks.
	Position int64
	// Straddled is how many of those have Key, which then has
	// records on both sides.
	Straddled int64

	leads []byte // the group that the cut falls inside, if any
}

func cutAt(bound runs.Bound, position int64) Cut {
	return Cut{Key: bound.Key, End: bound.End, Position: position}
}

func (r Rule) measure() runs.Measure { return runs.Measure(r.ByBytes) }

func (r Rule) keepsGroups() bool { return r.Group != nil && !r.Leads }

// unit returns the part of key that names what a cut may not divide.
func (r Rule) unit(key []byte) []byte {
	if r.keepsGroups() {
		return key[:r.Group(key)]
	}
	return key
}

func (r Rule) after(unit []byte) runs.Bound {
	if r.keepsGroups() {
		return runs.AfterPrefix(unit)
	}
	return runs.AfterKey(unit)
}

// Partition cuts this rank's runs into parts slices, at least one, at keys that
// the ranks choose together so that the slices are even over all of them. It
// takes over the runs. The cuts include the start and the end, so slice k lies
// between cuts k and k+1.
func Partition(ctx context.Context, comm Collective, own Runs, rule Rule, parts int) ([]Runs, []Cut, error) {
	found, err := findSplitters(ctx, comm, own, rule, parts)
	if err != nil {
		return nil, nil, err
	}
	cuts := make([]Cut, parts+1)
	cuts[parts] = Cut{End: true, Position: found.total}
	for i := parts - 1; i > 0; i-- {
		cuts[i] = rule.cut(found.searches[i-1], cuts[parts])
		if cuts[i].Position > cuts[i+1].Position {
			cuts[i] = cuts[i+1]
		}
	}
	if rule.Leads {
		if err := placeLeads(ctx, comm, own, rule, cuts[1:parts]); err != nil {
			return nil, nil, err
		}
	}
	ordinals, err := locateCuts(ctx, comm, own, rule.Threads, cuts)
	if err != nil {
		return nil, nil, err
	}
	byRun := make([]Runs, len(own))
	err = parallel.Each(ctx, max(rule.Threads, 1), len(own), func(_ context.Context, _, i int) (err error) {
		byRun[i], err = cutRun(own[i], cuts, ordinals[i])
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	slices := make([]Runs, parts)
	for _, ofRun := range byRun {
		for i, part := range ofRun {
			if part.Len() > 0 {
				slices[i] = append(slices[i], part)
			}
		}
	}
	own.Release()
	return slices, cuts, nil
}

func (r Rule) cut(one search, end Cut) Cut {
	at := one.found
	if at == nil {
		at = one.high
	}
	switch {
	case at == nil:
		return end
	case one.target <= at.before || one.target >= at.after || r.Leads:
	case r.WithinKeys:
		return Cut{Key: at.key, Position: one.target, Straddled: one.target - at.before}
	case at.after-one.target < one.target-at.before:
		return cutAt(r.after(at.key), at.after)
	}
	return Cut{Key: at.key, Position: at.before}
}

// placeLeads moves a cut to the start of its group unless the group has
// ordinary records on both sides, so that no slice holds copied leads alone.
func placeLeads(ctx context.Context, comm Collective, own Runs, rule Rule, cuts []Cut) error {
	var bounds []runs.Bound
	group := make([]int, len(cuts)) // where each cut's group stands in bounds
	for i, cut := range cuts {
		if cut.End {
			cuts = cuts[:i]
			break
		}
		start := cut.Key[:rule.Group(cut.Key)]
		if len(bounds) == 0 || !bytes.Equal(bounds[len(bounds)-2].Key, start) {
			bounds = append(bounds, runs.Bound{Key: start}, afterLeads(start))
		}
		group[i] = len(bounds) - 2
	}
	counts, err := countEverywhere(ctx, comm, own, rule, bounds)
	if err != nil {
		return err
	}
	for i := range cuts {
		if start := bounds[group[i]]; cuts[i].Position <= counts[group[i]+1] {
			cuts[i] = cutAt(start, counts[group[i]])
		} else {
			cuts[i].leads = append([]byte{}, start.Key...)
		}
	}
	return nil
}

func afterLeads(group []byte) runs.Bound {
	return runs.Bound{Key: append(group[:len(group):len(group)], 1)}
}

// locateCuts returns, for each run, the number of its records before each cut.
func locateCuts(ctx context.Context, comm Collective, own Runs, threads int, cuts []Cut) ([][]int64, error) {
	bounds, ends := make([]runs.Bound, len(cuts)), []runs.Bound{}
	for i, cut := range cuts {
		bounds[i] = runs.Bound{Key: cut.Key, End: cut.End}
		if cut.Straddled > 0 {
			ends = append(ends, runs.AfterKey(cut.Key))
		}
	}
	ordinals, err := runs.Locate(ctx, own, threads, runs.InRecords, bounds)
	if err != nil || len(ends) == 0 {
		return ordinals, err
	}
	endOrdinals, err := runs.Locate(ctx, own, threads, runs.InRecords, ends)
	if err != nil {
		return nil, err
	}
	return ordinals, shareStraddled(ctx, comm, cuts, ordinals, endOrdinals)
}

// shareStraddled moves ordinals into the records of straddling keys. Those of
// the lower ranks and earlier runs go before the cut.
func shareStraddled(ctx context.Context, comm Collective, cuts []Cut, ordinals, endOrdinals [][]int64) error {
	var straddling []int
	var held []int64
	for at, cut := range cuts {
		if cut.Straddled > 0 {
			var count int64
			for run := range ordinals {
				count += endOrdinals[run][len(held)] - ordinals[run][at]
			}
			straddling, held = append(straddling, at), append(held, count)
		}
	}
	heldBelow, err := comm.SumBefore(ctx, held...)
	if err != nil {
		return err
	}
	for i, at := range straddling {
		wanted := max(0, cuts[at].Straddled-heldBelow[i])
		for run := range ordinals {
			taken := min(wanted, endOrdinals[run][i]-ordinals[run][at])
			ordinals[run][at] += taken
			wanted -= taken
		}
	}
	return nil
}

// cutRun returns the run's part of each slice.
func cutRun(run Run, cuts []Cut, ordinals []int64) (Runs, error) {
	parts, err := runs.Between(run, ordinals...)
	if err != nil {
		return nil, err
	}
	for i := range parts {
		if group := cuts[i].leads; group != nil && cuts[i].Position < cuts[i+1].Position {
			span, err := runs.Positions(run, runs.InRecords, runs.Bound{Key: group}, afterLeads(group))
			if err != nil {
				return nil, err
			}
			leads, err := runs.Between(run, span...)
			if err != nil {
				return nil, err
			}
			parts[i] = runs.Concat(leads[0], parts[i])
		}
	}
	return parts, nil
}
