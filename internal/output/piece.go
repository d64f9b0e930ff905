package output

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"sync"
)

// Spool holds a piece until Commit. WriteTo is called at most once, after the
// last Write.
type Spool interface {
	io.Writer
	io.WriterTo
	io.Closer
}

// pieceInfo is what rank 0 learns of a finished piece.
type pieceInfo struct {
	Suffix  string // of a companion file
	Part    int
	Order   int64
	Size    int64
	Rows    int64
	Guarded int64 // cells of CSV that got a ' in front
	Digest  digest
	Drafted bool       // its bytes are in its draft, not in a spool
	Groups  []rowGroup // in Parquet
}

func comparePieces(a, b pieceInfo) int {
	return cmp.Or(cmp.Compare(a.Suffix, b.Suffix), cmp.Compare(a.Part, b.Part), cmp.Compare(a.Order, b.Order))
}

// piece holds consecutive bytes of the result: in a spool or, once it has had its
// turn there, in a draft.
type piece struct {
	pieceInfo
	newSpool func() Spool
	draft    *draft // or nil
	finished bool   // under draft.mutex

	mutex sync.Mutex // once it is finished, another thread may move or release it
	spool Spool      // nil while it is empty
	start int64      // in the draft
}

func (p *piece) write(data []byte) (err error) {
	if p.draft != nil && !p.Drafted {
		if err := p.draft.advance(p, len(data), false); err != nil {
			return err
		}
	}
	p.Size += int64(len(data))
	if p.Drafted {
		_, err = p.draft.Write(data)
		return err
	}
	if p.spool == nil {
		p.spool = p.newSpool()
	}
	_, err = p.spool.Write(data)
	return err
}

// moveToDraft is called when it is the piece's turn.
func (p *piece) moveToDraft() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.Drafted, p.start = true, p.draft.file.Offset
	p.draft.holders.Add(1)
	if p.spool == nil {
		return nil
	}
	defer p.closeSpool()
	_, err := p.spool.WriteTo(p.draft)
	return err
}

func (p *piece) isHeld() bool { return p.Size > 0 && (p.Drafted || p.spool != nil) }

func (p *piece) copyTo(to sink) (err error) {
	var copied int64
	switch {
	case !p.isHeld():
		return nil
	case p.Drafted:
		copied, err = p.draft.copyTo(to, p.start, p.Size)
	default:
		copied, err = p.spool.WriteTo(to)
	}
	if err == nil && copied != p.Size {
		return fmt.Errorf("a piece of the result came back from the disk with %d of its %d bytes", copied, p.Size)
	}
	return err
}

// release drops the piece's bytes. Calling it again changes nothing.
func (p *piece) release() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.closeSpool()
	if p.Drafted {
		p.Drafted = false
		p.draft.release()
	}
}

func (p *piece) closeSpool() {
	if p.spool != nil {
		_ = p.spool.Close() // its bytes are no longer needed
		p.spool = nil
	}
}

// longestChunk bounds one write, and one message between ranks.
const longestChunk = 1 << 20

// sink takes a piece in chunks that are neither empty nor over longestChunk.
type sink func(chunk []byte) error

func (s sink) Write(data []byte) (int, error) {
	for chunk := range slices.Chunk(data, longestChunk) {
		if err := s(chunk); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}
