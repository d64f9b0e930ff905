package runs

import "io"

// Spool holds plain bytes in a Store until they can be written elsewhere. Each
// Write makes blocks of its own, so writes should be large.
type Spool struct {
	store  *Store
	blocks []*block
}

// NewSpool returns an empty spool for one goroutine.
func NewSpool(s *Store) *Spool { return &Spool{store: s} }

func (s *Spool) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		n := min(len(rest), blockSize)
		if err := s.AddBlock(rest[:n]); err != nil {
			return len(data) - len(rest), err
		}
		rest = rest[n:]
	}
	return len(data), nil
}

// AddBlock appends data as one block, however large.
func (s *Spool) AddBlock(data []byte) error {
	b, err := s.store.put(data)
	if err == nil {
		s.blocks = append(s.blocks, b)
	}
	return err
}

// Len returns the number of blocks.
func (s *Spool) Len() int { return len(s.blocks) }

// Block returns a block and keeps it. One that has spilled is read into *buffer.
func (s *Spool) Block(index int, buffer *[]byte) ([]byte, error) { return s.blocks[index].load(buffer) }

// WriteTo empties the spool into w.
func (s *Spool) WriteTo(w io.Writer) (written int64, err error) {
	var buffer []byte
	for len(s.blocks) > 0 {
		data, err := s.blocks[0].load(&buffer)
		if err != nil {
			return written, err
		}
		n, err := w.Write(data)
		if written += int64(n); err != nil {
			return written, err
		}
		s.blocks[0].release()
		s.blocks = s.blocks[1:]
	}
	return written, nil
}

// Close drops what has not been written.
func (s *Spool) Close() error {
	for _, b := range s.blocks {
		b.release()
	}
	s.blocks = nil
	return nil
}
