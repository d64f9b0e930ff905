package overlap

import (
	"iter"
	"slices"

	"github.com/rankfold/rankfold/internal/base/memory"
)

// largestFew is the most items of a set that is gone through for each document. A larger set,
// such as all the items with one prompt, is a crowd: its documents are counted together,
// or the work would be that of all items times all documents.
const largestFew = 16

// owners knows the set of the items that have each run. Most neighbouring runs share one.
type owners struct {
	budget *memory.Budget
	setOf  []uint32  // by run
	sets   []itemSet // the first is empty

	crowds     []uint32 // those of one item after another's, rising
	crowdsEnds []uint32 // by item, after a first 0

	item    uint32 // whose runs are being added
	removes bool
}

// itemSet is an earlier set and one more item.
type itemSet struct {
	rest, item uint32
	grown      uint32 // the last set that was made of this one
	size       uint8  // up to largestFew + 1
	removes    bool   // one of the items is long enough for --clean
	isUsed     bool   // by a run, in the end
}

func newOwners(budget *memory.Budget, places int) owners {
	return owners{budget: budget, setOf: memory.Alloc[uint32](budget, places), sets: memory.Append(budget, nil, itemSet{})}
}

// begin starts the next item.
func (o *owners) begin(item uint32, removes bool) { o.item, o.removes = item, removes }

// add gives the item a run, and reports whether it is new to it.
func (o *owners) add(run uint32) (isNew bool) {
	old := o.setOf[run]
	if o.endsInItem(old) {
		return false
	}
	if set := o.sets[old]; !o.endsInItem(set.grown) {
		o.sets[old].grown = uint32(len(o.sets))
		o.sets = memory.Append(o.budget, o.sets, itemSet{
			rest: old, item: o.item, size: min(set.size, largestFew) + 1, removes: set.removes || o.removes,
		})
	}
	o.setOf[run] = o.sets[old].grown
	return true
}

func (o *owners) endsInItem(set uint32) bool { return set != 0 && o.sets[set].item == o.item }

// finish lists the crowds of each item.
func (o *owners) finish(items int) {
	for _, set := range o.setOf {
		o.sets[set].isUsed = true
	}
	eachMember := func(visit func(crowd, item uint32)) {
		for set := range uint32(len(o.sets)) {
			if o.sets[set].isUsed && o.isCrowd(set) {
				for item := range o.members(set) {
					visit(set, item)
				}
			}
		}
	}
	ends := memory.Alloc[uint32](o.budget, items+2)
	eachMember(func(_, item uint32) { ends[item+2]++ })
	for item := range items {
		ends[item+2] += ends[item+1]
	}
	o.crowds, o.crowdsEnds = memory.Alloc[uint32](o.budget, int(ends[items+1])+1), ends
	eachMember(func(crowd, item uint32) {
		o.crowds[ends[item+1]] = crowd
		ends[item+1]++
	})
}

func (o *owners) isCrowd(set uint32) bool { return o.sets[set].size > largestFew }

func (o *owners) members(set uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for at := set; at != 0 && yield(o.sets[at].item); at = o.sets[at].rest {
		}
	}
}

// isInAny reports whether an item is in one of some crowds, which rise.
func (o *owners) isInAny(item uint32, crowds []uint32) bool {
	return slices.ContainsFunc(o.crowds[o.crowdsEnds[item]:o.crowdsEnds[item+1]], func(own uint32) bool {
		_, found := slices.BinarySearch(crowds, own)
		return found
	})
}

func (o *owners) close() {
	memory.Free(o.budget, o.setOf)
	memory.Free(o.budget, o.sets)
	memory.Free(o.budget, o.crowds)
	memory.Free(o.budget, o.crowdsEnds)
}
