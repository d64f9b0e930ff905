package mapreduce

import (
	"fmt"
	"sync"
	"unsafe"

	"github.com/rankfold/rankfold/internal/base/parallel"
)

// combiner returns Combine as a function of bytes. All threads share it.
func (p *plan[K, V]) combiner() func(key, total, value []byte) []byte {
	combine, values, flat := p.Combine, p.values, p.values.Flat()
	buffers := sync.Pool{New: func() any { return new([]byte) }}
	return func(key, total, value []byte) []byte {
		returned := false
		defer func() {
			if !returned {
				p.failToCombine(key, recover())
			}
		}()
		if flat { // the supported processors need no alignment
			sum := (*V)(unsafe.Pointer(unsafe.SliceData(total)))
			*sum = combine(*sum, *(*V)(unsafe.Pointer(unsafe.SliceData(value))))
		} else {
			var sum, more V
			values.Decode(&sum, total)
			values.Decode(&more, value)
			sum = combine(sum, more)
			buffer := buffers.Get().(*[]byte) // since sum may point into total
			*buffer = values.Append((*buffer)[:0], &sum)
			total = append(total[:0], *buffer...)
			buffers.Put(buffer)
		}
		returned = true
		return total
	}
}

// failToCombine ends the job for a panic that is being recovered.
func (p *plan[K, V]) failToCombine(key []byte, cause any) {
	if _, named := cause.(parallel.Stop); named {
		panic(cause)
	}
	err := parallel.Recovered(cause, placePanic)
	panic(parallel.Stop{Err: fmt.Errorf("combining the key %q: %w", p.describe(key), err)})
}
