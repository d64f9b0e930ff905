// Package dictionary counts text on a GPU. A [Dictionary] holds the tokens of all of a
// rank's threads. When it is drained they become a [Text]: words that are ranked by their
// bytes. Its n-grams, counts by document and pairs are then sorted and reduced there.
package dictionary

import (
	"cmp"
	"sync"

	"github.com/rankfold/rankfold/internal/gpu/cuda"
)

// These mirror kernels/count.cu and tokens.cuh.
const (
	usedSlotsField address = 8 * iota
	longWordsField
	plainTokensField
	otherTokensField
	markedCellsField
	statusBytes = 8 * iota
)

const (
	slotBytes    = 32
	keyBytes     = 24
	stretchBytes = 32

	countThreads      = 512
	textBytesPerBlock = 64 << 10

	largestBatch  = 32 << 20
	smallestBatch = 16 << 10
	mostSlots     = 1 << 29 // a rank has 30 bits

	// The parts of DeviceBytes. Ranking the words takes three times the table's again.
	batchShare    = 64 // of all workers
	tableShare    = 8
	sequenceShare = 5
	sortShare     = 3
)

// Keeping is what a dictionary knows of its text.
type Keeping int

// Each kind includes those before it.
const (
	Counts    Keeping = iota // how often each word occurs
	Order                    // the words of each context
	Documents                // the label of each word's document
)

// Options say what a Dictionary keeps, and in how much memory.
type Options struct {
	Keeps Keeping
	// KeepCase leaves ASCII capitals as they are.
	KeepCase bool
	// FoldAll gives Sink.Fold the plain tokens too, as a list of stop words needs.
	FoldAll bool
	// Workers is how many goroutines take its results, and about how many feeds there are.
	Workers int
	// DeviceBytes is about how much of the device's memory may be used.
	DeviceBytes int64
	// LabelBytes is about how much of the host's memory the documents may take.
	LabelBytes int64
}

// Sink is what a Dictionary drains into.
type Sink interface {
	// Fold yields the words of a token that was seen count times. A word is UTF-8, is not
	// empty, and has no byte below '!'. Workers, numbered from 0, call it at the same time.
	Fold(worker int, token []byte, count uint64, yield func(word []byte))
	// Take asks the text for what it needs. The counts of several texts add up.
	Take(*Text) error
}

// Dictionary holds text on the device. It is safe for concurrent use, and each goroutine
// gives it text through a [Feed].
//
// The device cuts text into tokens. White space and most ASCII punctuation end one; any byte
// beyond ASCII is part of one. So no word is cut, but a token may hold several words or none.
// Short tokens of ASCII letters, digits and apostrophes are plain: each is a word. The host
// folds the others, once each. The dictionary grows, and drains itself when it can grow no more.
type Dictionary struct {
	options Options
	card    *Card

	mutex      sync.Mutex
	main       *stream
	status     address
	table      address
	slots      int
	usedSlots  int
	longTokens vector
	sequence   vector // the slot of each token of the text, if it keeps their order
	places     vector // where in it each stretch of a batch begins
	labels     labels
	hasDrained bool
}

// New returns an empty dictionary, which must be closed.
func (c *Card) New(options Options) (*Dictionary, error) {
	main, err := newStream(c.device, statusBytes, c.windowBytes())
	if err != nil {
		return nil, err
	}
	return &Dictionary{options: options, card: c, main: main, status: main.window}, nil
}

// batchBytes leaves most of the table's share to tokens that are already known.
func (o Options) batchBytes() int {
	const tableBytesPerByte = 4 * slotBytes
	fitting := min(o.DeviceBytes/batchShare/int64(o.Workers), o.DeviceBytes/tableShare/tableBytesPerByte)
	return int(min(max(fitting, smallestBatch), largestBatch))
}

// TextBytes returns about how much prose so much of a device's memory holds in order.
func TextBytes(deviceBytes int64) int64 { return deviceBytes / sequenceShare }

func (d *Dictionary) time(step string) (stop func()) { return d.card.device.Timers.OnHost(step) }

// count adds a batch of text that is on the device.
func (d *Dictionary) count(text address, size int, documents *labels, sink Sink) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.usedSlots > 0 && !d.canGrow(size) {
		if err := d.drain(sink, false); err != nil {
			return err
		}
	}
	defer d.time("count a batch")()
	d.labels.take(documents)
	s, stretches := d.main, cuda.DivideUp(size, stretchBytes)
	d.growTable(d.slotsFor(size))
	d.longTokens.reserve(s, 2*size)
	tokens := 0
	if d.options.Keeps >= Order {
		d.places.reserve(s, 8*(stretches+1))
		s.each("measureStretches", stretches, text, uint64(stretches), d.places.start)
		tokens = s.total(d.places.start, stretches)
		d.sequence.reserve(s, 4*tokens)
	}
	s.Launch("countTokens", cuda.DivideUp(size, textBytesPerBlock), countThreads, text, uint64(stretches),
		flag(!d.options.KeepCase), d.table, uint64(d.slots), d.longTokens.start, d.places.start, d.sequence.end(), d.status)
	d.sequence.size += 4 * tokens
	s.Download(s.pinned[:statusBytes], d.status)
	if err := s.Wait(); err != nil {
		return err
	}
	status := cuda.View[int64](s.pinned)
	d.usedSlots, d.longTokens.size = int(status[usedSlotsField/8]), 8*int(status[longWordsField/8])
	return nil
}

// slotsFor returns the size of a table that stays a quarter empty whatever a batch holds.
func (d *Dictionary) slotsFor(size int) int {
	const shortTokens = 1 << 10 // all others take three bytes or more
	slots := max(d.slots, 1)
	for slots/4*3 < d.usedSlots+size/3+shortTokens {
		slots *= 2
	}
	return slots
}

func (d *Dictionary) canGrow(size int) bool {
	slots, limit := d.slotsFor(size), d.options.DeviceBytes
	return slots <= mostSlots && int64(slots*slotBytes+d.longTokens.size) <= limit/tableShare &&
		int64(d.sequence.size) <= limit/sequenceShare && d.labels.bytes() <= d.options.LabelBytes
}

func (d *Dictionary) growTable(slots int) {
	if slots == d.slots {
		return
	}
	s, tokens := d.main, d.sequence.size/4
	table := s.allocateZeros(slots * slotBytes)
	s.each("moveSlots", d.slots, d.table, uint64(d.slots), table, uint64(slots))
	s.each("followSlots", tokens, d.sequence.start, uint64(tokens), d.table)
	s.Free(d.table)
	d.table, d.slots = table, slots
}

// Drain hands the sink all that has been flushed, and forgets it. isEnd says that no
// more text will come.
func (d *Dictionary) Drain(sink Sink, isEnd bool) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.drain(sink, isEnd)
}

func (d *Dictionary) drain(sink Sink, isEnd bool) error {
	s := d.main
	if d.usedSlots == 0 {
		return s.Wait()
	}
	defer d.time("drain")()
	text := &Text{IsAll: isEnd && !d.hasDrained, dictionary: d, main: s}
	d.hasDrained = true
	err := text.prepare(sink)
	s.Free(d.table)
	s.Zero(d.status, statusBytes)
	d.table, d.slots, d.usedSlots, d.longTokens.size = 0, 0, 0, 0
	if err = cmp.Or(err, s.Wait()); err == nil {
		err = sink.Take(text)
	}
	text.release()
	d.labels = labels{}
	return cmp.Or(s.Wait(), err)
}

// Close frees the dictionary, after its feeds, and drops what was not drained.
func (d *Dictionary) Close() { d.main.Close() }
