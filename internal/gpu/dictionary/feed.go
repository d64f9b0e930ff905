package dictionary

import (
	"errors"

	"github.com/rankfold/rankfold/internal/gpu/cuda"
)

const (
	textMargin = 256 // zeros on either side of a batch
	// mostBatchBytes is what the kernels can number, and the table hold.
	mostBatchBytes = 1 << 30
	// LargestText is what one call of Feed.Add can always take.
	LargestText = mostBatchBytes / 2

	// These mirror kernels/words.cuh.
	breakByte    = 0xFF
	endsDocument = 0x7F
	// MostBorrowed is the limit of Feed.Break.
	MostBorrowed = 99
)

// Feed carries one goroutine's text to a Dictionary: through pinned buffers into a batch
// on the device, which is counted when it is full.
type Feed struct {
	ring       cuda.Ring
	stream     *stream
	dictionary *Dictionary
	sink       Sink
	batch      *vector
	labels     labels // of the batch's documents
	buffered   int
	batchBytes int
	inContext  bool
	inDocument bool
	err        error // the next call returns it
}

// NewFeed returns a feed, which must be closed. If its text finds the dictionary full,
// it drains that into the sink.
func (d *Dictionary) NewFeed(sink Sink) (*Feed, error) {
	s, err := d.card.take()
	if err != nil {
		return nil, err
	}
	f := &Feed{ring: cuda.Ring{Queue: s.Queue, Pinned: s.pinned}, stream: s, dictionary: d, sink: sink, batch: &s.batch}
	f.batchBytes = d.options.batchBytes()
	f.batch.size = 0
	f.batch.reserve(s, f.batchBytes+len(s.pinned))
	f.ring.Zero(f.batch.start, textMargin)
	f.batch.size = textMargin
	if err := f.ring.Wait(); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// IsFull reports whether the batch waits for the context and the document to end, without
// which it goes on growing.
func (f *Feed) IsFull() bool {
	return f.batch.size+f.buffered >= f.batchBytes || f.labels.bytes() > int64(len(f.ring.Pinned))
}

// Room returns the pinned memory to which Add would copy size bytes, or nil. Text
// that is read there needs no copy. It is the caller's until the next call.
func (f *Feed) Room(size int) []byte {
	if size >= len(f.ring.Buffer()) || f.countIfFull() != nil {
		return nil
	}
	if f.buffered+size >= len(f.ring.Buffer()) {
		f.err = f.sendBuffer()
	}
	if f.err != nil {
		return nil
	}
	return f.ring.Buffer()[f.buffered:][:size]
}

// Add counts UTF-8 text, whose end also ends a token.
func (f *Feed) Add(text []byte) error {
	if err := f.countIfFull(); err != nil {
		return err
	}
	keeps := f.dictionary.options.Keeps
	f.inContext, f.inDocument = keeps >= Order, keeps >= Documents
	for {
		buffer := f.ring.Buffer()
		n := copy(buffer[f.buffered:], text)
		text, f.buffered = text[n:], f.buffered+n
		if f.buffered < len(buffer) {
			buffer[f.buffered] = ' '
			f.buffered++
			return nil
		}
		if err := f.sendBuffer(); err != nil {
			return err
		}
	}
}

// Break ends a context, which no n-gram or pair leaves. Its last few words may be
// borrowed: n-grams and pairs end in them, but none starts there.
func (f *Feed) Break(borrowed int) error {
	if !f.inContext {
		return nil
	}
	err := f.Add([]byte{breakByte, 0x80 + byte(borrowed)})
	f.inContext = false
	return err
}

// EndDocument follows a Break, and labels all since the last call.
func (f *Feed) EndDocument(label []byte) error {
	err := f.Add([]byte{breakByte, 0x80 + endsDocument})
	f.labels.add(label)
	f.inContext, f.inDocument = false, false
	return err
}

func (f *Feed) sendBuffer() error {
	size := f.buffered
	if f.batch.size+size > mostBatchBytes {
		return errors.New("the GPU cannot take 1 GiB of text with so few words; use --gpu=off")
	}
	f.batch.reserve(f.stream, size+textMargin)
	to := f.batch.end()
	f.batch.size, f.buffered = f.batch.size+size, 0
	return f.ring.Send(to, size)
}

func (f *Feed) countIfFull() error {
	if f.err == nil && !f.inContext && !f.inDocument && f.IsFull() {
		f.err = f.countBatch()
	}
	return f.err
}

func (f *Feed) countBatch() error {
	if err := f.sendBuffer(); err != nil {
		return err
	}
	f.ring.Zero(f.batch.end(), textMargin)
	size := f.batch.size - textMargin
	if err := f.ring.Wait(); err != nil || size == 0 {
		return err
	}
	f.batch.size = textMargin
	return f.dictionary.count(f.batch.start+textMargin, size, &f.labels, f.sink)
}

// Flush puts all that has been added into the dictionary. Its contexts and documents must have ended.
func (f *Feed) Flush() error {
	if f.err != nil {
		return f.err
	}
	return f.countBatch()
}

// Close ends the feed, and may drop what was not flushed. Its memory goes with the card's.
func (f *Feed) Close() { f.dictionary.card.giveBack(f.stream) }
