// Package sortpartition is the first half of a distributed sort. Each rank sorts
// its records into runs with a [Sorter]. [Partition] then has the ranks choose
// splitters together, and cuts each rank's runs into one slice for each rank.
// Package shuffle sends the slices on, and a [Merger] reads what arrives.
//
// Keys and values are bytes, and keys sort as by [bytes.Compare].
package sortpartition

import (
	"context"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/runs"
)

type (
	// Run is a sequence of records in a [Store], in key order. The zero value is
	// empty. Len counts its records, and Bytes their size. Whoever holds a run
	// calls Release, or hands it on.
	Run = runs.Run
	// Runs is several runs, whose keys may overlap. It has the methods of a [Run],
	// and Share, which returns the same runs for a second holder to release.
	Runs = runs.List
	// Store holds one rank's runs: in memory up to a limit, and then in a spill
	// file, of which SpilledBytes tells. It is safe for concurrent use. Close
	// frees it, with all its runs.
	Store = runs.Store
	// SpillFile is what a [Store] needs of an *os.File.
	SpillFile = runs.SpillFile
	// Merger reads runs as one sorted sequence: call Next until it returns false,
	// read the fields Key and Value after each call, then check Err and call Close.
	Merger = runs.Merger
	// Combine folds value into total, the two being values of one key, and returns
	// the new total. It may change total or append to it, and must not keep or
	// return value. The result may not depend on the order or grouping of values.
	Combine = runs.Combine
	// Budget is the memory that a [Sorter] may use. Several may share one. Limit,
	// Used and Available are in bytes, and Charge counts some that you hold yourself.
	Budget = memory.Budget
)

// NewStore returns a store that keeps up to limit bytes in memory. It calls
// create, once, when it first needs a spill file.
func NewStore(limit int64, create func() (SpillFile, error)) *Store {
	return runs.NewStore(limit, create)
}

// NewBudget returns a budget of limit bytes.
func NewBudget(limit int64) *Budget { return memory.NewBudget(limit) }

// NewMerger returns a merger that takes over the runs, and gives back their memory
// and disk as it goes. It gives each key once, if combine is not nil.
func NewMerger(ctx context.Context, sorted Runs, combine Combine) *Merger {
	return runs.NewMerger(ctx, sorted, combine)
}

// Collective is what [Partition] needs of a group of ranks. All ranks make the same
// calls in the same order.
type Collective interface {
	// Rank returns this rank's number, from 0.
	Rank() int
	// Sum returns the sums of each rank's values, place by place.
	Sum(ctx context.Context, values ...int64) ([]int64, error)
	// SumBefore is Sum over the ranks below this one.
	SumBefore(ctx context.Context, values ...int64) ([]int64, error)
	// Gather returns every rank's data, by rank, on rank 0, and nil elsewhere.
	Gather(ctx context.Context, data []byte) ([][]byte, error)
	// Broadcast returns rank 0's data on every rank.
	Broadcast(ctx context.Context, data []byte) ([]byte, error)
}
