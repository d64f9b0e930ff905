package ngram

import (
	"bytes"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

const (
	breakMark = numbers.Break
	// noStart marks a word that only continues n-grams. A break has that bit too.
	noStart = 1 << 31

	// bytesPerPlace is a number, its entry in the sort, and room to sort that.
	bytesPerPlace = 4 + 8 + 8
	fewestPlaces  = 4 * longest
	// mostPlaces leaves an entry room for two words of a vocabulary of a million.
	mostPlaces = 1 << 24

	// The parts of a thread's memory. A batch's ranks and spellings take a lexicon's again.
	placesShare  = 3
	lexiconShare = 8
)

// Options say what a Counter counts.
type Options struct {
	Lengths Lengths
	Filter  *Filter // nil counts every n-gram
	// Begin, if set, is called for each document or piece of one, and says whether it
	// counts. It may call Flush. Those that count are a batch's documents, in order.
	Begin func(*input.Document) (wanted bool)
	// Take is given each batch, and must not keep it.
	Take func(*Batch)
}

// Counter counts n-grams on one goroutine. Each belongs to the split that holds its first word.
type Counter struct {
	Options
	borrower
	task    numbers.Task
	scanner *numbers.Scanner
	lexicon *numbers.Lexicon

	words     []uint32
	settled   int // the n-grams that start before this place are whole, and filtered
	documents []uint32
	sieve     sieve
}

// NewCounter returns a counter, which must be closed.
func NewCounter(text numbers.Text, task numbers.Task, options Options) *Counter {
	budget := task.Memory()
	places := min(max(budget.Limit()/placesShare/bytesPerPlace, fewestPlaces), mostPlaces)
	c := &Counter{
		Options: options, task: task, lexicon: numbers.NewLexicon(budget, budget.Limit()/lexiconShare),
		words: memory.Alloc[uint32](budget, int(places))[:0],
	}
	sink := numbers.Sink{Number: c.lexicon.Number, Add: c.add, WantsMore: c.wantsMore, Borrow: c.borrow}
	if options.Begin != nil {
		sink.Begin = c.begin
	}
	c.scanner = numbers.NewScanner(text, task, sink)
	return c
}

// Map counts a split.
func (c *Counter) Map(split int) error { return c.scanner.Scan(split) }

// Flush hands over all that has been counted, and the warnings. It comes between documents.
func (c *Counter) Flush() error {
	c.takeBatch(false)
	c.scanner.Report(c.task)
	return c.task.Err()
}

// Close frees the counter.
func (c *Counter) Close() {
	c.scanner.Close()
	c.lexicon.Close()
	memory.Free(c.task.Memory(), c.words)
}

func (c *Counter) begin(document *input.Document) bool {
	wanted := c.Begin(document)
	if wanted {
		c.documents = append(c.documents, uint32(len(c.words)))
	}
	return wanted
}

func (c *Counter) add(own []uint32) error {
	if len(own) == 0 {
		return nil
	}
	c.note(own, c.Lengths.Longest())
	c.append(own)
	if c.lexicon.IsFull() {
		c.takeBatch(true)
		c.renumber()
	}
	return nil
}

func (c *Counter) borrow(number uint32) error {
	c.wanted--
	c.append([]uint32{number | noStart})
	return nil
}

func (c *Counter) append(more []uint32) {
	for len(more) > 0 {
		if len(c.words) == cap(c.words) {
			c.takeBatch(true)
		}
		size := min(len(more), cap(c.words)-len(c.words))
		c.words, more = append(c.words, more[:size]...), more[size:]
		c.settle()
	}
}

// settle moves on to the last place at which the longest n-gram is whole or cut off.
func (c *Counter) settle() {
	end := len(c.words)
	for end > max(c.settled, len(c.words)-c.Lengths.longestExtra) && c.words[end-1] != breakMark {
		end--
	}
	if c.Filter != nil {
		kept := c.sieve.sift(c.Filter, c.Lengths, c.lexicon.Hashes(), c.words[c.settled:], end-c.settled)
		c.words = append(c.words[:c.settled+kept], c.words[end:]...)
		end = c.settled + kept
	}
	c.settled = end
}

// takeBatch hands over the settled places, and starts the next batch with the others.
func (c *Counter) takeBatch(goesOn bool) {
	unsettled := append([]uint32(nil), c.words[c.settled:]...)
	if c.settled > 0 || len(c.documents) > 0 {
		batch := newBatch(c, goesOn && len(c.documents) > 0)
		c.Take(batch)
		batch.close()
		c.documents = c.documents[:0]
		if batch.GoesOn {
			c.documents = append(c.documents, 0)
		}
	}
	c.words, c.settled, c.sieve.covered = append(c.words[:0], unsettled...), 0, 0
}

// renumber empties the lexicon of all but the few words that are unsettled.
func (c *Counter) renumber() {
	var held [][]byte
	for _, number := range c.words {
		held = append(held, bytes.Clone(c.lexicon.Word(number&^noStart)))
	}
	c.lexicon.Clear()
	c.scanner.Forget()
	for i, word := range held {
		number, _ := c.lexicon.Number(word)
		c.words[i] = c.words[i]&noStart | number
	}
}
