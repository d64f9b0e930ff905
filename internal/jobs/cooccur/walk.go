package cooccur

import (
	"slices"

	"github.com/rankfold/rankfold/internal/runs"
)

// eachContext calls visit with each context of a batch, and the number of its
// words that are owned.
func eachContext(tokens []uint32, visit func(context []uint32, owned int)) {
	for rest := tokens[1:]; len(rest) > 0; {
		length := slices.Index(rest, contextEnd)
		owned := length
		for owned > 0 && rest[owned-1] >= borrowed {
			owned--
		}
		visit(rest[:length], owned)
		rest = rest[length+1:]
	}
}

// eachPair calls visit for every weight that a batch adds to a cell.
func (w *window) eachPair(tokens []uint32, visit func(left, right uint32, weight uint64)) {
	eachContext(tokens, func(context []uint32, owned int) {
		for i, earlier := range context[:owned] {
			for gap, later := range context[i+1 : min(i+1+w.reach, len(context))] {
				visit(earlier, later&^borrowed, w.weights[gap])
				if !w.ordered {
					visit(later&^borrowed, earlier, w.weights[gap])
				}
			}
		}
	})
}

// eachMarginal calls visit for every word of a batch, with what it adds to the
// sums of its row and of its column. It visits no pair.
func (w *window) eachMarginal(tokens []uint32, visit func(id uint32, row, column amount)) {
	eachContext(tokens, func(context []uint32, owned int) {
		for i, token := range context {
			var asEarlier amount
			asLater := w.within[min(i, w.reach)]
			if i < owned {
				asEarlier = w.within[min(len(context)-1-i, w.reach)]
			} else {
				asLater = asLater.Minus(w.within[min(i-owned, w.reach)])
			}
			if w.ordered {
				visit(token&^borrowed, asEarlier, asLater)
			} else {
				both := asEarlier.Plus(asLater)
				visit(token&^borrowed, both, both)
			}
		}
	})
}

// addMarginals is a faster eachMarginal for sums that are held by id. Unless the
// window is ordered, the rows and the columns are the same.
func (w *window) addMarginals(tokens []uint32, rows, columns *amounts) {
	const ahead = 32
	within, reach := w.within, w.reach
	start, fetched := 1, 0 // places in tokens
	eachContext(tokens, func(context []uint32, owned int) {
		for i, id := range context[:owned] {
			if start+i+ahead > fetched && fetched < len(tokens) {
				runs.PrefetchItems(rows.low, tokens[fetched:min(fetched+ahead, len(tokens))])
				fetched += ahead
			}
			asEarlier, asLater := within[min(len(context)-1-i, reach)], within[min(i, reach)]
			if w.ordered {
				rows.add(id, asEarlier)
				columns.add(id, asLater)
			} else {
				rows.add(id, asEarlier.Plus(asLater))
			}
		}
		for i, token := range context[owned:] {
			columns.add(token&^borrowed, within[min(owned+i, reach)].Minus(within[min(i, reach)]))
		}
		start += len(context) + 1
	})
}
