package join

import (
	"bytes"

	"github.com/rankfold/rankfold/internal/jobs/internal/cells"
	"github.com/rankfold/rankfold/mapreduce"
)

// heavyKeys are keys with many right rows and few left ones, and those left
// rows. The engine cannot cut such a key, since each slice would need all its
// right rows. So every rank gets its left rows, and the mappers pair them up.
//
// Which keys are heavy changes who does the work, never the result. For semi
// and anti it is enough that the key is on the right, so no left rows are held.
type heavyKeys map[string][][]byte

const (
	samples      = 1 << 13
	heavyShare   = 128      // a heavy key has one part in so many of the right side
	lightest     = 32 << 10 // and at least so many bytes
	mostLeftRows = 64 << 10 // bytes held for one key
	smallTable   = 64 << 20
	rowOverhead  = 24
)

func (j *join) findHeavyKeys(d *mapreduce.Driver) (heavyKeys, error) {
	size := j.right.size
	// No key of a small table is much of the work beside a far larger one.
	if size < lightest || size < min(j.left.size/8, smallTable) {
		return nil, nil
	}
	heavy, err := j.sampleRight(d, max(int(size/samples), 1))
	if err != nil || len(heavy) == 0 || !j.pairs {
		return heavy, err
	}
	return heavy, j.fetchLeftRows(d, heavy)
}

// sampleRight takes the key of one right row in every stride bytes.
func (j *join) sampleRight(d *mapreduce.Driver, stride int) (heavyKeys, error) {
	sample := mapreduce.Job[[]byte, int64]{
		Input: j.right.TableInput,
		NewMapper: func(_ *mapreduce.Task, emit func([]byte, int64)) (func(mapreduce.Record) error, error) {
			var key []byte
			passed := 0
			return func(record mapreduce.Record) error {
				row := record.Row()
				for _, column := range j.right.keys {
					passed += len(row.Cell(column)) + 1
				}
				for _, column := range j.right.others {
					passed += len(row.Cell(column)) + 1
				}
				if passed >= stride {
					key = cells.AppendKey(key[:0], row, j.right.keys)
					emit(key, int64(passed))
					passed = 0
				}
				return nil
			}, nil
		},
		Combine: mapreduce.Sum[int64],
	}
	weights, total := map[string]int64{}, int64(0)
	err := mapreduce.Broadcast(d, sample, func(key []byte, weight int64) error {
		total += weight
		if weight >= lightest && !j.matchesNothing(key) {
			weights[string(key)] = weight
		}
		return nil
	})
	heavy := heavyKeys{}
	for key, weight := range weights {
		if weight >= total/heavyShare {
			heavy[key] = nil
		}
	}
	return heavy, err
}

// fetchLeftRows fills in heavy, and drops the keys that have many left rows as
// well: those the engine can cut.
func (j *join) fetchLeftRows(d *mapreduce.Driver, heavy heavyKeys) error {
	pick := mapreduce.Job[[]byte, []byte]{Sources: []mapreduce.Source[[]byte, []byte]{
		j.left.source(func(emit sink) sink {
			return func(key, value []byte) {
				if _, isHeavy := heavy[string(key)]; isHeavy {
					emit(key, value)
				}
			}
		}),
	}}
	keepFew := func(group *mapreduce.Group[[]byte, []byte], emit func([]byte, [][]byte)) error {
		var rows [][]byte
		size := 0
		for row := range group.Values() {
			size += len(row) + rowOverhead
			if size > mostLeftRows {
				rows = nil
				break
			}
			rows = append(rows, bytes.Clone(row))
		}
		emit(group.Key(), rows)
		return nil
	}
	few := mapreduce.Chain(pick, keepFew, mapreduce.Job[[]byte, [][]byte]{})
	return mapreduce.Broadcast(d, few, func(key []byte, rows [][]byte) error {
		if len(rows) == 0 {
			delete(heavy, string(key))
		}
		for _, row := range rows {
			heavy[string(key)] = append(heavy[string(key)], bytes.Clone(row))
		}
		return nil
	})
}
