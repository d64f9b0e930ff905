package shuffle

import (
	"encoding/binary"

	"github.com/rankfold/rankfold/internal/runs"
	"github.com/rankfold/rankfold/sortpartition"
)

const (
	chunkHeader = 12
	messageSize = 512 << 10
)

// chunk is a part of one run, on its way to or from a peer.
type chunk struct {
	peer        int
	run, number uint32
	records     sortpartition.Run
}

// message is chunks for one peer. Small runs share one, or else many ranks with
// several runs each would send little but headers.
type message []chunk

// address lists the messages to send, and counts the chunks by receiver. Each rank
// starts with its neighbour, so that no receiver is rushed by all at once.
func address(comm Transport, slices []sortpartition.Runs) (outgoing []message, counts []int64) {
	counts = make([]int64, comm.Size())
	for step := 1; step < comm.Size(); step++ {
		to := (comm.Rank() + step) % comm.Size()
		var room int64
		for i, run := range slices[to] {
			for records := range runs.Chunks(run, messageSize) {
				if records.Bytes() > room {
					outgoing, room = append(outgoing, nil), messageSize
				}
				last := &outgoing[len(outgoing)-1]
				*last = append(*last, chunk{to, uint32(i), uint32(counts[to]), records})
				room -= records.Bytes()
				counts[to]++
			}
		}
	}
	return outgoing, counts
}

// encode releases the records.
func (m message) encode(data []byte, coding runs.Coding) (_ []byte, err error) {
	for _, c := range m {
		data = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(data, c.run), c.number)
		data = append(data, 0, 0, 0, 0)
		start := len(data)
		if data, err = runs.AppendFrames(data, c.records, coding); err != nil {
			return nil, err
		}
		binary.LittleEndian.PutUint32(data[start-4:], uint32(len(data)-start))
		c.records.Release()
	}
	return data, nil
}

func decode(store *sortpartition.Store, sender int, data []byte) (m message, err error) {
	for len(data) > 0 {
		if len(data) < chunkHeader || int(binary.LittleEndian.Uint32(data[8:])) > len(data)-chunkHeader {
			return nil, runs.ErrDamaged
		}
		end := chunkHeader + int(binary.LittleEndian.Uint32(data[8:]))
		records, err := runs.ReadFrames(store, data[chunkHeader:end])
		if err != nil {
			return nil, err
		}
		m = append(m, chunk{sender, binary.LittleEndian.Uint32(data), binary.LittleEndian.Uint32(data[4:]), records})
		data = data[end:]
	}
	return m, nil
}
