// Package mapreduce runs your own jobs on rankfold's engine. A whole program:
//
//	func main() {
//		mapreduce.Main(mapreduce.Job[string, int64]{
//			Map: func(line mapreduce.Record, emit func(string, int64)) error {
//				for word := range text.Words(line.Bytes) {
//					emit(word, 1)
//				}
//				return nil
//			},
//			Combine: mapreduce.Sum[int64],
//		})
//	}
//
// It takes the inputs and flags of any worker command, runs alone or under
// mpirun, and writes the same bytes at any number of ranks. Package
// mapreducetest tests it without MPI, and docs/patterns.md teaches the patterns.
//
// # Keys and values
//
// Keys and values may be booleans, integers, floats, strings, times, and
// arrays, slices and structs of those. Other types need a [Codec]. Keys sort
// field by field, strings by their bytes, and the tag `sort:"desc"` reverses a
// field. Times come back in UTC.
//
// Decoding a string allocates. A []byte does not: it points into the engine's
// memory, and is valid only until the next record.
//
// # Threads
//
// A job's functions are called on many threads and ranks at once, and after a
// restart perhaps twice on the same input. Keep what they change in NewMapper
// or NewReducer. Call emit only from the goroutine that was given it.
//
// # Compatibility
//
// Later releases may add fields to the structs here, so name the fields in their
// literals.
package mapreduce

import (
	"cmp"

	"github.com/rankfold/rankfold/internal/engine"
)

// Job maps its input to records with keys K and values V, sorts them by key
// across all ranks, and reduces each group to rows. Only a mapper is required.
type Job[K, V any] struct {
	// Input is what Map reads. The default is [Lines].
	Input Input

	// Map is called for each record of the input. Emit copies what it is given.
	Map func(record Record, emit func(K, V)) error

	// NewMapper replaces Map where a mapper has state or needs closing. It is
	// called for each split of the input, and returns that split's mapper.
	NewMapper func(task *Task, emit func(K, V)) (func(Record) error, error)

	// Sources replaces the three fields above in a job with several inputs.
	Sources []Source[K, V]

	// Combine folds two values of one key into one, so that a key reaches the
	// reducer with a single value. It starts in the mapper, in a table that is
	// flushed when memory is short.
	//
	// Values are combined in any order and any grouping, which must not change
	// the result. Sums of integers qualify; means do not, nor quite do sums of
	// floats. Combine may change and return total, and must keep neither.
	Combine func(total, value V) V

	// GroupBy is how many leading fields of the key a group shares; the rest
	// sort the group. The default is the whole key.
	GroupBy int

	// GroupPrefix replaces GroupBy where the key is a []byte or a string that you
	// have packed yourself, or has a KeyCodec. It returns how many bytes at the
	// start of an encoded key its group shares. Keys are then stored as they are,
	// so no key may be the start of another, nor may a group's prefix be the start
	// of another's: end each part with a mark, or give it a fixed length.
	// Package mapreducetest checks that.
	GroupPrefix func(encoded []byte) int

	// Leads allows a large group to be cut into pieces, which are reduced apart.
	// Records for which it returns true come first, and come in every piece.
	Leads func(key K) bool

	// Partition sends all keys for which it returns the same number to one
	// reducer. The result is in the order of those numbers, then of the keys.
	Partition func(key K) int

	// Reduce is called for each group, in key order. Without it, each record is
	// a row: the fields of its key, then those of its value.
	Reduce func(group *Group[K, V], out *Rows) error

	// NewReducer replaces Reduce where a reducer has state or needs closing. It
	// is called for each partition or, without Partition, for each range of
	// keys. The ranges change with the number of ranks and threads.
	NewReducer func(task *Task, out *Rows) (func(*Group[K, V]) error, error)

	// Columns describes the rows; a reducer needs them. TSV starts with their
	// names, unless there are none or NoHeader is set. Without them, other formats
	// name the columns after the fields: Total.WordCount is total_word_count.
	Columns  []Column
	NoHeader bool

	// KeyCodec and ValueCodec replace the built-in encodings.
	KeyCodec   Codec[K]
	ValueCodec Codec[V]

	// previous is set by Chain.
	previous func(*Driver, *plan[K, V], engine.Order) (*engine.Dataset, error)
}

// Source is one of several inputs of a job. Its fields are as in [Job].
type Source[K, V any] struct {
	Input     Input
	Map       func(record Record, emit func(K, V)) error
	NewMapper func(task *Task, emit func(K, V)) (func(Record) error, error)
}

// MapOnly is a job with no sort and no reducer. Its rows keep the order of the
// input. Its fields are as in [Job].
type MapOnly struct {
	Input     Input
	Map       func(record Record, out *Rows) error
	NewMapper func(task *Task, out *Rows) (func(Record) error, error)
	Columns   []Column
	NoHeader  bool
}

// Codec encodes a type of your own. Keys sort by the bytes of their encodings,
// so a key's codec is also its sort order.
type Codec[T any] struct {
	// Append appends the encoding of value to buffer.
	Append func(buffer []byte, value T) []byte
	// Decode is given one whole encoding.
	Decode func(encoded []byte) T
}

// Sum is a combiner that adds. It takes only integers, since a sum of floats
// changes with the order of its terms.
func Sum[T ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64](total, value T) T {
	return total + value
}

// Min is a combiner that keeps the least value.
func Min[T cmp.Ordered](least, value T) T { return min(least, value) }

// Max is a combiner that keeps the greatest value.
func Max[T cmp.Ordered](greatest, value T) T { return max(greatest, value) }
