package output

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/rankfold/rankfold/internal/cluster"
)

// relayTo sends chunks to the rank that writes them. A message is three prefixed
// items: the file's name, the offset as 8 bytes, and the chunk.
func relayTo(ctx context.Context, comm *cluster.Comm, at placement) sink {
	var message []byte
	return func(chunk []byte) error {
		message = cluster.AppendPrefixed(message[:0], []byte(at.Name))
		message = cluster.AppendPrefixed(message, binary.LittleEndian.AppendUint64(nil, uint64(at.Offset)))
		message = cluster.AppendPrefixed(message, chunk)
		at.Offset += int64(len(chunk))
		return comm.Send(ctx, at.Creator, cluster.TagOutput, message)
	}
}

// receiveRelayed passes on the chunks of so many bytes.
func receiveRelayed(
	ctx context.Context, comm *cluster.Comm, from int, size int64, write func(placement, []byte) error,
) (err error) {
	var message []byte
	for size > 0 {
		if message, _, err = comm.Receive(ctx, from, cluster.TagOutput, message); err != nil {
			return err
		}
		items, err := cluster.SplitPrefixed(message)
		if err != nil || len(items) != 3 || len(items[1]) != 8 {
			return errors.New("a rank sent a damaged piece of the result; check that every host runs the same program")
		}
		at, chunk := placement{Name: string(items[0]), Offset: int64(binary.LittleEndian.Uint64(items[1]))}, items[2]
		if err := write(at, chunk); err != nil {
			return err
		}
		size -= int64(len(chunk))
	}
	return nil
}
