package gpu

import "github.com/rankfold/rankfold/internal/gpu/dictionary"

// TokenSink takes a TokenCounter's results. It must not keep the slices.
type TokenSink interface {
	// AddToken takes a token that was seen count times.
	AddToken(token []byte, count uint64)
	// Add takes a text that the device did not count, as it is too large for it.
	Add(text []byte) error
}

// TokenCounter splits text into tokens and counts them on the device, in the dictionary
// that worker count uses. White space and most ASCII punctuation end a token; any byte
// beyond ASCII is part of one. So no word is cut, but a token may hold several words or
// none. The sink may get a token more than once, and adds up its counts.
type TokenCounter struct {
	card       *dictionary.Card
	dictionary *dictionary.Dictionary
	feed       *dictionary.Feed
	sink       tokenSink
}

// NewTokenCounter returns a counter that lowers ASCII capitals unless keepCase
// is set, and pins at most hostBytes of memory.
func (d *Device) NewTokenCounter(sink TokenSink, keepCase bool, hostBytes int64) (*TokenCounter, error) {
	// Taking a small part of what is left leaves room for any number of counters.
	const part = 16
	free, err := d.card.FreeBytes()
	if err != nil {
		return nil, err
	}
	c := &TokenCounter{card: dictionary.NewCard(d.card, hostBytes), sink: tokenSink{sink}}
	if c.dictionary, err = c.card.New(dictionary.Options{KeepCase: keepCase, Workers: 1, DeviceBytes: free / part}); err != nil {
		return nil, err
	}
	if c.feed, err = c.dictionary.NewFeed(c.sink); err != nil {
		c.dictionary.Close()
		return nil, err
	}
	return c, nil
}

// Room returns the pinned memory to which Add would copy size bytes, or nil. Text
// that is read there needs no copy. It is the caller's until the next call.
func (c *TokenCounter) Room(size int) []byte { return c.feed.Room(size) }

// Add counts text, whose end also ends a token.
func (c *TokenCounter) Add(text []byte) error {
	if len(text) > dictionary.LargestText {
		return c.sink.Add(text)
	}
	return c.feed.Add(text)
}

// Flush hands the sink all that has been counted.
func (c *TokenCounter) Flush() error {
	if err := c.feed.Flush(); err != nil {
		return err
	}
	return c.dictionary.Drain(c.sink, false)
}

// HostBytes returns how much of the host's memory the counter may pin.
func (c *TokenCounter) HostBytes() int64 { return c.card.ThreadBytes() }

// Close frees the counter's memory.
func (c *TokenCounter) Close() {
	c.feed.Close()
	c.dictionary.Close()
	c.card.Close()
}

// tokenSink passes on the tokens that would need folding, and the others when they are words.
type tokenSink struct{ TokenSink }

func (s tokenSink) Fold(_ int, token []byte, count uint64, _ func([]byte)) { s.AddToken(token, count) }

func (s tokenSink) Take(text *dictionary.Text) error {
	return text.Words(func(_ int, r *dictionary.Record) { s.AddToken(r.Text, r.Count) })
}
