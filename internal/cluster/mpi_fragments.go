//go:build cgo

package cluster

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"

	mpi "github.com/sbromberger/gompi"
)

// A message travels as fragments that each fit a buffer. The first has the message's
// tag, and names an MPI tag that the others have to themselves, so that the fragments of
// two messages cannot mix. The checksum covers all that follows it. The numbers are
// little-endian.
//
//	| CRC-32C (4) | next tag (4) | bytes of the message still to come (8) | bytes |
const fragmentHeader = 16

// largestTag is the least that MPI promises.
const largestTag = 32767

type fragment struct {
	nextTag   int
	remaining int
	data      []byte
}

func checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

func (f fragment) encode(buffer []byte) []byte {
	buffer = binary.LittleEndian.AppendUint32(buffer[:4], uint32(f.nextTag))
	buffer = append(binary.LittleEndian.AppendUint64(buffer, uint64(f.remaining)), f.data...)
	binary.LittleEndian.PutUint32(buffer, checksum(buffer[4:]))
	return buffer
}

func decodeFragment(buffer []byte) (_ fragment, intact bool) {
	if len(buffer) < fragmentHeader || checksum(buffer[4:]) != binary.LittleEndian.Uint32(buffer) {
		return fragment{}, false
	}
	nextTag, remaining := binary.LittleEndian.Uint32(buffer[4:]), binary.LittleEndian.Uint64(buffer[8:])
	return fragment{int(nextTag), int(remaining), buffer[fragmentHeader:]}, true
}

func (t *mpiTransport) send(ctx context.Context, to int, tag Tag, data []byte) error {
	pool := t.outgoing[tag]
	move := &transfer{ctx: ctx, action: reserving, peer: to, tag: int(tag), pool: pool, buffer: pool.reuse()}
	if move.buffer == nil {
		if err := t.perform(move); err != nil {
			return err
		}
	}
	room, nextTag := pool.size-fragmentHeader, 0
	if len(data) > room {
		nextTag = int(tagCount) + int(t.longMessages.Add(1))%(largestTag-int(tagCount))
	}
	for {
		size := min(len(data), room)
		move.action, move.request = sending, nil
		move.buffer = fragment{nextTag, len(data) - size, data[:size]}.encode(move.buffer)
		if err := t.perform(move); err != nil {
			return err
		}
		data, move.tag = data[size:], nextTag
		if len(data) == 0 {
			pool.put(move.buffer)
			return nil
		}
	}
}

func (t *mpiTransport) receive(ctx context.Context, from int, tag Tag, buffer []byte) ([]byte, int, error) {
	if from == AnyRank {
		from = mpi.AnySource
	}
	data, nextTag := buffer[:0], int(tag)
	for {
		move := &transfer{ctx: ctx, action: receiving, peer: from, tag: nextTag, pool: t.incoming[tag]}
		if err := t.perform(move); err != nil {
			return nil, 0, err
		}
		part, intact := decodeFragment(move.buffer)
		data = append(slices.Grow(data, len(part.data)+part.remaining), part.data...)
		move.pool.put(move.buffer)
		if !intact {
			return nil, 0, fmt.Errorf("a message from rank %d %w", move.peer, errDamaged)
		}
		if part.remaining == 0 {
			return data, move.peer, nil
		}
		from, nextTag = move.peer, part.nextTag
	}
}
