// Package profile records where a rank's time and memory go, in the forms that
// go tool pprof and go tool trace read.
package profile

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"runtime/trace"

	"github.com/rankfold/rankfold/internal/base/fault"
)

// Recording is the profiles of this process, while they are being taken.
type Recording struct{ processor, heap, trace *file }

// Start begins a rank's profiles in folder, which it makes if need be. A process
// can take only one set at a time.
func Start(folder string, rank int) (_ *Recording, err error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, fault.File("make the --profile folder", folder, err)
	}
	stem := filepath.Join(folder, fmt.Sprint("rank-", rank))
	r := &Recording{create(stem + ".cpu.pprof"), create(stem + ".heap.pprof"), create(stem + ".trace")}
	defer func() {
		if err != nil {
			_ = r.close() // err says what matters
		}
	}()
	if err := r.err(); err != nil {
		return nil, err
	}
	if err := pprof.StartCPUProfile(r.processor); err != nil {
		return nil, fmt.Errorf("cannot start --profile: %w", err)
	}
	if err := trace.Start(r.trace); err != nil {
		pprof.StopCPUProfile()
		return nil, fmt.Errorf("cannot start --profile: %w", err)
	}
	return r, nil
}

// Paths returns the files that are being written.
func (r *Recording) Paths() []string { return []string{r.processor.path, r.heap.path, r.trace.path} }

// Stop completes the files.
func (r *Recording) Stop() error {
	pprof.StopCPUProfile()
	trace.Stop()
	runtime.GC() // the heap profile is as of the last collection
	r.heap.note(pprof.WriteHeapProfile(r.heap))
	return r.close()
}

func (r *Recording) close() error {
	for _, f := range []*file{r.processor, r.heap, r.trace} {
		f.note(f.out.Close())
	}
	return r.err()
}

func (r *Recording) err() error {
	for _, f := range []*file{r.processor, r.heap, r.trace} {
		if f.err != nil {
			return fault.File("write the profile", f.path, f.err)
		}
	}
	return nil
}

// file keeps its first error, since the runtime drops those of its writers.
type file struct {
	path string
	out  *os.File
	err  error
}

func create(path string) *file {
	out, err := os.Create(path)
	return &file{path, out, err}
}

func (f *file) Write(data []byte) (int, error) {
	n, err := f.out.Write(data)
	f.note(err)
	return n, err
}

func (f *file) note(err error) { f.err = cmp.Or(f.err, err) }
