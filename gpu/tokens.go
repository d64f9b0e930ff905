package gpu

import (
	"bytes"
	_ "embed"
	"unsafe"
)

//go:embed kernels/tokens.ptx
var tokensPTX string

// These two mirror kernels/tokens.cu.
type (
	tokenSlot struct {
		key   [24]byte // padded with spaces
		count uint64
	}
	tokenStatus struct{ usedSlots, outputBytes uint64 }
)

const (
	slotBytes   = int(unsafe.Sizeof(tokenSlot{}))
	statusBytes = int(unsafe.Sizeof(tokenStatus{}))
	textMargin  = 256 // zeros on either side of a batch

	countThreads      = 512
	textBytesPerBlock = 64 << 10

	largestBatch  = 16 << 20
	smallestBatch = 256 << 10
	// A batch of nothing but new words fills about half of the table.
	batchBytesPerSlot = 4
)

// TokenSink takes a TokenCounter's results. It must not keep the slices.
type TokenSink interface {
	// AddToken takes a token that was seen count times.
	AddToken(token []byte, count uint64)
	// Add takes whole tokens that the device did not count: they were too
	// long, or met a crowded table.
	Add(text []byte) error
}

// TokenCounter splits text into tokens and counts them on the device. White space
// and most ASCII punctuation end a token; any byte beyond ASCII is part of one. So
// no word is cut, but a token may hold several words or none. The sink may get a
// token more than once, and adds up its counts.
//
// Text goes through pinned buffers into a batch on the device. Each full batch is
// counted while the host fills the next buffer.
type TokenCounter struct {
	ring
	sink  TokenSink
	lower uint64

	batchBytes, slots           int
	text, table, output, status address
	latest                      *tokenStatus // pinned; valid after a wait
	latestBytes                 []byte

	sent, buffered int   // bytes of the batch that are on the device, and in the buffer
	roomErr        error // Flush returns it
}

// NewTokenCounter returns a counter that lowers ASCII capitals unless keepCase
// is set, and pins at most hostBytes of memory.
func (d *Device) NewTokenCounter(sink TokenSink, keepCase bool, hostBytes int64) (*TokenCounter, error) {
	free, err := d.freeBytes()
	if err != nil {
		return nil, err
	}
	// Taking a small part of what is left leaves room for any number of threads.
	const part, bytesPerBatchByte = 32, 3 + slotBytes/batchBytesPerSlot
	batch := largestBatch
	for batch > smallestBatch && int64(batch*bytesPerBatchByte) > free/part {
		batch /= 2
	}
	return d.newTokenCounter(sink, keepCase, ringBytes(hostBytes), batch, batch/batchBytesPerSlot)
}

func (d *Device) newTokenCounter(sink TokenSink, keepCase bool, ringSize, batch, slots int) (*TokenCounter, error) {
	text := textMargin
	table := text + batch + textMargin
	output := table + slots*slotBytes
	status := output + 2*batch
	q, memory, pinned, err := d.newQueue(tokensPTX, status+statusBytes, ringSize+statusBytes)
	if err != nil {
		return nil, err
	}
	c := &TokenCounter{
		ring: ring{queue: q, pinned: pinned[:ringSize]}, sink: sink, batchBytes: batch, slots: slots,
		text: memory + address(text), table: memory + address(table),
		output: memory + address(output), status: memory + address(status),
		latestBytes: pinned[ringSize:], latest: &view[tokenStatus](pinned[ringSize:])[0],
	}
	*c.latest = tokenStatus{}
	if !keepCase {
		c.lower = 1
	}
	return c, nil
}

// Room returns the pinned memory to which Add would copy size bytes, or nil. Text
// that is read there needs no copy. It is the caller's until the next call.
func (c *TokenCounter) Room(size int) []byte {
	if size >= min(len(c.buffer()), c.batchBytes) || c.roomErr != nil {
		return nil
	}
	if c.sent+c.buffered+size >= c.batchBytes {
		c.roomErr = c.countBatch()
	} else if c.buffered+size >= len(c.buffer()) {
		c.roomErr = c.sendBuffer()
	}
	if c.roomErr != nil {
		return nil
	}
	return c.buffer()[c.buffered:][:size]
}

// Add counts text, whose end also ends a token.
func (c *TokenCounter) Add(text []byte) error {
	// Stretches are short enough for the ring to bring any of their tokens back.
	longest := min(len(c.buffer()), c.batchBytes-1)
	for len(text) > 0 {
		n := len(text)
		if n > longest {
			n = lastSeparator(text[:longest]) + 1
		}
		add := c.addStretch
		if n == 0 {
			n, add = firstSeparator(text), c.sink.Add
		}
		if err := add(text[:n]); err != nil {
			return err
		}
		text = text[n:]
	}
	return nil
}

