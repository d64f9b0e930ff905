package output

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/rankfold/rankfold/internal/cluster"
)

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

func (p piece) copyTo(take sink) error {
	if p.spool == nil {
		return nil
	}
	copied, err := p.spool.WriteTo(take)
	if err == nil && copied != p.Size {
		return fmt.Errorf("a piece of the result came back from the spill file with %d of its %d bytes", copied, p.Size)
	}
	return err
}

// relayTo sends chunks to the rank that writes them. A message is three prefixed
// items: the file's name, the offset as 8 bytes, and the chunk.
func relayTo(ctx context.Context, comm *cluster.Comm, at placement) sink {
	var message []byte
	return func(chunk []byte) error {
		message = cluster.AppendPrefixed(message[:0], []byte(at.Name))
		message = cluster.AppendPrefixed(message, binary.LittleEndian.AppendUint64(nil, uint64(at.Offset)))
		message = cluster.AppendPrefixed(message, chunk)
		at.Offset += int64(len(chunk))
		return comm.Send(ctx, at.Writer, cluster.TagOutput, message)
	}
}

func parseRelayed(message []byte) (placement, []byte, error) {
	items, err := cluster.SplitPrefixed(message)
	if err != nil || len(items) != 3 || len(items[1]) != 8 {
		return placement{}, nil, errors.New("a rank sent a damaged piece of the result; check that every host runs the same program")
	}
	return placement{Name: string(items[0]), Offset: int64(binary.LittleEndian.Uint64(items[1]))}, items[2], nil
}
