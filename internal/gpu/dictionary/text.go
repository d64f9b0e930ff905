package dictionary

import (
	"math"
	"sync"

	"golang.org/x/sys/cpu"

	"github.com/rankfold/rankfold/internal/gpu/cuda"
)

// mostSorted keeps the numbers of a sort within 32 bits. More would be no faster.
const mostSorted = 1 << 29

// Text is what a Dictionary has held, while Sink.Take runs. Its methods hand their results
// to all workers at once. Each worker gets a stretch of them, in order.
type Text struct {
	// IsAll says that the dictionary has had no other text, and will have none.
	IsAll bool

	dictionary *Dictionary
	main       *stream
	letters    address
	words      ranking
	ranks      address // the sequence of words, if it is kept
	places     int
	documents  documents
	sorter     *sorter
}

func (t *Text) prepare(sink Sink) error {
	d := t.dictionary
	var order labelOrder
	var ordering sync.WaitGroup
	ordering.Go(func() { order = d.labels.order() })
	defer ordering.Wait()
	list, err := d.foldTokens(sink)
	t.letters = list.letters.start
	defer t.main.Free(list.list.start)
	if err != nil {
		return err
	}
	t.words = d.rank(list)
	defer t.main.Free(t.words.rankOf)
	if d.options.Keeps >= Order {
		t.ranks, t.places = d.takeRanks(list, t.words)
	}
	if d.options.Keeps >= Documents {
		ordering.Wait()
		t.findDocuments(order)
	}
	return nil
}

func (t *Text) release() {
	t.main.Free(t.letters, t.words.spellings, t.words.counts, t.ranks, t.documents.byPlace, t.documents.labelOf)
	if t.sorter != nil {
		t.sorter.release()
	}
}

func (t *Text) wordRecords() records {
	return records{words: t.words.spellings, letters: t.letters, length: 1, count: t.words.count, counts: t.words.counts}
}

// Words gives add each word, from a dictionary that keeps only Counts.
func (t *Text) Words(add func(worker int, word *Record)) error {
	return t.dictionary.visit(t.wordRecords(), add, nil)
}

// number returns an array that has the host's number for each rank. The caller frees it.
func (t *Text) number(numberOf func(word []byte) uint32) (address, error) {
	type pending struct {
		numbers []uint32
		_       cpu.CacheLinePad
	}
	defer t.dictionary.time("number the words")()
	all, byWorker := t.main.Allocate(4*t.words.count), make([]pending, t.dictionary.options.Workers)
	var writing sync.Mutex
	return all, t.dictionary.visit(t.wordRecords(), func(worker int, r *Record) {
		var number uint32
		if r.Text[0] != breakByte {
			number = numberOf(r.Text)
		}
		byWorker[worker].numbers = append(byWorker[worker].numbers, number)
	}, func(worker, next int) {
		writing.Lock()
		defer writing.Unlock()
		p := &byWorker[worker]
		t.main.write(all+address(4*(next-len(p.numbers))), cuda.Bytes(p.numbers))
		p.numbers = p.numbers[:0]
	})
}

// slice is the places that are sorted together: of those in a stretch of the sequence,
// the ones whose word is from low up to high.
type slice struct{ first, places, low, high int }

// in returns where the slice begins in an array that has four bytes for each place.
func (s slice) in(array address) address { return array + address(4*s.first)*flag(array != 0) }

// choice says which places of a slice are wanted: see choosePlaces in kernels/grams.cuh.
type choice struct {
	length int
	filter filter
	// items is how many keys a place makes, and itemBytes what each needs beside the sorter.
	items, itemBytes int
}

func (t *Text) choiceArguments(of slice, c choice) []uint64 {
	f := c.filter
	return []uint64{
		of.in(t.ranks), uint64(c.length), uint64(of.low), uint64(of.high), f.passing, uint64(f.length), f.hashOf, uint64(f.bits),
	}
}

// listChosen lists the places of the part that eachSlice has just given, in order.
func (t *Text) listChosen(of slice, c choice, places address) {
	t.main.place("choosePlaces", of.places, places, t.choiceArguments(of, c)...)
}

// eachSlice halves a slice until its keys fit the sorter, and gives use each part and how many
// places it has chosen. It halves the words while it can, so that the parts come in order.
func (t *Text) eachSlice(all slice, c choice, use func(part slice, chosen int) error) error {
	room := t.dictionary.options.DeviceBytes / sortShare / int64(sorterBytes+c.itemBytes)
	capacity := int(min(max(room, tileSize), mostSorted))
	chosen := t.main.measure("choosePlaces", all.places, t.choiceArguments(all, c)...)
	first, second := all, all
	switch keys, isNumbered := chosen*c.items, all.places <= math.MaxUint32; {
	case chosen == 0:
		return t.main.Wait()
	case keys <= capacity && isNumbered:
		t.reserveSorter(min(keys+keys/4, capacity))
		return use(all, chosen)
	case all.high-all.low > 1 && isNumbered:
		t.reserveSorter(capacity)
		first.high = (all.low + all.high) / 2
		second.low = first.high
	default:
		first.places = all.places / 2
		second.first, second.places = all.first+first.places, all.places-first.places
	}
	if err := t.eachSlice(first, c, use); err != nil {
		return err
	}
	return t.eachSlice(second, c, use)
}

func (t *Text) reserveSorter(capacity int) {
	if t.sorter != nil && t.sorter.capacity >= capacity {
		return
	}
	if t.sorter != nil {
		t.sorter.release()
	}
	t.sorter = newSorter(t.main, capacity)
}

// eachStretch cuts the sequence so that no sum over a part needs more than 32 bits for its places.
func (t *Text) eachStretch(use func(slice) error) error {
	const most = 1 << 31
	for first := 0; first < t.places; first += most {
		if err := use(slice{first: first, places: min(most, t.places-first)}); err != nil {
			return err
		}
	}
	return nil
}
