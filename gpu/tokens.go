package gpu

import (
	"fmt"
	"math"

	"github.com/rankfold/rankfold/internal/gpu/dictionary"
)

// TokenCounter splits text into tokens and counts them on the device, in the dictionary
// that worker count uses. White space and most ASCII punctuation end a token; any byte
// beyond ASCII is part of one. So no word is cut, but a token may hold several words or
// none, and package text finds them.
type TokenCounter struct {
	card       *dictionary.Card
	dictionary *dictionary.Dictionary
	feed       *dictionary.Feed
	sink       tokenSink
}

// NewTokenCounter returns a counter that lowers ASCII capitals unless keepCase is set. It calls
// add when it is flushed or full, so a token may come more than once. add must not keep it.
func (d *Device) NewTokenCounter(keepCase bool, add func(token []byte, count uint64)) (*TokenCounter, error) {
	// Taking a small part of what is left leaves room for any number of counters.
	const part = 16
	free, err := d.card.FreeBytes()
	if err != nil {
		return nil, err
	}
	c := &TokenCounter{card: dictionary.NewCard(d.card, math.MaxInt32), sink: add}
	if c.dictionary, err = c.card.New(dictionary.Options{KeepCase: keepCase, Workers: 1, DeviceBytes: free / part}); err != nil {
		return nil, err
	}
	if c.feed, err = c.dictionary.NewFeed(c.sink); err != nil {
		c.dictionary.Close()
		return nil, err
	}
	return c, nil
}

// Add counts up to 512 MiB of UTF-8 text, whose end also ends a token.
func (c *TokenCounter) Add(text []byte) error {
	if len(text) > dictionary.LargestText {
		return fmt.Errorf("a text of %d bytes is over the limit of 512 MiB; add it in parts", len(text))
	}
	return c.feed.Add(text)
}

// Flush hands over all that has been counted.
func (c *TokenCounter) Flush() error {
	if err := c.feed.Flush(); err != nil {
		return err
	}
	return c.dictionary.Drain(c.sink, false)
}

// Close frees the counter's memory.
func (c *TokenCounter) Close() {
	c.feed.Close()
	c.dictionary.Close()
	c.card.Close()
}

// tokenSink passes on the tokens that would need folding, and the others when they are words.
type tokenSink func(token []byte, count uint64)

func (s tokenSink) Fold(_ int, token []byte, count uint64, _ func([]byte)) { s(token, count) }

func (s tokenSink) Take(text *dictionary.Text) error {
	return text.Words(func(_ int, r *dictionary.Record) { s(r.Text, r.Count) })
}
