package sortpartition

import "github.com/rankfold/rankfold/internal/runs"

const (
	// cachedArena is the size up to which a table stays in the processor's cache.
	cachedArena   = 512 << 10
	queueLength   = 64
	longestQueued = 256
)

// queue holds records for a sorter whose table has outgrown the cache. Folding
// one misses twice, for its slot and its total; a batch's misses overlap.
type queue struct {
	records [queueLength]struct {
		hash            uint64
		key, value, end int32
	}
	count int
	bytes []byte
}

// enqueue reports whether it has taken a copy of the record.
func (s *Sorter) enqueue(hash uint64, key, value []byte) bool {
	if len(key)+len(value) > longestQueued {
		return false
	}
	q := &s.waiting
	r := &q.records[q.count]
	r.hash, r.key, r.value = hash, int32(len(q.bytes)), int32(len(q.bytes)+len(key))
	q.bytes = append(append(q.bytes, key...), value...)
	r.end = int32(len(q.bytes))
	if q.count++; q.count == queueLength {
		s.foldWaiting()
	}
	return true
}

func (s *Sorter) foldWaiting() {
	q := &s.waiting
	records, slots, arena := q.records[:q.count], s.slots, s.arena
	var found [queueLength]uint64
	for i := range records {
		found[i] = slots[records[i].hash>>s.shift]
	}
	for i, r := range records {
		slot := found[i]
		for at := r.hash >> s.shift; slot != 0 && slot>>32<<32 != r.hash; {
			at = (at + 1) & uint64(len(slots)-1)
			slot = slots[at]
		}
		if slot != 0 {
			runs.Prefetch(arena, int(uint32(slot)-1))
		}
	}
	for _, r := range records {
		s.fold(r.hash, q.bytes[r.key:r.value], q.bytes[r.value:r.end:r.end])
	}
	q.count, q.bytes = 0, q.bytes[:0]
}
