package dictionary

import (
	"sync"

	"github.com/rankfold/rankfold/internal/gpu/cuda"
)

// Card makes dictionaries on a device. It keeps the streams of past feeds and workers,
// since pinning memory is slow. It is safe for concurrent use.
type Card struct {
	device    *cuda.Device
	ringBytes int

	mutex sync.Mutex
	idle  []*stream
}

// NewCard returns a card on which a thread pins about hostBytes at most. It must be closed.
func NewCard(device *cuda.Device, hostBytes int64) *Card {
	return &Card{device: device, ringBytes: cuda.RingBytes(hostBytes * 2 / 5)}
}

// ThreadBytes returns how much a feed, a worker and a dictionary pin together.
func (c *Card) ThreadBytes() int64 { return int64(2*c.ringBytes + c.windowBytes()) }

// windowBytes is how much comes back from the device at once.
func (c *Card) windowBytes() int { return c.ringBytes / cuda.RingBuffers }

// Check loads the kernels.
func (c *Card) Check() error {
	s, err := c.take()
	if err == nil {
		c.giveBack(s)
	}
	return err
}

func (c *Card) take() (*stream, error) {
	if s := c.takeIdle(); s != nil {
		return s, nil
	}
	return newStream(c.device, c.windowBytes(), c.ringBytes)
}

func (c *Card) takeIdle() (s *stream) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if last := len(c.idle) - 1; last >= 0 {
		s, c.idle = c.idle[last], c.idle[:last]
	}
	return s
}

func (c *Card) giveBack(s *stream) {
	if s.Wait() != nil {
		s.Close()
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.idle = append(c.idle, s)
}

// Close frees the card's streams, after its dictionaries.
func (c *Card) Close() {
	for s := c.takeIdle(); s != nil; s = c.takeIdle() {
		s.Close()
	}
}