// separates is true of enough of the bytes that are never part of a token.
func separates(b byte) bool { return b < '\'' }

func lastSeparator(text []byte) int {
	n := len(text) - 1
	for n >= 0 && !separates(text[n]) {
		n--
	}
	return n
}

func firstSeparator(text []byte) int {
	n := 0
	for n < len(text) && !separates(text[n]) {
		n++
	}
	return n
}

func (c *TokenCounter) addStretch(text []byte) error {
	if c.sent+c.buffered+len(text) >= c.batchBytes {
		if err := c.countBatch(); err != nil {
			return err
		}
	}
	for {
		buffer := c.buffer()
		n := copy(buffer[c.buffered:], text)
		text, c.buffered = text[n:], c.buffered+n
		if c.buffered < len(buffer) {
			buffer[c.buffered] = ' '
			c.buffered++
			return nil
		}
		if err := c.sendBuffer(); err != nil {
			return err
		}
	}
}

func (c *TokenCounter) sendBuffer() error {
	to, n := c.text+address(c.sent), c.buffered
	c.sent, c.buffered = c.sent+n, 0
	return c.send(to, n)
}

// countBatch settles the previous batch and starts the kernel on this one.
func (c *TokenCounter) countBatch() error {
	if err := c.sendBuffer(); err != nil || c.sent == 0 {
		return err
	}
	if err := c.settle(c.slots / 4); err != nil {
		return err
	}
	c.zero(c.text+address(c.sent), textMargin)
	c.launchCount(c.sent)
	c.download(c.latestBytes, c.status)
	c.sent = 0
	return nil
}

func (c *TokenCounter) launchCount(size int) {
	c.launch("countTokens", divideUp(size, textBytesPerBlock), countThreads,
		c.text, uint64(size), c.lower, c.table, uint64(c.slots), c.output, c.status)
}

// settle hands the sink what the last kernel left uncounted, and the whole
// table if more than mostUsed of its slots are in use.
func (c *TokenCounter) settle(mostUsed int) error {
	if err := c.wait(); err != nil {
		return err
	}
	err := c.takeOutput(func(text []byte) (int, error) {
		whole := bytes.LastIndexByte(text, ' ') + 1
		return whole, c.sink.Add(text[:whole])
	})
	if err != nil || c.latest.usedSlots <= uint64(mostUsed) {
		return err
	}
	return c.drain()
}

func (c *TokenCounter) takeOutput(use func([]byte) (int, error)) error {
	n := int(c.latest.outputBytes)
	if n == 0 {
		return nil
	}
	c.latest.outputBytes = 0
	c.zero(c.status+address(unsafe.Offsetof(c.latest.outputBytes)), 8)
	return c.receive(c.output, n, use)
}

// drain empties the table, as many slots at a time as the output can hold.
func (c *TokenCounter) drain() error {
	const threads = 256
	step := min(c.slots, 2*c.batchBytes/slotBytes)
	for first := 0; first < c.slots; first += step {
		c.launch("drainSlots", divideUp(step, 4*threads), threads,
			c.table+address(first*slotBytes), uint64(step), c.output, c.status)
		c.download(c.latestBytes, c.status)
		if err := c.wait(); err != nil {
			return err
		}
		if err := c.takeOutput(c.addSlots); err != nil {
			return err
		}
	}
	c.latest.usedSlots = 0
	c.zero(c.status, statusBytes)
	return nil
}

func (c *TokenCounter) addSlots(chunk []byte) (int, error) {
	slots := view[tokenSlot](chunk)
	for k := range slots {
		key := slots[k].key[:]
		c.sink.AddToken(key[:bytes.IndexByte(key, ' ')], slots[k].count)
	}
	return len(chunk), nil
}

// Flush hands the sink everything that has been added.
func (c *TokenCounter) Flush() error {
	if c.roomErr != nil {
		return c.roomErr
	}
	if err := c.countBatch(); err != nil {
		return err
	}
	return c.settle(0)
}

// HostBytes returns how much of the host's memory the counter has pinned.
func (c *TokenCounter) HostBytes() int64 { return int64(len(c.pinned)) }

// Close frees the counter's memory, and drops what was not flushed.
func (c *TokenCounter) Close() { c.close() }
